package diagnosis

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"
)

var (
	refusalPreamble = regexp.MustCompile(`^(Error creating: |create Pod \S+ in StatefulSet \S+ failed error: )?(Internal error occurred: )?(pods "[^"]*" is forbidden: )?`)
	exceededQuota   = regexp.MustCompile(`exceeded quota: ([^,]+), requested: (?:requests\.|limits\.)?([^=]+)=`)
	uncalledWebhook = regexp.MustCompile(`failed calling webhook "([^"]+)"`)
)

// refusal returns why the API server refuses the pods that a workload lacks, if it does.
func (g *Graph) refusal(w *Workload) (Warning, bool) {
	n := g.Namespaces[w.Namespace]
	for _, owner := range append([]*Workload{w}, w.children...) {
		lacks := owner.total < owner.wanted || owner.job != nil && !owner.hasEnded() && !owner.suspended && owner.job.Active == 0 ||
			owner.cron != nil && len(owner.children) == 0
		warning, warned := n.warning(owner.UID, "FailedCreate")
		if failure := owner.has("ReplicaFailure", metav1.ConditionTrue); failure != nil {
			warning, warned = Warning{Message: failure.Message, First: failure.LastTransitionTime.Time}, true
		} else if !lacks {
			continue
		}
		if warned {
			warning.Message = refusalPreamble.ReplaceAllString(warning.Message, "")
			return warning, true
		}
	}
	return Warning{}, false
}

func podsRefused(g *Graph, w *Workload) []Finding {
	refusal, refused := g.refusal(w)
	if !refused {
		return nil
	}
	n, f := g.Namespaces[w.Namespace], found(Fault, refusal.First, "its pods cannot be created: %s", quote(refusal.Message))
	if quota := exceededQuota.FindStringSubmatch(refusal.Message); quota != nil {
		if users := largestUsers(n, w, corev1.ResourceName(quota[2])); users != "" {
			f.Problem += "; the quota is used by " + users
		}
		return only(f.fix("raise ResourceQuota %s, shrink what uses it, or lower what the new pods ask for", quota[1]))
	}
	if webhook := uncalledWebhook.FindStringSubmatch(refusal.Message); webhook != nil {
		f.Weight = Failure
		f.Problem = fmt.Sprintf("its pods cannot be created, because the admission webhook %s does not answer", webhook[1])
		return only(f.with("API server: " + quote(refusal.Message)))
	}
	if len(n.Ranges) > 0 && strings.Contains(refusal.Message, " per ") {
		f.Problem += " This bound is set by LimitRange " + some(collect(n.Ranges, (*corev1.LimitRange).GetName), 3)
	}
	return only(f)
}

// largestUsers names the other workloads that ask for the most of a resource.
func largestUsers(n *Namespace, except *Workload, name corev1.ResourceName) string {
	used := map[*Workload]float64{}
	for _, w := range n.Workloads {
		for _, pod := range filter(w.Pods, func(pod *corev1.Pod) bool { return w != except && !hasEnded(pod) }) {
			requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
			if amount := requests[name]; name == corev1.ResourcePods {
				used[w]++
			} else {
				used[w] += amount.AsApproximateFloat64()
			}
		}
	}
	users := filter(n.Workloads, func(w *Workload) bool { return used[w] > 0 })
	slices.SortStableFunc(users, func(a, b *Workload) int { return cmp.Compare(used[b], used[a]) })
	return some(collect(users, func(w *Workload) string { return w.From(n.Name) }), 2)
}

func jobFailed(_ *Graph, w *Workload) []Finding {
	for _, run := range w.runs() {
		failed := cmp.Or(run.has("Failed", metav1.ConditionTrue), run.has("FailureTarget", metav1.ConditionTrue))
		if failed == nil {
			continue
		}
		what, weight := "it", Symptom
		if run != w {
			what = "its latest run, Job " + run.Name + ","
		}
		if failed.Reason == "DeadlineExceeded" {
			weight = Fault
		}
		return only(found(weight, failed.LastTransitionTime.Time, "%s failed: %s", what, Because(failed.Reason, failed.Message)))
	}
	return nil
}

// scheduleSlack is how late the controller may start a run before that counts as missed.
const scheduleSlack = 2 * time.Minute

func missedSchedule(g *Graph, w *Workload) []Finding {
	if w.cron == nil || w.suspended {
		return nil
	}
	// With no timeZone, the schedule follows the controller's clock, which is nearly always in UTC.
	zone := "UTC"
	if w.cron.timeZone != nil {
		zone = *w.cron.timeZone
	}
	times, err := cron.ParseStandard("CRON_TZ=" + zone + " " + w.cron.spec)
	if err != nil {
		return nil
	}
	due := times.Next(cmp.Or(w.cron.LastScheduleTime, &metav1.Time{Time: w.Created}).Time)
	switch {
	case due.IsZero():
		return only(found(Fault, w.Created, "its schedule %q names a date that never comes", w.cron.spec))
	case g.Now.Sub(due) < scheduleSlack:
		return nil
	case w.cron.forbids && len(w.cron.Active) > 0:
		return only(found(Failure, due, "it starts no run, because Job %s is still active and its concurrencyPolicy is Forbid", w.cron.Active[0].Name))
	}
	f := found(Failure, due, "it has not started the run that was due %s ago", g.age(due))
	for _, warning := range g.Namespaces[w.Namespace].Warnings[w.UID] {
		f = f.with("Event: " + Because(warning.Reason, warning.Message))
	}
	return only(f)
}

func rolloutStuck(_ *Graph, w *Workload) []Finding {
	if stuck := w.has("Progressing", metav1.ConditionFalse); stuck != nil {
		return only(found(Symptom, stuck.LastTransitionTime.Time, "its rollout is stuck: %s", Because(stuck.Reason, stuck.Message)))
	}
	old := w.total - w.updated
	switch {
	case old > 0 && w.held != "" && old <= w.heldBack:
		return only(found(Hint, time.Time{}, "it keeps %s on an older template, because %s", plural(old, "pod"), w.held).as(restatement))
	case w.ready >= w.wanted && w.held == "" && (old > 0 || w.updated < w.wanted), w.held != "" && old > w.heldBack:
		return only(found(Symptom, time.Time{}, "its rollout is unfinished: %d of %d pods have the new template, and older pods still serve", w.updated, max(w.total, w.wanted)).as(restatement))
	}
	return nil
}

func notReady(_ *Graph, w *Workload) []Finding {
	pod := w.WorstPod()
	f := found(Symptom, time.Time{}, "%d of %d pods are ready", w.ready, w.wanted).as(restatement)
	switch {
	case w.Kind == "Pod" && pod != nil && !isHealthy(pod):
		f.Problem = "it is " + PodState(pod)
	case w.ready >= w.wanted:
		return nil
	}
	if pod != nil {
		f.Since = podCondition(pod, corev1.PodReady).LastTransitionTime.Time
	}
	return only(f)
}

func runsNothing(_ *Graph, w *Workload) []Finding {
	switch {
	case w.suspended:
		return only(found(Hint, time.Time{}, "it is suspended (spec.suspend is true), so it starts no pods").fix("set spec.suspend to false, if it should run").as(switchedOff))
	case !w.keepsPods() || w.wanted > 0 || w.unseen && w.Kind == "DaemonSet":
		return nil
	case w.Kind == "DaemonSet":
		f := found(Hint, time.Time{}, "it runs no pod, because no node matches its nodeSelector, affinity and tolerations")
		if w.Detail != nil && len(w.Detail.Spec.NodeSelector) > 0 {
			f.Problem += " (nodeSelector " + labels.FormatLabels(w.Detail.Spec.NodeSelector) + ")"
		}
		return only(f)
	}
	return only(found(Hint, w.scaled, "it is scaled to zero replicas").with(w.scaledBy()).as(switchedOff))
}

func (w *Workload) scaledBy() string {
	if w.scaler == "" {
		return ""
	}
	return "Its replicas were last set by " + quote(w.scaler)
}
