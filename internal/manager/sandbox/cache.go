package sandbox

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
)

const (
	byTask    = "task"
	bySubject = "subject"
	// namespaceMemory is well under startTimeout, since OpenShift annotates a new namespace a moment late.
	namespaceMemory = 30 * time.Second
)

// startFailures are the reasons of the events about problems that show nowhere else.
var startFailures = []string{"FailedCreate", "FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox"}

// CacheOptions select the Jobs, pods and events of steps, and keep only what is read of them.
func CacheOptions() map[client.Object]cache.ByObject {
	isStep, _ := labels.NewRequirement(reins.LabelTaskUID, selection.Exists, nil)
	steps := cache.ByObject{Label: labels.NewSelector().Add(*isStep), Transform: trim}
	return map[client.Object]cache.ByObject{
		&batchv1.Job{}:  steps,
		&corev1.Pod{}:   steps,
		&corev1.Event{}: {Field: fields.OneTermEqualSelector("type", corev1.EventTypeWarning), Transform: trim},
	}
}

// trim must give the same result when it is applied again, which client-go does.
func trim(object any) (any, error) {
	switch object := object.(type) {
	case *batchv1.Job:
		object.ManagedFields, object.Spec = nil, batchv1.JobSpec{}
	case *corev1.Pod:
		object.ManagedFields, object.Spec = nil, corev1.PodSpec{NodeName: object.Spec.NodeName}
	case *corev1.Event:
		kept := &corev1.Event{ObjectMeta: metav1.ObjectMeta{Namespace: object.Namespace, Name: object.Name, ResourceVersion: object.ResourceVersion}}
		if strings.HasPrefix(object.InvolvedObject.Name, reins.StepPodPrefix) && slices.Contains(startFailures, object.Reason) {
			kept.InvolvedObject, kept.Reason, kept.Message = object.InvolvedObject, object.Reason, object.Message
		}
		return kept, nil
	}
	return object, nil
}

func addIndexes(ctx context.Context, indexer client.FieldIndexer) error {
	task := func(object client.Object) []string { return []string{taskOf(object).String()} }
	return errors.Join(
		indexer.IndexField(ctx, &batchv1.Job{}, byTask, task),
		indexer.IndexField(ctx, &corev1.Pod{}, byTask, task),
		indexer.IndexField(ctx, &corev1.Event{}, bySubject, func(object client.Object) []string {
			if event, ok := object.(*corev1.Event); ok && event.InvolvedObject.Name != "" {
				return []string{event.InvolvedObject.Name}
			}
			return nil
		}))
}

func (s *Sandbox) quotas(ctx context.Context, namespace string) []corev1.ResourceQuota {
	var quotas corev1.ResourceQuotaList
	// A synced cache cannot fail to list.
	_ = s.client.List(ctx, &quotas, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
	// With several that are full, the same one is named each time.
	slices.SortFunc(quotas.Items, func(a, b corev1.ResourceQuota) int { return strings.Compare(a.Name, b.Name) })
	return quotas.Items
}

// site describes a namespace for the Jobs that are created in it.
func (s *Sandbox) site(ctx context.Context, namespace string) Site {
	site := s.install
	var ranges corev1.LimitRangeList
	_ = s.client.List(ctx, &ranges, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
	site.LimitRanges = ranges.Items

	// A manager of chosen namespaces cannot watch them. Where one cannot be read, a pod that needed it is refused with a cause.
	annotations, known := s.namespaces.Get(namespace)
	if !known {
		var read corev1.Namespace
		if s.live.Get(ctx, client.ObjectKey{Name: namespace}, &read) != nil {
			return site
		}
		annotations = read.Annotations
		s.namespaces.Add(namespace, annotations, namespaceMemory)
	}
	site.NamespaceAnnotations, _ = annotations.(map[string]string)
	return site
}

// warning returns the latest start failure about a Job or a pod, or nil.
func (s *Sandbox) warning(ctx context.Context, namespace, name string) *corev1.Event {
	var events corev1.EventList
	err := s.client.List(ctx, &events, client.InNamespace(namespace), client.MatchingFields{bySubject: name}, client.UnsafeDisableDeepCopy)
	if err != nil || len(events.Items) == 0 {
		return nil
	}
	// An event's name ends in its time.
	latest := slices.MaxFunc(events.Items, func(a, b corev1.Event) int { return strings.Compare(a.Name, b.Name) })
	return &latest
}

// Notice takes in a change to a Job, a pod, an event or a quota, and wakes the task that it concerns.
func (s *Sandbox) Notice(ctx context.Context, object client.Object, deleted bool) {
	switch changed := object.(type) {
	case *batchv1.Job:
		s.dropExpectation(changed, deleted)
		if deleted {
			s.gate.Forget(client.ObjectKeyFromObject(changed))
		}
	case *corev1.ResourceQuota:
		s.gate.Review(changed.Namespace)
		return
	case *corev1.Pod:
		s.gate.Forget(client.ObjectKey{Namespace: changed.Namespace, Name: changed.Labels[batchv1.JobNameLabel]})
		if deleted || hasEnded(changed) {
			s.podEnded(changed)
		}
	case *corev1.Event:
		subject := client.ObjectKey{Namespace: changed.Namespace, Name: changed.InvolvedObject.Name}
		object = &corev1.Pod{}
		if changed.InvolvedObject.Kind == "Job" {
			object = &batchv1.Job{}
			s.gate.Forget(subject)
		}
		if s.client.Get(ctx, subject, object) != nil {
			return
		}
	}
	s.wake(taskOf(object))
}

// taskOf takes a label's word for another namespace only in reins-shared, where no team can write one.
func taskOf(object client.Object) client.ObjectKey {
	task := client.ObjectKey{Namespace: object.GetNamespace(), Name: object.GetAnnotations()[reins.AnnotationTask]}
	if task.Namespace == reins.SharedNamespace {
		task.Namespace = cmp.Or(object.GetLabels()[reins.LabelTeam], task.Namespace)
	}
	return task
}
