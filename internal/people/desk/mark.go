package desk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/text"
)

// MaxVerdictBytes bounds the comment on a verdict.
const MaxVerdictBytes = 4096

// Cancel ends a task, in the person's name unless someone else was first.
func (d *Desk) Cancel(ctx context.Context, task *reins.AgentTask) error {
	user, err := d.signature(ctx, RightsToMark(task)...)
	if err != nil || task.Spec.Cancel {
		return err
	}
	return d.annotate(ctx, task, map[string]*string{reins.AnnotationCancelledBy: &user}, `{"cancel":true}`)
}

// Judge records the person's verdict on a task's answer, and says what became of it.
func (d *Desk) Judge(ctx context.Context, task *reins.AgentTask, verdict reins.Verdict, comment string) (string, error) {
	comment = clean(comment)
	switch {
	case verdict != reins.VerdictRight && verdict != reins.VerdictWrong:
		return "", fmt.Errorf("a verdict is Right or Wrong, not %q", verdict)
	case !view.Answered(task):
		return "", fmt.Errorf("task %s has no answer to judge yet", task.Name)
	case len(comment) > MaxVerdictBytes:
		return "", fmt.Errorf("the comment has %d bytes, and the most is %d", len(comment), MaxVerdictBytes)
	}
	user, err := d.signature(ctx, RightsToMark(task)...)
	if err != nil {
		return "", err
	}
	earlier := slices.Clone(task.Status.Feedback)
	annotations := map[string]*string{reins.AnnotationVerdict: new(string(verdict)), reins.AnnotationVerdictBy: &user, reins.AnnotationVerdictComment: nil}
	if comment != "" {
		annotations[reins.AnnotationVerdictComment] = &comment
	}
	if err := d.annotate(ctx, task, annotations, "{}"); err != nil {
		return "", err
	}

	ctx, cancel := context.WithTimeout(ctx, receiptTimeout)
	defer cancel()
	_, err = Await(ctx, d, task, &reins.AgentTaskList{}, func(latest *reins.AgentTask) bool {
		// Status keeps only the start of a comment, so a record that is new counts whatever it says.
		return slices.ContainsFunc(latest.Status.Feedback, func(feedback reins.Feedback) bool {
			return feedback.By == user && feedback.Verdict == verdict && (feedback.Comment == comment || !slices.Contains(earlier, feedback))
		})
	})
	if err != nil {
		return fmt.Sprintf("Your verdict is on the task, but the manager's word on it has not come (%v).", err), nil
	}
	return fmt.Sprintf("Task %s marked %s by %s.", task.Name, strings.ToLower(string(verdict)), user), nil
}

// annotate sets annotations, or removes those that are nil, together with a change to the spec.
// The UID keeps it off a later task of the same name.
func (d *Desk) annotate(ctx context.Context, task *reins.AgentTask, annotations map[string]*string, spec string) error {
	if err := InCluster(task); err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":%s},"spec":%s}`, task.UID, text.JSON(annotations), spec)
	return d.Patch(ctx, task, client.RawPatch(types.MergePatchType, patch))
}
