package trigger

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/manager/team"
)

// +kubebuilder:rbac:groups=reins.dev,resources=agenttasks,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=reins.dev,resources=agents,verbs=use

// Store reads and writes the tasks of Triggers. The tasks that it returns are shared with the cache: do not change them.
type Store struct {
	// Client reads from the manager's cache, and Live does not.
	Client client.Client
	Live   client.Reader
	// Sharing is true for a manager that serves shared Agents.
	Sharing bool
}

// Directory looks up Agents and enrolments.
func (s Store) Directory() team.Directory {
	return team.Directory{Reader: s.Client, Sharing: s.Sharing}
}

func madeBy(trigger *reins.Trigger) []client.ListOption {
	return []client.ListOption{client.InNamespace(trigger.Namespace), client.MatchingLabels{reins.LabelTrigger: trigger.Name}}
}

// Cached returns a Trigger's tasks as the cache last saw them.
func (s Store) Cached(ctx context.Context, trigger *reins.Trigger) ([]reins.AgentTask, error) {
	var list reins.AgentTaskList
	if err := s.Client.List(ctx, &list, append(madeBy(trigger), client.UnsafeDisableDeepCopy)...); err != nil {
		return nil, fmt.Errorf("listing tasks: %w", err)
	}
	return slices.DeleteFunc(list.Items, func(task reins.AgentTask) bool { return !made(trigger, &task) }), nil
}

// Current returns a Trigger's tasks as they are. Tasks can be large, so it fetches only those that the cache is behind on.
func (s Store) Current(ctx context.Context, trigger *reins.Trigger) ([]reins.AgentTask, error) {
	var heads metav1.PartialObjectMetadataList
	heads.SetGroupVersionKind(reins.GroupVersion.WithKind("AgentTaskList"))
	if err := s.Live.List(ctx, &heads, madeBy(trigger)...); err != nil {
		return nil, fmt.Errorf("listing tasks: %w", err)
	}
	cached, err := s.Cached(ctx, trigger)
	if err != nil {
		return nil, err
	}
	byUID := make(map[types.UID]*reins.AgentTask, len(cached))
	for i := range cached {
		byUID[cached[i].UID] = &cached[i]
	}
	var tasks []reins.AgentTask
	for _, head := range heads.Items {
		if !made(trigger, &head) {
			continue
		}
		task := byUID[head.UID]
		if task == nil || task.ResourceVersion != head.ResourceVersion {
			task = &reins.AgentTask{}
			if err := s.Live.Get(ctx, client.ObjectKeyFromObject(&head), task); err != nil {
				if client.IgnoreNotFound(err) == nil {
					continue
				}
				return nil, fmt.Errorf("reading task %s: %w", head.Name, err)
			}
		}
		tasks = append(tasks, *task)
	}
	return tasks, nil
}

// history reads a Trigger's tasks with Cached or Current.
func (s Store) history(
	ctx context.Context, trigger *reins.Trigger, read func(context.Context, *reins.Trigger) ([]reins.AgentTask, error),
) (history, error) {
	tasks, err := read(ctx, trigger)
	if err != nil || trigger.Spec.Task.Session == "" {
		return history{tasks: tasks}, err
	}
	// A session may also have tasks from people, and from other Triggers.
	var all reins.AgentTaskList
	if err := s.Client.List(ctx, &all, client.InNamespace(trigger.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return history{}, fmt.Errorf("listing tasks: %w", err)
	}
	return history{tasks: tasks, awaitingPeople: sessionsAwaitingPeople(all.Items)}, nil
}

// whole reads all of a task, since the cache keeps little of one that has ended. It returns nil if the task is gone.
func (s Store) whole(ctx context.Context, cached *reins.AgentTask) (*reins.AgentTask, error) {
	task := &reins.AgentTask{}
	if err := s.Live.Get(ctx, client.ObjectKeyFromObject(cached), task); err != nil || task.UID != cached.UID {
		return nil, client.IgnoreNotFound(err)
	}
	return task, nil
}

var errTaskGone = errors.New("the task has been deleted")

// apply makes an edit, unless the task has changed since it was read.
func (s Store) apply(ctx context.Context, e edit) error {
	before := &reins.AgentTask{ObjectMeta: *e.task.ObjectMeta.DeepCopy()}
	after := before.DeepCopy()
	e.notes.writeTo(after)
	after.Spec.Cancel = e.cancel
	err := s.Client.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	if apierrors.IsNotFound(err) {
		return errTaskGone
	}
	return err
}
