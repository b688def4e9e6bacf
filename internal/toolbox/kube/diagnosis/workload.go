package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"reins.dev/reins/internal/toolbox/logs"
)

// Workload is something that runs pods, or a pod that nothing here runs. It holds no spec until it has a Detail,
// so that thousands of them fit in a step's memory.
type Workload struct {
	Ref
	UID       types.UID
	Created   time.Time
	PodLabels map[string]string
	// Pods come with the least healthy first.
	Pods     []*corev1.Pod
	Services []*Service
	// Detail is set for the workloads that were looked at closely.
	Detail *Detail

	wanted, ready, updated, total int32
	// unseen is true until its controller has acted on its latest spec.
	unseen bool
	// held says what keeps its pods on an older template, if anything does, and heldBack how many it may keep.
	held     string
	heldBack int32
	// scaler is the program that last set its replicas, and scaled is when.
	scaler     string
	scaled     time.Time
	conditions []metav1.Condition
	job        *batchv1.JobStatus
	suspended  bool
	cron       *schedule
	owner      types.UID
	// children are a Deployment's ReplicaSets or a CronJob's Jobs, the newest first.
	children []*Workload
}

type schedule struct {
	spec     string
	timeZone *string
	forbids  bool
	batchv1.CronJobStatus
}

// Detail is what takes more requests to learn of a workload. Credentials in it are masked.
type Detail struct {
	// Spec is the spec of its least healthy pod or, if it has none, of its template.
	Spec corev1.PodSpec
	// Template is what that pod was made from, if that is known.
	Template *corev1.PodSpec
	// Defaulted is what a LimitRange says that it set on that pod.
	Defaulted string
	// ConfigMaps holds those that Spec refers to and that could be read.
	ConfigMaps map[string]*corev1.ConfigMap
	// Logs holds that pod's logs, by container.
	Logs map[string]logs.Highlights
	// Rollout is its latest change of template, if it has had one.
	Rollout *Rollout
	// Grants says what Roles give its service account, if its log speaks of a refusal by the API server.
	Grants []string

	calls []*call
}

// Rollout is a change to a workload's template.
type Rollout struct {
	// Revision is the one that it made, and Previous the one before.
	Revision, Previous int64
	Time               time.Time
	Changes            []string
}

// NewWorkload sums up a Deployment, StatefulSet, DaemonSet, ReplicaSet, Job or CronJob. For another object it returns nil.
func NewWorkload(object runtime.Object) *Workload {
	var w *Workload
	switch o := object.(type) {
	case *appsv1.Deployment:
		w = newWorkload("Deployment", o, &o.Spec.Template, o.Status.ObservedGeneration)
		w.wanted, w.ready, w.updated, w.total = ptr.Deref(o.Spec.Replicas, 1), o.Status.ReadyReplicas, o.Status.UpdatedReplicas, o.Status.Replicas
		w.conditions = collect(o.Status.Conditions, func(c appsv1.DeploymentCondition) metav1.Condition {
			return condition(c.Type, c.Status, c.Reason, c.Message, c.LastTransitionTime)
		})
		if o.Spec.Paused {
			w.held, w.heldBack = "it is paused", w.wanted
		}
	case *appsv1.ReplicaSet:
		w = newWorkload("ReplicaSet", o, &o.Spec.Template, o.Status.ObservedGeneration)
		w.wanted, w.ready, w.updated, w.total = ptr.Deref(o.Spec.Replicas, 1), o.Status.ReadyReplicas, o.Status.Replicas, o.Status.Replicas
		w.conditions = collect(o.Status.Conditions, func(c appsv1.ReplicaSetCondition) metav1.Condition {
			return condition(c.Type, c.Status, c.Reason, c.Message, c.LastTransitionTime)
		})
	case *appsv1.StatefulSet:
		w = newWorkload("StatefulSet", o, &o.Spec.Template, o.Status.ObservedGeneration)
		w.wanted, w.ready, w.updated, w.total = ptr.Deref(o.Spec.Replicas, 1), o.Status.ReadyReplicas, o.Status.UpdatedReplicas, o.Status.Replicas
		if strategy := o.Spec.UpdateStrategy; strategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
			w.held, w.heldBack = "its update strategy is OnDelete", w.wanted
		} else if strategy.RollingUpdate != nil && ptr.Deref(strategy.RollingUpdate.Partition, 0) > 0 {
			w.held, w.heldBack = fmt.Sprint("its update strategy has partition ", *strategy.RollingUpdate.Partition), *strategy.RollingUpdate.Partition
		}
	case *appsv1.DaemonSet:
		w = newWorkload("DaemonSet", o, &o.Spec.Template, o.Status.ObservedGeneration)
		w.wanted, w.ready, w.updated = o.Status.DesiredNumberScheduled, o.Status.NumberReady, o.Status.UpdatedNumberScheduled
		w.total = max(o.Status.CurrentNumberScheduled, w.ready)
		if o.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
			w.held, w.heldBack = "its update strategy is OnDelete", w.wanted
		}
	case *batchv1.Job:
		w = newWorkload("Job", o, &o.Spec.Template, o.Generation)
		w.job, w.suspended = o.Status.DeepCopy(), ptr.Deref(o.Spec.Suspend, false)
		w.conditions = collect(o.Status.Conditions, func(c batchv1.JobCondition) metav1.Condition {
			return condition(c.Type, c.Status, c.Reason, c.Message, c.LastTransitionTime)
		})
	case *batchv1.CronJob:
		w = newWorkload("CronJob", o, &o.Spec.JobTemplate.Spec.Template, o.Generation)
		w.cron = &schedule{o.Spec.Schedule, o.Spec.TimeZone, o.Spec.ConcurrencyPolicy == batchv1.ForbidConcurrent, o.Status}
		w.suspended = ptr.Deref(o.Spec.Suspend, false)
	}
	return w
}

func newWorkload(kind string, object metav1.Object, template *corev1.PodTemplateSpec, observed int64) *Workload {
	w := &Workload{
		Ref: RefTo(kind, object), UID: object.GetUID(), Created: object.GetCreationTimestamp().Time,
		PodLabels: template.Labels, owner: controllerOf(object), unseen: observed < object.GetGeneration(),
	}
	for _, entry := range object.GetManagedFields() {
		if entry.Subresource != "status" && entry.FieldsV1 != nil && strings.Contains(entry.FieldsV1.GetRawString(), `"f:replicas"`) {
			w.scaler, w.scaled = entry.Manager, ptr.Deref(entry.Time, metav1.Time{}).Time
		}
	}
	return w
}

func condition[T ~string](kind T, status corev1.ConditionStatus, reason, message string, since metav1.Time) metav1.Condition {
	return metav1.Condition{Type: string(kind), Status: metav1.ConditionStatus(status), Reason: reason, Message: message, LastTransitionTime: since}
}

func barePod(pod *corev1.Pod) *Workload {
	return &Workload{Ref: RefTo("Pod", pod), UID: pod.UID, Created: pod.CreationTimestamp.Time, PodLabels: pod.Labels}
}

// IsRetired reports whether the workload is a ReplicaSet that is kept only as history.
func (w *Workload) IsRetired() bool {
	return w.Kind == "ReplicaSet" && w.owner != "" && w.wanted == 0 && w.total == 0
}

// keepsPods reports whether the workload keeps a number of pods running.
func (w *Workload) keepsPods() bool { return w.job == nil && w.cron == nil && w.Kind != "Pod" }

// IsReady reports whether a workload has all the ready pods that it wants, of whichever revision.
func (w *Workload) IsReady() bool { return w.ready >= w.wanted && !w.unseen }

// IsUpToDate reports whether all of a workload's pods have its latest template.
func (w *Workload) IsUpToDate() bool { return w.updated >= w.total && !w.unseen }

func (w *Workload) adoptPods() {
	slices.SortFunc(w.children, func(a, b *Workload) int { return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(b.Name, a.Name)) })
	children := w.children
	if w.cron != nil {
		children = w.runs()
	}
	for _, child := range children {
		w.Pods = append(w.Pods, child.Pods...)
	}
	SortPods(w.Pods)
}

// runs returns the Jobs that say how a workload is now. Those of a CronJob are the ones still running, and the
// latest that has ended.
func (w *Workload) runs() (runs []*Workload) {
	if w.job != nil {
		return []*Workload{w}
	}
	ended := false
	for _, child := range w.children {
		if child.job != nil && !(ended && child.hasEnded()) {
			runs, ended = append(runs, child), ended || child.hasEnded()
		}
	}
	return runs
}

func (w *Workload) has(kind string, status metav1.ConditionStatus) *metav1.Condition {
	if at := slices.IndexFunc(w.conditions, func(c metav1.Condition) bool { return c.Type == kind && c.Status == status }); at >= 0 {
		return &w.conditions[at]
	}
	return nil
}

func (w *Workload) hasEnded() bool {
	return w.has("Complete", metav1.ConditionTrue) != nil || w.has("Failed", metav1.ConditionTrue) != nil
}

// currentPods leaves out the pods that are only history: those that are leaving, those that ended and were replaced,
// and the failed tries of a Job that then completed.
func (w *Workload) currentPods() []*corev1.Pod {
	completed := map[types.UID]bool{}
	for _, run := range w.runs() {
		completed[run.UID] = run.has("Complete", metav1.ConditionTrue) != nil
	}
	return filter(w.Pods, func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp == nil && !(hasEnded(pod) && (w.keepsPods() || completed[controllerOf(pod)]))
	})
}

// WorstPod returns the pod that best shows what is wrong with the workload, or nil if it has none.
func (w *Workload) WorstPod() *corev1.Pod {
	if pods := append(w.currentPods(), filter(w.Pods, isHealthy)...); len(pods) > 0 {
		return pods[0]
	}
	return nil
}

func (w *Workload) labels() map[string]string {
	if pod := w.WorstPod(); pod != nil {
		return pod.Labels
	}
	return w.PodLabels
}

// state says how a workload is, without judging it.
func (g *Graph) state(w *Workload) string {
	var facts []string
	switch {
	case w.Kind == "Pod":
		return PodState(w.Pods[0])
	case w.job != nil:
		facts = append(facts, fmt.Sprintf("%d active, %d succeeded, %d failed", w.job.Active, w.job.Succeeded, w.job.Failed))
	case w.cron != nil:
		ago := func(t *metav1.Time) string {
			if t == nil {
				return "never"
			}
			return g.age(t.Time) + " ago"
		}
		facts = append(facts, fmt.Sprintf("schedule %q, last scheduled %s, last success %s", w.cron.spec, ago(w.cron.LastScheduleTime), ago(w.cron.LastSuccessfulTime)))
	default:
		facts = append(facts, fmt.Sprintf("%d/%d ready", w.ready, w.wanted))
		if w.wanted == 0 && w.Kind != "DaemonSet" {
			facts = append(facts, "scaled to zero")
		}
		if w.updated < min(w.wanted, w.total) {
			facts = append(facts, fmt.Sprintf("only %d up to date", w.updated))
		}
		if old := w.total - w.updated; old > 0 && w.held != "" {
			facts = append(facts, "held, because "+w.held)
		} else if old > 0 {
			facts = append(facts, "rollout unfinished with "+plural(old, "old pod"))
		}
	}
	if w.suspended {
		facts = append(facts, "suspended")
	}
	return strings.Join(facts, "; ")
}
