// Package replay keeps the whole record of a task, and runs the engine over it again with no cluster.
package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/artifact"
	"reins.dev/reins/internal/model"
)

// Format names the layout of a Record.
const Format = "reins.dev/record/v1alpha1"

// Record is all that the cluster knows of one task.
type Record struct {
	Format   string    `json:"format"`
	Exported time.Time `json:"exported"`
	// Task has whole texts in its status, where the cluster's copy has excerpts.
	Task *reins.AgentTask `json:"task"`
	// Agent and Tools are as they were at the export. The Agent is missing if it had been deleted.
	Agent *reins.Agent `json:"agent,omitempty"`
	Tools []reins.Tool `json:"tools,omitempty"`
	// Session is what the task's session still remembered, at the export, of the tasks before it.
	Session *reins.SessionSpec `json:"session,omitempty"`
	// Approvals include those that were ignored.
	Approvals []reins.Approval `json:"approvals,omitempty"`
	Calls     []Exchange       `json:"calls,omitempty"`
	// Files holds what each step changed in the workspace.
	Files map[string][]artifact.Change `json:"files,omitempty"`
}

// Exchange is a model call's prompt and reply. Both are empty if the call never ended.
type Exchange struct {
	Number int32 `json:"number"`
	model.Exchange
}

// Export gathers a task's record.
func Export(ctx context.Context, cluster client.Reader, read artifact.Reader, task *reins.AgentTask) (*Record, error) {
	record := &Record{Format: Format, Exported: time.Now().UTC().Truncate(time.Second), Task: task.DeepCopy(), Files: map[string][]artifact.Change{}}
	record.Task.ManagedFields = nil
	if err := record.readContents(read); err != nil {
		return nil, err
	}
	return record, errors.Join(record.readObjects(ctx, cluster), record.readSession(ctx, cluster))
}

func (r *Record) readSession(ctx context.Context, cluster client.Reader) error {
	spec := &r.Task.Spec
	if spec.Session == "" {
		return nil
	}
	var sessions reins.SessionList
	err := cluster.List(ctx, &sessions, client.InNamespace(r.Task.Namespace))
	for _, session := range sessions.Items {
		if memory := session.Spec; memory.Agent == spec.Agent && memory.Session == spec.Session {
			if own := slices.IndexFunc(memory.Turns, func(turn reins.Turn) bool { return turn.TaskUID == string(r.Task.UID) }); own >= 0 {
				memory.Turns, r.Session = memory.Turns[:own], &memory
			}
		}
	}
	return err
}

func (r *Record) readContents(read artifact.Reader) (err error) {
	status := &r.Task.Status
	if status.Result, err = read.Answer(r.Task); err != nil {
		return err
	}
	status.ResultArtifact = ""
	for i := range status.Steps {
		if err := r.readStep(read, &status.Steps[i]); err != nil {
			return fmt.Errorf("step %s: %w", status.Steps[i].ID, err)
		}
	}
	for number := int32(1); number <= status.Usage.ModelCalls; number++ {
		exchange, err := read.Exchange(r.Task, number)
		if err != nil && !errors.Is(err, artifact.ErrMissing) {
			return err
		}
		r.Calls = append(r.Calls, Exchange{number, exchange})
	}
	return nil
}

func (r *Record) readStep(read artifact.Reader, step *reins.StepStatus) (err error) {
	if step.Step, err = read.Planned(step); err != nil {
		return err
	}
	step.PlanArtifact = ""
	if step.Request != nil {
		if *step.Request, err = read.Request(step); err != nil {
			return err
		}
		step.Request.Artifact = ""
	}
	if step.Result == nil {
		return nil
	}
	files, err := read.Changes(step.Result.FilesArtifact)
	if err != nil {
		return err
	}
	if len(files) > 0 {
		r.Files[step.ID] = files
	}
	*step.Result, err = read.Result(step)
	step.Result.Artifact, step.Result.FilesArtifact = "", ""
	return err
}

func (r *Record) readObjects(ctx context.Context, cluster client.Reader) error {
	here := client.InNamespace(r.Task.Namespace)
	var approvals reins.ApprovalList
	if err := cluster.List(ctx, &approvals, here, client.MatchingFields{"spec.task": r.Task.Name}); err != nil {
		return err
	}
	for _, approval := range approvals.Items {
		// An older one was for an earlier task of the same name.
		approval.ManagedFields = nil
		if !approval.CreationTimestamp.Before(&r.Task.CreationTimestamp) {
			r.Approvals = append(r.Approvals, approval)
		}
	}
	slices.SortStableFunc(r.Approvals, func(a, b reins.Approval) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })

	agent := &reins.Agent{}
	if err := cluster.Get(ctx, client.ObjectKey{Namespace: r.Task.Namespace, Name: r.Task.Spec.Agent}, agent); apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	r.Agent, agent.ManagedFields = agent, nil
	var tools reins.ToolList
	err := cluster.List(ctx, &tools, here)
	for _, tool := range tools.Items {
		tool.ManagedFields = nil
		if slices.Contains(agent.Spec.Tools, tool.Name) {
			r.Tools = append(r.Tools, tool)
		}
	}
	return err
}
