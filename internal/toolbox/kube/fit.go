package kube

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	resourcehelper "k8s.io/component-helpers/resource"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// fit is how far a pod gets towards running on a node.
type fit int

const (
	wrongLabels fit = iota
	tainted
	tooSmall
	fits
)

var misfits = map[fit]string{
	wrongLabels: "no node matches the pods' selector or affinity",
	tainted:     "every matching node is cordoned or has a taint that the pods do not tolerate",
	tooSmall:    "no matching node is large enough for the pods' requests",
}

// isChoosy reports whether pods ask for particular nodes, or for anything that the pods before them did not.
func isChoosy(old, spec corev1.PodSpec) bool {
	return len(spec.NodeSelector) > 0 || spec.NodeName != "" || spec.Affinity != nil && spec.Affinity.NodeAffinity != nil ||
		!reflect.DeepEqual(old.Tolerations, spec.Tolerations) ||
		!maps.EqualFunc(requestsOf(withDefaults(old, nil)), requestsOf(withDefaults(spec, nil)), resource.Quantity.Equal)
}

func requestsOf(spec corev1.PodSpec) corev1.ResourceList {
	return resourcehelper.PodRequests(&corev1.Pod{Spec: spec}, resourcehelper.PodResourcesOptions{})
}

// fitOf compares a pod with the whole of a node. How much of the node is free moves by itself.
func fitOf(spec corev1.PodSpec, node *corev1.Node, onEveryNode bool) fit {
	if matches, _ := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: spec}).Match(node); !matches || spec.NodeName != "" && spec.NodeName != node.Name {
		return wrongLabels
	}
	repels := func(taint *corev1.Taint) bool {
		// A DaemonSet's pods are given tolerations for the taints that Kubernetes itself sets.
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !(onEveryNode && strings.HasPrefix(taint.Key, "node.kubernetes.io/"))
	}
	if _, found := scheduling.FindMatchingUntoleratedTaint(logr.Discard(), node.Spec.Taints, spec.Tolerations, repels, true); found && spec.NodeName == "" {
		return tainted
	}
	for name, request := range requestsOf(withDefaults(spec, nil)) {
		if request.Cmp(node.Status.Allocatable[name]) > 0 {
			return tooSmall
		}
	}
	return fits
}

// withDefaults fills in requests and limits as the API server does when it makes a pod.
func withDefaults(spec corev1.PodSpec, ranges []corev1.LimitRange) corev1.PodSpec {
	fill := func(own, defaults corev1.ResourceList) corev1.ResourceList {
		filled := corev1.ResourceList{}
		maps.Copy(filled, defaults)
		maps.Copy(filled, own)
		return filled
	}
	spec = *spec.DeepCopy()
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			r := &containers[i].Resources
			r.Requests = fill(r.Requests, r.Limits)
			for _, limitRange := range ranges {
				for _, item := range limitRange.Spec.Limits {
					if item.Type == corev1.LimitTypeContainer {
						r.Requests, r.Limits = fill(r.Requests, item.DefaultRequest), fill(r.Limits, item.Default)
					}
				}
			}
		}
	}
	return spec
}

// mustSurge reports whether a rollout has to start a new pod before it may stop an old one.
func mustSurge(workload *unstructured.Unstructured) bool {
	for _, strategy := range []string{"strategy", "updateStrategy"} {
		if unavailable := field[*intstr.IntOrString](workload, "spec", strategy, "rollingUpdate", "maxUnavailable"); unavailable != nil {
			count, err := intstr.GetScaledValueFromIntOrPercent(unavailable, int(podsWanted(workload)), workload.GetKind() != "Deployment")
			return err == nil && count == 0
		}
	}
	return false
}

// demand is what a workload will ask of a quota.
type demand struct {
	pod   corev1.PodSpec
	count int64
	// own are the workload's pods, which will be replaced. passing are those of steps, which will soon be gone.
	own, passing []corev1.Pod
	surges       bool
}

// exceeds says why a quota would refuse the pods, or nothing if it would not.
func (d demand) exceeds(quota corev1.ResourceQuota) string {
	if !isInScope(quota, d.pod) {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(quota.Spec.Hard)) {
		if container := leavesUnset(d.pod, name); container != "" {
			return fmt.Sprintf("requires %s, which container %s does not set, so new pods would be refused", name, container)
		}
		usedBy := func(pods []corev1.Pod) (sum float64) {
			for _, pod := range pods {
				if pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed && isInScope(quota, pod.Spec) {
					sum += charge(pod.Spec, name)
				}
			}
			return sum
		}
		hard, used, each := quota.Spec.Hard[name], quota.Status.Used[name], charge(d.pod, name)
		own := usedBy(d.own)
		room := float64(hard.MilliValue()) - max(float64(used.MilliValue())-own-usedBy(d.passing), 0)
		switch {
		case each == 0:
		case each*float64(d.count) > room:
			return fmt.Sprintf("allows %s=%s, which leaves no room for %d such pods", name, &hard, d.count)
		case d.surges && d.count > 0 && own+each > room:
			return fmt.Sprintf("allows %s=%s, which leaves no room for the extra pod that the rollout needs", name, &hard)
		}
	}
	return ""
}

// charge is what one pod counts for in a line of a quota, in thousandths.
func charge(spec corev1.PodSpec, name corev1.ResourceName) float64 {
	if name == corev1.ResourcePods || name == "count/pods" {
		return 1000
	}
	amount := requestsOf(spec)[corev1.ResourceName(strings.TrimPrefix(string(name), "requests."))]
	if limited, ok := strings.CutPrefix(string(name), "limits."); ok {
		amount = resourcehelper.PodLimits(&corev1.Pod{Spec: spec}, resourcehelper.PodResourcesOptions{})[corev1.ResourceName(limited)]
	}
	return float64(amount.MilliValue())
}

// leavesUnset names a container that lacks a request or limit of CPU or memory that a quota counts.
func leavesUnset(spec corev1.PodSpec, name corev1.ResourceName) string {
	bare := name[strings.IndexByte(string(name), '.')+1:]
	if bare != corev1.ResourceCPU && bare != corev1.ResourceMemory || spec.Resources != nil {
		return ""
	}
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		list := container.Resources.Requests
		if strings.HasPrefix(string(name), "limits.") {
			list = container.Resources.Limits
		}
		if _, set := list[bare]; !set {
			return container.Name
		}
	}
	return ""
}

func isInScope(quota corev1.ResourceQuota, spec corev1.PodSpec) bool {
	var scopes []corev1.ScopedResourceSelectorRequirement
	if quota.Spec.ScopeSelector != nil {
		scopes = slices.Clone(quota.Spec.ScopeSelector.MatchExpressions)
	}
	for _, scope := range quota.Spec.Scopes {
		scopes = append(scopes, corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists})
	}
	bestEffort := charge(spec, corev1.ResourceCPU)+charge(spec, corev1.ResourceMemory) == 0
	return !slices.ContainsFunc(scopes, func(scope corev1.ScopedResourceSelectorRequirement) bool {
		class := slices.Contains(scope.Values, spec.PriorityClassName) || len(scope.Values) == 0 && spec.PriorityClassName != ""
		return !map[corev1.ResourceQuotaScope]bool{
			corev1.ResourceQuotaScopeTerminating:    spec.ActiveDeadlineSeconds != nil,
			corev1.ResourceQuotaScopeNotTerminating: spec.ActiveDeadlineSeconds == nil,
			corev1.ResourceQuotaScopeBestEffort:     bestEffort,
			corev1.ResourceQuotaScopeNotBestEffort:  !bestEffort,
			corev1.ResourceQuotaScopePriorityClass:  class == (scope.Operator == corev1.ScopeSelectorOpIn || scope.Operator == corev1.ScopeSelectorOpExists),
		}[scope.ScopeName]
	})
}
