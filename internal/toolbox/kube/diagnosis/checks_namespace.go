package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// How long controllers get to remove their finalizers, and to empty a namespace.
const deletionSlack, namespaceSlack = 5 * time.Second, 5 * time.Minute

func claimsOf(pod *corev1.Pod) (names []string) {
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		} else if volume.Ephemeral != nil {
			names = append(names, pod.Name+"-"+volume.Name)
		}
	}
	return names
}

func unboundClaims(g *Graph, n *Namespace) (findings []Finding) {
	users := map[string][]string{}
	for _, pod := range n.Pods {
		for _, name := range claimsOf(pod) {
			users[name] = append(users[name], pod.Name)
		}
	}
	for _, claim := range sortedValues(n.Claims) {
		var f Finding
		switch {
		case claim.DeletionTimestamp != nil && len(users[claim.Name]) > 0 && slices.Equal(claim.Finalizers, []string{"kubernetes.io/pvc-protection"}):
			f = found(Fault, claim.DeletionTimestamp.Time, "it is being deleted, and stays Terminating while pod %s uses it", some(users[claim.Name], 2))
		// A pod is kept waiting from the first moment, so the finalizer gets no time of grace.
		case claim.DeletionTimestamp != nil && len(users[claim.Name]) > 0:
			f = found(Fault, claim.DeletionTimestamp.Time, "it stays Terminating, because its finalizer %s has not been removed", some(claim.Finalizers, 3)).fix(finalizerFix)
		case claim.DeletionTimestamp != nil:
			findings = append(findings, g.judgeOthers([]Other{{Ref: RefTo("PersistentVolumeClaim", claim), Deleted: claim.DeletionTimestamp, Finalizers: claim.Finalizers}})...)
			continue
		case claim.Status.Phase == corev1.ClaimLost:
			f = found(Fault, time.Time{}, "it has lost its volume %s", claim.Spec.VolumeName)
		case claim.Status.Phase == corev1.ClaimPending:
			f = g.whyPending(n, claim, len(users[claim.Name]) > 0)
		default:
			continue
		}
		findings = append(findings, f.about(RefTo("PersistentVolumeClaim", claim)))
	}
	return findings
}

func (g *Graph) whyPending(n *Namespace, claim *corev1.PersistentVolumeClaim, used bool) Finding {
	class, classes := ptr.Deref(claim.Spec.StorageClassName, ""), g.Cluster.StorageClasses
	f := found(Fault, claim.CreationTimestamp.Time, "it is Pending: no volume of StorageClass %s has been provisioned for it", class)
	warning, warned := n.warning(claim.UID, "ProvisioningFailed", "VolumeMismatch", "FailedBinding")
	switch {
	case class != "" && classes != nil && !slices.ContainsFunc(classes, func(c *storagev1.StorageClass) bool { return c.Name == class }):
		f.Problem = fmt.Sprintf("it is Pending, because its StorageClass %s does not exist (the cluster has: %s)", class,
			cmp.Or(some(collect(classes, (*storagev1.StorageClass).GetName), 4), "none"))
	case warned:
		f.Problem = "it is Pending: " + quote(warning.Message)
	case claim.Spec.VolumeName != "":
		f.Problem = "it is Pending: it cannot bind the volume " + claim.Spec.VolumeName
	case class == "":
		f.Problem = "it is Pending: it has no StorageClass, and no free volume matches it"
	// Most classes provision a volume only when a pod needs it.
	case !used:
		f.Weight, f.Problem = Hint, "it is Pending, and no pod uses it yet"
	}
	return f
}

func scaleTarget(scaler *autoscalingv2.HorizontalPodAutoscaler) Ref {
	return Ref{scaler.Spec.ScaleTargetRef.Kind, scaler.Namespace, scaler.Spec.ScaleTargetRef.Name}
}

func failingScalers(_ *Graph, n *Namespace) (findings []Finding) {
	for _, scaler := range n.Scalers {
		ref, target := RefTo("HorizontalPodAutoscaler", scaler), scaleTarget(scaler).From(n.Name)
		for _, state := range scaler.Status.Conditions {
			since := state.LastTransitionTime.Time
			switch {
			// An autoscaler stands aside while its target is scaled to zero.
			case state.Status == corev1.ConditionFalse && state.Type != autoscalingv2.ScalingLimited && state.Reason != "ScalingDisabled" && !strings.HasPrefix(state.Reason, "Backoff"):
				findings = append(findings, found(Failure, since, "it cannot scale %s: %s", target, Because(state.Reason, state.Message)).about(ref))
			case state.Status == corev1.ConditionTrue && state.Reason == "TooManyReplicas":
				findings = append(findings, found(Failure, since, "it holds %s at its maxReplicas of %d, though the load calls for more", target, scaler.Spec.MaxReplicas).about(ref))
			}
		}
		findings = append(findings, found(Hint, time.Time{}, "it sets the replicas of %s, between minReplicas %d and maxReplicas %d, and undoes any scaling by hand",
			target, ptr.Deref(scaler.Spec.MinReplicas, 1), scaler.Spec.MaxReplicas).about(ref))
	}
	return findings
}

func blockingBudgets(_ *Graph, n *Namespace) (findings []Finding) {
	for _, budget := range n.Budgets {
		if status := budget.Status; status.DisruptionsAllowed == 0 && status.ExpectedPods > 0 && status.DesiredHealthy >= status.ExpectedPods {
			findings = append(findings, found(Hint, budget.CreationTimestamp.Time, "it allows no eviction, so it blocks a drain: it needs %d of %s healthy",
				status.DesiredHealthy, plural(status.ExpectedPods, "pod")).about(RefTo("PodDisruptionBudget", budget)))
		}
	}
	return findings
}

func fullQuotas(_ *Graph, n *Namespace) (findings []Finding) {
	for _, quota := range n.Quotas {
		full := corev1.ResourceList{}
		for name, hard := range quota.Status.Hard {
			if used := quota.Status.Used[name]; !hard.IsZero() && used.Cmp(hard) >= 0 {
				full[name] = hard
			}
		}
		if len(full) > 0 {
			findings = append(findings, found(Hint, time.Time{}, "it is used up, at %s", Quantities(full)).about(RefTo("ResourceQuota", quota)))
		}
	}
	return findings
}

// stuckPods finds pods that stay after their grace period, which a pod's deletionTimestamp includes.
func stuckPods(g *Graph, n *Namespace) (findings []Finding) {
	for _, w := range n.Workloads {
		stuck := filter(w.Pods, func(pod *corev1.Pod) bool {
			return pod.DeletionTimestamp != nil && g.Now.Sub(pod.DeletionTimestamp.Time) > deletionSlack
		})
		if len(stuck) == 0 {
			continue
		}
		pod := stuck[0]
		f := found(Failure, pod.DeletionTimestamp.Time, "pod %s is stuck Terminating: the kubelet of node %s has not confirmed that it stopped", pod.Name, pod.Spec.NodeName)
		if len(pod.Finalizers) > 0 {
			f = found(Fault, f.Since, "pod %s stays Terminating, because its finalizer %s has not been removed", pod.Name, some(pod.Finalizers, 3)).fix(finalizerFix)
		} else if g.Now.Sub(f.Since) < time.Minute {
			continue // A busy node takes this long.
		}
		findings = append(findings, f.about(w.Ref))
	}
	return findings
}

const finalizerFix = "first save any data in it, as it is deleted once the finalizer goes; then restore the controller that owns the finalizer"

// Conditions have no common polarity, so only the types whose meaning is customary are judged.
var (
	badIfFalse = []string{"Ready", "Available", "Healthy", "Synced", "Established", "Accepted", "Programmed", "ResolvedRefs", "Succeeded", "NamesAccepted"}
	badIfTrue  = []string{"Stalled", "Degraded", "Failed", "Failure", "Error"}
)

func (g *Graph) judgeOthers(objects []Other) (findings []Finding) {
	for _, object := range objects {
		if deleted := object.Deleted; deleted != nil && (g.Now.Sub(deleted.Time) > deletionSlack && len(object.Finalizers) > 0 ||
			g.Now.Sub(deleted.Time) > namespaceSlack && object.Kind == "Namespace") {
			f := found(Fault, object.Deleted.Time, "it stays Terminating, because its finalizer %s has not been removed", some(object.Finalizers, 3)).fix(finalizerFix)
			if len(object.Finalizers) == 0 {
				f.Problem = "it is stuck Terminating"
				for _, state := range filter(object.Conditions, func(c metav1.Condition) bool { return c.Status == metav1.ConditionTrue }) {
					f.Problem += ": " + quote(state.Message)
				}
			}
			findings = append(findings, f.about(object.Ref))
			continue
		}
		// What is being deleted is not expected to be ready.
		for _, state := range filter(object.Conditions, func(metav1.Condition) bool { return object.Deleted == nil }) {
			if state.Status == metav1.ConditionFalse && slices.Contains(badIfFalse, state.Type) ||
				state.Status == metav1.ConditionTrue && slices.ContainsFunc(badIfTrue, func(end string) bool { return strings.HasSuffix(state.Type, end) }) {
				findings = append(findings, found(Failure, state.LastTransitionTime.Time, "its condition %s is %s: %s",
					quote(state.Type), state.Status, Because(quote(state.Reason), state.Message)).about(object.Ref))
			}
		}
	}
	return findings
}
