// Package replay keeps the whole record of a task, and runs the engine over it again with no cluster.
package replay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/record/archive"
	"reins.dev/reins/internal/record/artifact"
)

// Format names the layout of a Record.
const Format = "reins.dev/record/v1alpha1"

// Record is all that the cluster knows of one task.
type Record struct {
	Format   string    `json:"format"`
	Exported time.Time `json:"exported"`
	// Task has whole texts in its status, where the cluster's copy has excerpts.
	Task *reins.AgentTask `json:"task"`
	// Agent and Tools are as the task last saw them, if it kept them. Otherwise they are as they were at the export, and
	// the Agent is missing if it had been deleted.
	Agent *reins.Agent `json:"agent,omitempty"`
	Tools []reins.Tool `json:"tools,omitempty"`
	// EarlierSetups are the Agent and Tools before each edit that was made to them while the task ran, oldest first.
	EarlierSetups []artifact.Setup `json:"earlierSetups,omitempty"`
	archive.Surroundings
	Calls []Exchange `json:"calls,omitempty"`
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
	if err := archive.RequireWhole(task); err != nil {
		return nil, err
	}
	record := &Record{Format: Format, Exported: time.Now().UTC().Truncate(time.Second), Task: task.DeepCopy(), Files: map[string][]artifact.Change{}}
	record.Task.ManagedFields = nil
	if err := record.readContents(read); err != nil {
		return nil, err
	}
	return record, errors.Join(record.readSetup(ctx, cluster, read), record.readSurroundings(ctx, cluster, read))
}

// isLost reports whether an error is a gap that the task's status owns up to. The record then keeps the excerpt, with
// the name of the Artifact.
func (r *Record) isLost(err error) bool {
	return errors.Is(err, artifact.ErrMissing) && r.Task.Archived().Missing > 0
}

func (r *Record) readContents(read artifact.Reader) error {
	status := &r.Task.Status
	if answer, err := read.Answer(r.Task); err == nil {
		status.Result, status.ResultArtifact = answer, ""
	} else if !r.isLost(err) {
		return err
	}
	for i := range status.Steps {
		step := status.Steps[i].DeepCopy()
		if err := r.readStep(read, step); err == nil {
			status.Steps[i] = *step
		} else if !r.isLost(err) {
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

func (r *Record) readSurroundings(ctx context.Context, cluster client.Reader, read artifact.Reader) error {
	if r.Task.OnlyArchived() {
		data, err := read(archive.SurroundingsName)
		if err != nil {
			return fmt.Errorf("the task's Approvals and Session: %w", err)
		}
		return json.Unmarshal(data, &r.Surroundings)
	}
	here := client.InNamespace(r.Task.Namespace)
	var approvals reins.ApprovalList
	var sessions reins.SessionList
	err := cluster.List(ctx, &approvals, here, client.MatchingFields{"spec.task": r.Task.Name})
	if err == nil && r.Task.Spec.Session != "" {
		err = cluster.List(ctx, &sessions, here)
	}
	r.Surroundings = archive.SurroundingsOf(r.Task, approvals.Items, sessions.Items)
	return err
}

func (r *Record) readSetup(ctx context.Context, cluster client.Reader, read artifact.Reader) error {
	var setups []artifact.Setup
	for _, name := range r.Task.Status.SetupArtifacts {
		if setup, err := read.Setup(name); err == nil {
			setups = append(setups, setup)
		} else if !r.isLost(err) {
			return err
		}
	}
	switch last := len(setups) - 1; {
	case last >= 0:
		r.Agent, r.Tools, r.EarlierSetups = &setups[last].Agent, setups[last].Tools, setups[:last]
		return nil
	case r.Task.UsesSharedAgent():
		// A team cannot read the shared namespace.
		return nil
	}
	agent := &reins.Agent{}
	if err := cluster.Get(ctx, r.Task.AgentRef().Key(), agent); apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	r.Agent, agent.ManagedFields = agent, nil
	var tools reins.ToolList
	err := cluster.List(ctx, &tools, client.InNamespace(agent.Namespace))
	for _, tool := range tools.Items {
		tool.ManagedFields = nil
		if slices.Contains(agent.Spec.Tools, tool.Name) {
			r.Tools = append(r.Tools, tool)
		}
	}
	return err
}
