package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kubectl/pkg/util/podutils"
)

// SlimPod copies what the checks need of every pod. The rest is read again for a workload's Detail.
func SlimPod(pod *corev1.Pod) *corev1.Pod {
	container := func(c corev1.Container) corev1.Container {
		return corev1.Container{
			Name: c.Name, Image: c.Image, Ports: c.Ports, Resources: c.Resources, RestartPolicy: c.RestartPolicy,
			LivenessProbe: c.LivenessProbe, ReadinessProbe: c.ReadinessProbe, StartupProbe: c.StartupProbe,
		}
	}
	status := func(s corev1.ContainerStatus) corev1.ContainerStatus {
		return corev1.ContainerStatus{Name: s.Name, State: s.State, LastTerminationState: s.LastTerminationState, Ready: s.Ready, RestartCount: s.RestartCount}
	}
	spec := &pod.Spec
	slim := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: pod.Name, Namespace: pod.Namespace, UID: pod.UID, Labels: pod.Labels, OwnerReferences: pod.OwnerReferences,
			CreationTimestamp: pod.CreationTimestamp, DeletionTimestamp: pod.DeletionTimestamp, Finalizers: pod.Finalizers,
		},
		Spec: corev1.PodSpec{
			Containers: collect(spec.Containers, container), InitContainers: collect(spec.InitContainers, container),
			Volumes:  filter(spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil || v.Ephemeral != nil }),
			NodeName: spec.NodeName, HostNetwork: spec.HostNetwork, RestartPolicy: spec.RestartPolicy, ReadinessGates: spec.ReadinessGates,
		},
		Status: corev1.PodStatus{
			Phase: pod.Status.Phase, Reason: pod.Status.Reason, Message: pod.Status.Message, PodIP: pod.Status.PodIP, Conditions: pod.Status.Conditions,
			ContainerStatuses: collect(pod.Status.ContainerStatuses, status), InitContainerStatuses: collect(pod.Status.InitContainerStatuses, status),
		},
	}
	if spec.Affinity != nil && spec.Affinity.PodAntiAffinity != nil {
		slim.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: spec.Affinity.PodAntiAffinity}
	}
	if spec.NodeName == "" {
		slim.Spec.NodeSelector, slim.Spec.Affinity, slim.Spec.TopologySpreadConstraints = spec.NodeSelector, spec.Affinity, spec.TopologySpreadConstraints
		slim.Spec.SchedulerName, slim.Spec.SchedulingGates = spec.SchedulerName, spec.SchedulingGates
	}
	return slim
}

// Statuses returns those of a pod's init containers, and then of its other containers.
func Statuses(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

func containers(spec *corev1.PodSpec) []corev1.Container {
	return slices.Concat(spec.InitContainers, spec.Containers)
}

func containerNamed(spec *corev1.PodSpec, name string) (corev1.Container, bool) {
	all := containers(spec)
	if at := slices.IndexFunc(all, func(c corev1.Container) bool { return c.Name == name }); at >= 0 {
		return all[at], true
	}
	return corev1.Container{}, false
}

func podCondition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	if at := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind }); at >= 0 {
		return pod.Status.Conditions[at]
	}
	return corev1.PodCondition{}
}

func hasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func isHealthy(pod *corev1.Pod) bool {
	return podutils.IsPodReady(pod) || pod.Status.Phase == corev1.PodSucceeded
}

func hasRestarted(pod *corev1.Pod) bool {
	return slices.ContainsFunc(Statuses(pod), func(s corev1.ContainerStatus) bool { return s.RestartCount > 0 })
}

// NeedsALook reports whether a pod is not ready, is leaving, or has restarted.
func NeedsALook(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp != nil || !isHealthy(pod) || hasRestarted(pod)
}

// SortPods puts first the pods that say most about a fault: those that fail now, then those that have restarted.
// Pods that are leaving or were evicted come last, since they have nothing more to say.
func SortPods(pods []*corev1.Pod) {
	urgency := func(pod *corev1.Pod) int {
		switch {
		case pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != "":
			return 0
		case !isHealthy(pod):
			return 3
		case hasRestarted(pod):
			return 2
		}
		return 1
	}
	slices.SortFunc(pods, func(a, b *corev1.Pod) int {
		return cmp.Or(urgency(b)-urgency(a), b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
}

// PodState says how a pod is, in words that are the same for pods with the same trouble.
func PodState(pod *corev1.Pod) string {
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
		facts = append(facts, Because(pod.Status.Reason, pod.Status.Message))
	}
	if scheduled := podCondition(pod, corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse {
		facts = append(facts, Because(scheduled.Reason, scheduled.Message))
	}
	for _, status := range Statuses(pod) {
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
		facts = append(facts, Because(waiting.Reason, waiting.Message))
	}
	if ended := lastExit(status); ended != nil && (ended.ExitCode != 0 || status.RestartCount > 0) {
		facts = append(facts, fmt.Sprintf("last exited with %d (%s)", ended.ExitCode, Because(ended.Reason, ended.Message)))
	}
	return strings.Join(facts, ", ")
}

func lastExit(status corev1.ContainerStatus) *corev1.ContainerStateTerminated {
	return cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
}

// PodLines gives one line to each group of pods that have the same owner and the same state.
func (g *Graph) PodLines(pods []*corev1.Pod, home string) []string {
	var keys []string
	groups := map[string][]*corev1.Pod{}
	for _, pod := range pods {
		key := pod.Namespace + string(controllerOf(pod)) + PodState(pod)
		if groups[key] == nil {
			keys = append(keys, key)
		}
		groups[key] = append(groups[key], pod)
	}
	return collect(keys, func(key string) string {
		pod := groups[key][0]
		line := strings.TrimPrefix(RefTo("Pod", pod).From(home), "Pod ")
		if others := len(groups[key]) - 1; others > 0 {
			line += fmt.Sprintf(" and %d more", others)
		}
		facts := []string{line + ": " + PodState(pod)}
		for _, status := range Statuses(pod) {
			if ended := status.LastTerminationState.Terminated; ended != nil && status.RestartCount > 0 {
				facts = append(facts, fmt.Sprintf("%s restarted %s, last %s ago", status.Name, plural(status.RestartCount, "time"), g.age(ended.FinishedAt.Time)))
			}
		}
		return strings.Join(facts, "; ") + "; age " + g.age(pod.CreationTimestamp.Time)
	})
}
