package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/kubectl/pkg/util/podutils"

	"reins.dev/reins/internal/toolbox/tool"
)

const maxMessage = 300

func age(t time.Time) string { return duration.HumanDuration(time.Since(t)) }

func cause(reason, message string) string {
	if message == "" {
		return reason
	}
	return reason + ": " + brief(message, maxMessage)
}

func containerStatuses(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

func healthy(pod *corev1.Pod) bool {
	return podutils.IsPodReady(pod) || pod.Status.Phase == corev1.PodSucceeded
}

func urgency(pod *corev1.Pod) int {
	switch {
	case pod.DeletionTimestamp != nil:
		return 0
	case !healthy(pod):
		return 3
	case slices.ContainsFunc(containerStatuses(pod), func(s corev1.ContainerStatus) bool { return s.RestartCount > 0 }):
		return 2
	}
	return 1
}

// podState says how a pod is, in words that are the same for pods with the same trouble.
func podState(pod *corev1.Pod) string {
	facts := []string{string(pod.Status.Phase)}
	switch {
	case pod.DeletionTimestamp != nil:
		facts = []string{"Terminating"}
	case podutils.IsPodReady(pod):
		facts = []string{"Ready"}
	case pod.Status.Phase == corev1.PodRunning:
		facts = []string{"NOT READY"}
	}
	if pod.Status.Reason != "" {
		facts = append(facts, cause(pod.Status.Reason, pod.Status.Message))
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			facts = append(facts, cause(condition.Reason, condition.Message))
		}
	}
	for _, status := range containerStatuses(pod) {
		if state := containerState(status); state != "" {
			facts = append(facts, "container "+status.Name+" "+state)
		}
	}
	return strings.Join(facts, "; ")
}

func containerState(status corev1.ContainerStatus) string {
	var facts []string
	switch waiting := status.State.Waiting; {
	case waiting == nil && status.State.Running != nil && !status.Ready:
		facts = append(facts, "runs but is not ready")
	case waiting == nil || waiting.Reason == "PodInitializing":
	case waiting.Reason == "CrashLoopBackOff":
		facts = append(facts, waiting.Reason) // Its message only names the pod again.
	default:
		facts = append(facts, cause(waiting.Reason, waiting.Message))
	}
	if ended := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated); ended != nil && (ended.ExitCode != 0 || status.RestartCount > 0) {
		facts = append(facts, fmt.Sprintf("last exited with %d (%s)", ended.ExitCode, cause(ended.Reason, ended.Message)))
	}
	return strings.Join(facts, ", ")
}

// podLines gives one line to each group of pods in the same state.
func podLines(list []corev1.Pod, most int) []string {
	var states []string
	groups := map[string][]*corev1.Pod{}
	for i := range list {
		state := podState(&list[i])
		if owner := metav1.GetControllerOf(&list[i]); owner != nil {
			state += "\x00" + owner.Name
		}
		if groups[state] == nil {
			states = append(states, state)
		}
		groups[state] = append(groups[state], &list[i])
	}
	var lines []string
	for _, key := range states {
		pod := groups[key][0]
		line := pod.Name
		if others := len(groups[key]) - 1; others > 0 {
			line += fmt.Sprintf(" and %d more", others)
		}
		facts := []string{line + ": " + podState(pod)}
		for _, status := range containerStatuses(pod) {
			if ended := status.LastTerminationState.Terminated; ended != nil && status.RestartCount > 0 {
				facts = append(facts, fmt.Sprintf("%s restarted %d times, last %s ago", status.Name, status.RestartCount, age(ended.FinishedAt.Time)))
			}
		}
		lines = append(lines, strings.Join(facts, "; ")+"; age "+age(pod.CreationTimestamp.Time))
	}
	return first(lines, most)
}

func first(lines []string, most int) []string {
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most:most], fmt.Sprintf("(%d more not shown)", len(lines)-most))
}

// replicas counts the pods of a workload that keeps a number of them running.
func replicas(object *unstructured.Unstructured) (ready, updated, wanted int64) {
	status := func(name string) int64 { return field[int64](object, "status", name) }
	wanted = field[int64](object, "spec", "replicas")
	switch object.GetKind() {
	case "DaemonSet":
		return status("numberReady"), status("updatedNumberScheduled"), status("desiredNumberScheduled")
	case "ReplicaSet":
		return status("readyReplicas"), status("replicas"), wanted
	}
	return status("readyReplicas"), status("updatedReplicas"), wanted
}

// isReady reports whether a workload has all the ready pods that it wants, of whichever revision.
func isReady(object *unstructured.Unstructured) bool {
	ready, _, wanted := replicas(object)
	return ready >= wanted && field[int64](object, "status", "observedGeneration") >= object.GetGeneration()
}

// workloadState says in one line how a workload is, and whether that is as it should be.
func workloadState(object *unstructured.Unstructured) (line string, fine bool) {
	count := func(path ...string) int64 { return field[int64](object, path...) }
	var facts []string
	fine = true
	switch object.GetKind() {
	case "Deployment", "StatefulSet", "ReplicaSet", "DaemonSet":
		ready, updated, wanted := replicas(object)
		fine, facts = ready >= wanted && updated >= wanted, []string{fmt.Sprintf("%d/%d ready", ready, wanted)}
		if updated < wanted {
			facts = append(facts, fmt.Sprintf("only %d up to date", updated))
		}
		if wanted == 0 {
			facts = append(facts, "scaled to zero")
		}
		if old := count("status", "replicas") - updated; old > 0 {
			fine, facts = false, append(facts, fmt.Sprintf("rollout unfinished with %d old pods", old))
		}
	case "Job":
		facts = append(facts, fmt.Sprintf("%d active, %d succeeded, %d failed",
			count("status", "active"), count("status", "succeeded"), count("status", "failed")))
	case "CronJob":
		facts = append(facts, fmt.Sprintf("schedule %q, last run %s, last success %s", field[string](object, "spec", "schedule"),
			cmp.Or(field[string](object, "status", "lastScheduleTime"), "never"), cmp.Or(field[string](object, "status", "lastSuccessfulTime"), "never")))
	default:
		return title(object), true
	}
	for _, flag := range []string{"paused", "suspend"} {
		if field[bool](object, "spec", flag) {
			facts = append(facts, flag+"=true")
		}
	}
	for _, condition := range field[[]metav1.Condition](object, "status", "conditions") {
		if bad, ok := badConditions[condition.Type]; ok && condition.Status == bad {
			fine, facts = false, append(facts, cause(condition.Reason, condition.Message))
		}
	}
	if !fine {
		facts[0] = "UNHEALTHY, " + facts[0]
	}
	return title(object) + ": " + strings.Join(facts, "; "), fine
}

var badConditions = map[string]metav1.ConditionStatus{"Progressing": "False", "ReplicaFailure": "True", "Failed": "True"}

func selects(service *corev1.Service, podLabels map[string]string) bool {
	return len(service.Spec.Selector) > 0 && labels.SelectorFromValidatedSet(service.Spec.Selector).Matches(labels.Set(podLabels))
}

// serviceState says where a Service sends traffic, given all pods of the namespace.
func serviceState(service *corev1.Service, all []corev1.Pod) (line string, fine bool) {
	var ports []string
	for _, port := range service.Spec.Ports {
		ports = append(ports, fmt.Sprintf("%d->%s", port.Port, port.TargetPort.String()))
	}
	line = fmt.Sprintf("Service %s (ports %s): ", service.Name, strings.Join(ports, ", "))
	if len(service.Spec.Selector) == 0 {
		return line + strings.TrimSpace("no selector "+service.Spec.ExternalName), true
	}
	var selected []*corev1.Pod
	ready, nearby := 0, map[string]bool{}
	for i := range all {
		pod := &all[i]
		if selects(service, pod.Labels) {
			selected = append(selected, pod)
			if podutils.IsPodReady(pod) {
				ready++
			}
			continue
		}
		theirs := labels.Set{}
		for key := range service.Spec.Selector {
			if value, ok := pod.Labels[key]; ok {
				theirs[key] = value
			}
		}
		nearby[theirs.String()] = true
	}
	selector := labels.FormatLabels(service.Spec.Selector)
	if len(selected) == 0 {
		line += "NO ENDPOINTS, its selector " + selector + " matches no pod"
		if delete(nearby, ""); len(nearby) > 0 {
			line += "; pods have " + tool.Nearest(selector, slices.Collect(maps.Keys(nearby)), 4)
		}
		return line, false
	}
	line += fmt.Sprintf("selector %s, %d/%d pods ready", selector, ready, len(selected))
	mismatch := portMismatch(service, selected[0])
	return line + mismatch, ready > 0 && mismatch == ""
}

func portMismatch(service *corev1.Service, pod *corev1.Pod) string {
	var declared []string
	for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		for _, port := range container.Ports {
			declared = append(declared, strings.Fields(fmt.Sprint(port.ContainerPort, " ", port.Name))...)
		}
	}
	for _, port := range service.Spec.Ports {
		// A port number works without being declared, so it is suspect only beside others that are.
		if !slices.Contains(declared, port.TargetPort.String()) && (len(declared) > 0 || port.TargetPort.Type == intstr.String) {
			return fmt.Sprintf("; targetPort %s is not among the ports that the pods declare %v", port.TargetPort.String(), declared)
		}
	}
	return ""
}
