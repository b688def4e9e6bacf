package archive

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/text"
)

// End ends a task that was deleted before it had ended, so that nothing in its record still seems to run or to wait.
func End(task *reins.AgentTask, now time.Time) {
	const message = "the task was deleted before it had ended"
	status, stamp := &task.Status, new(metav1.NewMicroTime(now))
	for i := range status.Steps {
		step := &status.Steps[i]
		if step.Done() {
			continue
		}
		if step.Attempts == 0 {
			step.Phase, step.Skipped = reins.PhaseSkipped, "the task was deleted"
		} else {
			step.Phase = reins.PhaseFailed
			step.Error = &reins.Cause{Reason: reins.ReasonInterrupted, Message: "the task was deleted, so the step may have done all, some or none of its work"}
		}
		if try := step.RunningTry(); try != nil {
			try.Outcome, try.CompletionTime = reins.TryLost, stamp
		}
		step.CompletionTime, step.Waiting, step.Release = stamp, nil, nil
	}
	for i := range status.Calls {
		if call := &status.Calls[i]; call.CompletionTime == nil {
			call.CompletionTime, call.Error = stamp, &reins.Cause{Reason: reins.ReasonDeleted, Message: message}
		}
	}
	status.End = &reins.Cause{Reason: reins.ReasonDeleted, Message: message}
	status.Phase, status.Activity, status.Message = reins.PhaseCancelled, reins.ActivityFinished, message
	status.CompletionTime, status.UpdateTime, status.Waiting, status.PausedSince = stamp, stamp, nil, nil
	status.Report(reins.State{Condition: reins.ConditionStalled, Reason: reins.ReasonDeleted, Message: message}, task.Generation, now)
}

// What a trimmed task keeps of its answer, and of each text of a step.
const (
	keptAnswerBytes = 4 << 10
	keptStepBytes   = 512
)

// Trim takes the bulk out of a task that has ended. Its answer, what it changed and who decided what all stay, and so
// does its Entry.
func Trim(task *reins.AgentTask, now time.Time) {
	status := &task.Status
	var steps []reins.StepStatus
	for i := range status.Steps {
		if step := &status.Steps[i]; step.Request != nil || len(step.Decisions) > 0 || MayChange(step) {
			steps = append(steps, trimStep(step))
		}
	}
	status.Steps, status.Calls, status.Memory = steps, nil, reins.Compaction{}
	status.Result, status.ResultArtifact, status.SetupArtifacts = text.Excerpt(status.Result, keptAnswerBytes), "", nil
	kept := task.Archived()
	kept.TrimmedTime, status.Archive = new(metav1.NewTime(now)), &kept
}

func trimStep(step *reins.StepStatus) reins.StepStatus {
	kept := reins.StepStatus{
		Step:  reins.Step{ID: step.ID, Type: step.Type, Tool: step.Tool, Reason: text.Clip(step.Reason, keptStepBytes)},
		Round: step.Round, Phase: step.Phase, Attempts: step.Attempts, Risk: step.Risk, TargetNamespace: step.TargetNamespace,
		StartTime: step.StartTime, CompletionTime: step.CompletionTime, Decisions: step.Decisions, Error: step.Error, Skipped: step.Skipped,
	}
	if step.Args != nil && len(step.Args.Raw) <= keptStepBytes {
		kept.Args = step.Args
	}
	if request := step.Request; request != nil {
		kept.Request = &reins.Request{
			Kind: request.Kind, Serial: request.Serial, Time: request.Time, Expires: request.Expires, Risk: request.Risk,
			Granted: request.Granted, Message: text.Clip(request.Message, keptStepBytes),
		}
		if len(request.Args) <= keptStepBytes {
			kept.Request.Args = request.Args
		}
	}
	return kept
}

// MayChange reports whether a step ran, or asked to run, a Tool that changes something.
func MayChange(step *reins.StepStatus) bool {
	risk := step.Risk
	if step.Request != nil {
		risk = cmp.Or(risk, step.Request.Risk)
	}
	return risk != "" && risk != reins.RiskLow
}

// Restore undoes Trim with the archive's copy of the same task. The rest is as the cluster has it, which may be newer.
func Restore(trimmed, archived *reins.AgentTask) *reins.AgentTask {
	task := trimmed.DeepCopy()
	status, bulk := &task.Status, &archived.Status
	status.Steps, status.Calls, status.Memory = bulk.Steps, bulk.Calls, bulk.Memory
	status.Result, status.ResultArtifact, status.SetupArtifacts = bulk.Result, bulk.ResultArtifact, bulk.SetupArtifacts
	status.Archive.TrimmedTime = archived.Archived().TrimmedTime
	return task
}

// Copy is a task as the archive stores it. With no resource version, it cannot be taken for an object in the cluster.
func Copy(task *reins.AgentTask, kept reins.ArchiveStatus) *reins.AgentTask {
	stored := task.DeepCopy()
	stored.SetGroupVersionKind(reins.GroupVersion.WithKind("AgentTask"))
	stored.ResourceVersion, stored.ManagedFields, stored.Finalizers = "", nil, nil
	stored.DeletionTimestamp, stored.DeletionGracePeriodSeconds = nil, nil
	delete(stored.Annotations, corev1.LastAppliedConfigAnnotation)
	stored.Status.Archive = &kept
	return stored
}

// UnpackTask reads a stored Copy.
func UnpackTask(packed []byte) (*reins.AgentTask, error) {
	task := &reins.AgentTask{}
	data, err := artifact.Unpack(packed)
	if err == nil {
		err = json.Unmarshal(data, task)
	}
	if err == nil && (!task.OnlyArchived() || !task.Done() || task.Status.End == nil) {
		err = errors.New("it is not the record of a task that has ended")
	}
	if err != nil {
		return nil, fmt.Errorf("the archive's copy is damaged: %w", err)
	}
	return task, nil
}
