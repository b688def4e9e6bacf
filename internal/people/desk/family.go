package desk

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/view"
)

// FamilyPace is how often a live view reads the other tasks of a delegation.
const FamilyPace = 2 * time.Second

// Family lists a task's ancestors, the task, and those that it delegated to, each after its parent.
// It is empty for a task that has no part in a delegation.
func (d *Desk) Family(ctx context.Context, task *reins.AgentTask) []view.Relative {
	line := []view.Relative{{TaskRef: reins.TaskRef{Namespace: task.Namespace, Name: task.Name, UID: task.UID}, Task: task}}
	for top := task; top != nil && top.Spec.Parent != nil && len(line) <= reins.MaxDelegationDepth; top = line[0].Task {
		line = append([]view.Relative{d.relative(ctx, top.Spec.Parent.TaskRef)}, line...)
	}
	for i := range line {
		line[i].Depth = i
	}
	if family := slices.Concat(line, d.descendants(ctx, task, len(line))); len(family) > 1 {
		return family
	}
	return nil
}

func (d *Desk) descendants(ctx context.Context, task *reins.AgentTask, depth int) (all []view.Relative) {
	if task == nil || depth > reins.MaxDelegationDepth {
		return nil
	}
	for i := range task.Status.Steps {
		if ref := task.Status.Steps[i].Child; ref != nil {
			child := d.relative(ctx, ref.TaskRef)
			child.Depth = depth
			all = append(append(all, child), d.descendants(ctx, child.Task, depth+1)...)
		}
	}
	return all
}

func (d *Desk) relative(ctx context.Context, ref reins.TaskRef) view.Relative {
	task, err := d.Task(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name + "@" + string(ref.UID)})
	switch {
	case err == nil:
		return view.Relative{TaskRef: ref, Task: task}
	case apierrors.IsForbidden(err):
		return view.Relative{TaskRef: ref, Unread: "you may not read this task"}
	case !apierrors.IsNotFound(err):
		return view.Relative{TaskRef: ref, Unread: view.Line(err.Error())}
	case ref.UID == "":
		return view.Relative{TaskRef: ref, Unread: "not created yet"}
	}
	return view.Relative{TaskRef: ref, Unread: "deleted"}
}
