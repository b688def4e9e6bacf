package standin

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/engine/steps"
)

func (w *World) stored(key types.NamespacedName) *reins.AgentTask {
	for _, t := range w.Tasks {
		if keyOf(t.AgentTask) == key {
			return t.AgentTask
		}
	}
	return nil
}

func (w *World) pastOf(t *Task) *draft.Past {
	past := w.Past
	past.About = w.stored(types.NamespacedName{Namespace: t.Namespace, Name: t.Spec.About})
	return &past
}

func (w *World) childrenOf(task *reins.AgentTask) map[string]steps.ChildFact {
	children := map[string]steps.ChildFact{}
	for _, step := range task.Status.Steps {
		if step.Child != nil {
			children[step.ID] = steps.ChildFact{Task: w.stored(step.Child.Key())}
		}
	}
	return children
}

func (w *World) createChild(child *reins.AgentTask) {
	if w.stored(keyOf(child)) != nil {
		return
	}
	child.UID, child.CreationTimestamp = types.UID(child.Name), metav1.NewTime(w.Now)
	if w.Conceive != nil {
		w.Conceive(child)
	}
	w.Add(child)
}

// wakeRelatives wakes the parent and the children of a task that has changed.
func (w *World) wakeRelatives(changed *Task) {
	for _, t := range w.Tasks {
		isParent := changed.Spec.Parent != nil && changed.Spec.Parent.UID == t.UID
		t.dirty = t.dirty || isParent || t.Spec.Parent != nil && t.Spec.Parent.UID == changed.UID
	}
}
