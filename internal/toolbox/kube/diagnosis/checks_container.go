package diagnosis

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const (
	// A container that runs again counts as crashing for this long. The kubelet forgets its back-off after the same time.
	crashMemory = 10 * time.Minute
	// A restart is worth a hint for this long.
	restartMemory = 24 * time.Hour
)

// container is one container of one pod.
type container struct {
	corev1.ContainerStatus
	pod  *corev1.Pod
	spec corev1.Container
	init bool
}

func (c container) String() string {
	if c.init {
		return "init container " + c.Name
	}
	return "container " + c.Name
}

func (c container) waitsFor(reasons ...string) bool {
	return c.State.Waiting != nil && slices.Contains(reasons, c.State.Waiting.Reason)
}

func (c container) since() time.Time { return c.pod.CreationTimestamp.Time }

// eachContainer gives the finding on each container of the least healthy pod that has any. It says how many pods
// share the trouble, if not all do.
func eachContainer(w *Workload, check func(container) []Finding) (first []Finding) {
	pods, affected := w.currentPods(), 0
	for _, pod := range pods {
		var findings []Finding
		for i, status := range Statuses(pod) {
			spec, _ := containerNamed(&pod.Spec, status.Name)
			findings = append(findings, check(container{status, pod, spec, i < len(pod.Status.InitContainerStatuses)})...)
		}
		if len(findings) == 0 {
			continue
		}
		affected++
		if first == nil {
			first = findings
			first[0].Evidence = append(first[0].Evidence, "Pod: "+pod.Name)
		}
	}
	if affected > 0 && len(pods) > 1 {
		first[0].Evidence[len(first[0].Evidence)-1] += fmt.Sprintf(" (this affects %d of %d pods)", affected, len(pods))
	}
	return first
}

// exit returns how a container last ended if that was not as it should, and the weight that this still has.
func (g *Graph) exit(c container, weight Weight) (*corev1.ContainerStateTerminated, Weight) {
	ended := lastExit(c.ContainerStatus)
	mustRun := c.pod.Spec.RestartPolicy == corev1.RestartPolicyAlways && (!c.init || c.spec.RestartPolicy != nil)
	switch {
	case ended == nil || ended.ExitCode == 0 && !mustRun:
		return nil, Hint
	// A sidecar is killed when its pod's work is done, and so is every container of a pod that is evicted.
	case c.pod.Status.Phase == corev1.PodSucceeded || c.pod.Status.Reason == "Evicted":
		return nil, Hint
	case c.State.Running == nil || g.Now.Sub(ended.FinishedAt.Time) < crashMemory:
		return ended, weight
	case g.Now.Sub(ended.FinishedAt.Time) < restartMemory:
		return ended, Hint
	}
	return nil, Hint
}

func (g *Graph) restarts(c container, ended *corev1.ContainerStateTerminated) string {
	if c.RestartCount == 0 {
		return ""
	}
	return fmt.Sprintf("Restarts: %d; it last ended %s ago", c.RestartCount, g.age(ended.FinishedAt.Time))
}

func imageNotPulled(g *Graph, w *Workload) []Finding {
	return eachContainer(w, func(c container) []Finding {
		if !c.waitsFor("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "RegistryUnavailable", "ImageInspectError") {
			return nil
		}
		f := found(Fault, c.since(), "the image %s of %s cannot be pulled (%s)", c.spec.Image, c, c.State.Waiting.Reason)
		why := c.State.Waiting.Message
		for _, warning := range g.Namespaces[w.Namespace].Warnings[c.pod.UID] {
			if warning.Reason == "FailedToRetrieveImagePullSecret" {
				f = f.with("Event: " + quote(warning.Message))
			} else if strings.HasPrefix(warning.Message, "Failed to pull image") {
				why = warning.Message
			}
		}
		further := "the access to its registry"
		if c.waitsFor("ErrImageNeverPull") {
			further = "its imagePullPolicy, which is Never"
		}
		return only(f.with("Kubelet: "+quote(why)).fix("check the image's name and tag, and %s", further))
	})
}

var notFound = regexp.MustCompile(`(?i)(configmap|secret)s? "[^"]+" not found|couldn't find key \S+ in \w+ \S+|references non-existent \w+ key: \S+`)

func missingConfig(g *Graph, w *Workload) []Finding {
	return eachContainer(w, func(c container) []Finding {
		message := ""
		if c.waitsFor("CreateContainerConfigError") {
			message = c.State.Waiting.Message
		} else if mount, ok := g.Namespaces[w.Namespace].warning(c.pod.UID, "FailedMount"); ok && isBeingCreated(c) && notFound.MatchString(mount.Message) {
			message = mount.Message
		}
		if message == "" {
			return nil
		}
		f := found(Fault, c.since(), "%s cannot start: %s", c, quote(message))
		if notFound.MatchString(message) {
			f = f.fix("create what is missing, or correct its name in the pod template")
		}
		return only(f)
	})
}

// isBeingCreated reports whether a pod is being set up, and this is the first of its containers.
func isBeingCreated(c container) bool {
	return c.waitsFor("ContainerCreating", "PodInitializing") && c.Name == Statuses(c.pod)[0].Name
}

func failedToStart(ended *corev1.ContainerStateTerminated) bool {
	return ended.Reason == "StartError" || ended.Reason == "ContainerCannotRun"
}

func cannotStart(g *Graph, w *Workload) []Finding {
	return eachContainer(w, func(c container) []Finding {
		var message string
		if ended, weight := g.exit(c, Fault); weight == Fault && failedToStart(ended) {
			message = ended.Message
		} else if c.waitsFor("CreateContainerError", "RunContainerError", "PostStartHookError", "PreCreateHookError", "PreStartHookError") {
			message = cmp.Or(c.State.Waiting.Message, c.State.Waiting.Reason)
		} else if hook, ok := g.Namespaces[w.Namespace].warning(c.pod.UID, "FailedPostStartHook"); ok && weight == Fault {
			message = hook.Message
		} else {
			return nil
		}
		// The runtime wraps the reason in several layers that say nothing.
		if _, reason, wrapped := strings.Cut(message, "unable to start container process: "); wrapped {
			message = reason
		}
		return only(found(Fault, c.since(), "%s cannot be started: %s", c, quote(message)))
	})
}

func outOfMemory(g *Graph, w *Workload) []Finding {
	return eachContainer(w, func(c container) []Finding {
		ended, weight := g.exit(c, Fault)
		if ended == nil || ended.Reason != "OOMKilled" {
			return nil
		}
		f := found(weight, c.since(), "%s ran out of memory (OOMKilled) with no memory limit, so its node was short of memory", c)
		if limit := c.spec.Resources.Limits.Memory(); !limit.IsZero() {
			f = found(weight, c.since(), "%s ran out of memory (OOMKilled) at its memory limit of %s", c, limit).
				fix("raise the memory limit, or have it use less")
		}
		return only(f.with(g.restarts(c, ended)).with(w.lastLines(c, 1)...))
	})
}

func crashing(g *Graph, w *Workload) []Finding {
	return eachContainer(w, func(c container) []Finding {
		ended, weight := g.exit(c, Failure)
		if ended == nil || ended.Reason == "OOMKilled" || failedToStart(ended) {
			return nil
		}
		f := found(weight, c.since(), "%s crashes with exit code %d", c, ended.ExitCode)
		switch {
		case weight == Hint:
			f = found(weight, time.Time{}, "%s runs now, but ended %s ago with exit code %d", c, g.age(ended.FinishedAt.Time), ended.ExitCode)
		case ended.ExitCode == 0:
			f.Problem = fmt.Sprintf("%s exits with code 0 and is restarted, because a %s expects it to keep running", c, w.Kind)
		}
		said := w.lastWords(c)
		if ended.Message != "" {
			said = append(said, quote(ended.Message))
		}
		if len(said) > 0 {
			f.Problem += ", and its log says: " + said[0]
			f = f.with(collect(said[1:], func(line string) string { return "Log: " + line })...)
		}
		return only(f.with(g.restarts(c, ended)))
	})
}

func failingProbe(g *Graph, w *Workload) []Finding {
	return eachContainer(w, func(c container) []Finding {
		for _, warning := range g.Namespaces[w.Namespace].Warnings[c.pod.UID] {
			kind := strings.ToLower(firstWord(warning.Message))
			probe := map[string]*corev1.Probe{"liveness": c.spec.LivenessProbe, "readiness": c.spec.ReadinessProbe, "startup": c.spec.StartupProbe}[kind]
			ended, weight := g.exit(c, Failure)
			// A container that the kubelet stops ends by SIGTERM or SIGKILL, or cleanly.
			killed := weight == Failure && kind != "readiness" && slices.Contains([]int32{0, 137, 143}, ended.ExitCode) && ended.Reason != "OOMKilled"
			unready := kind != "liveness" && weight == Hint && c.State.Running != nil && !c.Ready
			if warning.Reason == "Unhealthy" && probe != nil && (killed || unready) {
				return only(probeFinding(w, c, kind, probe, warning, killed))
			}
		}
		return nil
	})
}

var probeAddress = regexp.MustCompile(`^\w+ probe (failed|errored)[^:]*: (Get "[^"]+": )?(dial tcp \S+: (connect: )?)?`)

func probeFinding(w *Workload, c container, kind string, probe *corev1.Probe, warning Warning, killed bool) Finding {
	target, port := "", intstr.IntOrString{}
	switch {
	case probe.HTTPGet != nil:
		port = probe.HTTPGet.Port
		target = fmt.Sprintf("GET %s on port %s", cmp.Or(probe.HTTPGet.Path, "/"), port.String())
	case probe.TCPSocket != nil:
		port = probe.TCPSocket.Port
		target = "TCP port " + port.String()
	case probe.GRPC != nil:
		port = intstr.FromInt32(probe.GRPC.Port)
		target = "gRPC port " + port.String()
	case probe.Exec != nil:
		target = "command " + strings.Join(probe.Exec.Command, " ")
	}
	effect := "so it gets no traffic"
	if killed {
		effect = fmt.Sprintf("so the kubelet kills and restarts it after about %ds", probe.InitialDelaySeconds+probe.PeriodSeconds*probe.FailureThreshold)
	}
	f := found(Failure, warning.First, "%s fails its %s probe (%s), %s: %s", c, kind, quote(target), effect,
		cmp.Or(quote(probeAddress.ReplaceAllString(warning.Message, "")), "no reason is given"))
	// Errors in the log say more than the probe that notices them.
	if !killed && len(w.errors()) > 0 {
		f.Weight = Symptom
	}
	ports := append(collect(c.spec.Ports, func(p corev1.ContainerPort) string { return fmt.Sprint(p.ContainerPort) }), w.listeningPorts(c.Name)...)
	if port.IntVal != 0 && len(ports) > 0 && !slices.Contains(ports, port.String()) && strings.Contains(warning.Message, "refused") {
		f.Weight, f.Problem = Fault, f.Problem+"; the container's port is "+ports[0]
		f = f.fix("point the probe at port %s", ports[0])
	}
	return f.with(w.lastLines(c, 2)...)
}

func closedGate(_ *Graph, w *Workload) []Finding {
	for _, pod := range w.currentPods() {
		for _, gate := range pod.Spec.ReadinessGates {
			state := podCondition(pod, gate.ConditionType)
			if state.Status != corev1.ConditionTrue && podCondition(pod, corev1.ContainersReady).Status == corev1.ConditionTrue {
				return only(found(Fault, pod.CreationTimestamp.Time, "its containers are ready, but its pod is not, because no controller has set its readiness gate %s to True",
					gate.ConditionType).with(Because(state.Reason, state.Message), "Pod: "+pod.Name))
			}
		}
	}
	return nil
}

func stuckInInit(_ *Graph, w *Workload) []Finding {
	return eachContainer(w, func(c container) []Finding {
		if !c.init || c.State.Running == nil || c.spec.RestartPolicy != nil || c.RestartCount > 0 {
			return nil
		}
		f := found(Symptom, c.State.Running.StartedAt.Time, "%s has not finished, so the other containers do not start", c)
		if said := w.lastWords(c); len(said) > 0 {
			f.Weight, f.Problem = Failure, f.Problem+"; its log says: "+said[0]
		}
		return only(f)
	})
}

// podWarnings passes on what the kubelet says of a pod that it cannot set up, where no other check knows more.
func podWarnings(g *Graph, w *Workload) []Finding {
	return eachContainer(w, func(c container) (findings []Finding) {
		for _, warning := range g.Namespaces[w.Namespace].Warnings[c.pod.UID] {
			if isBeingCreated(c) && warning.Reason != "FailedScheduling" && !notFound.MatchString(warning.Message) {
				findings = append(findings, found(Failure, warning.First, "its pod cannot be set up: %s", Because(warning.Reason, warning.Message)))
			}
		}
		return findings
	})
}

func sidecarKeepsJobAlive(_ *Graph, w *Workload) []Finding {
	for _, pod := range w.currentPods() {
		statuses := pod.Status.ContainerStatuses
		done := filter(statuses, func(s corev1.ContainerStatus) bool { return s.State.Terminated != nil })
		running := filter(statuses, func(s corev1.ContainerStatus) bool { return s.State.Running != nil })
		if w.keepsPods() || pod.Spec.RestartPolicy == corev1.RestartPolicyAlways || len(done) == 0 || len(running) == 0 {
			continue
		}
		ended := done[0].State.Terminated
		return only(found(Fault, ended.FinishedAt.Time, "container %s ended with exit code %d, but the sidecar container %s keeps running, so the Job does not complete",
			done[0].Name, ended.ExitCode, running[0].Name).with("Pod: "+pod.Name).
			fix("if %s only serves the other container, make it an init container with restartPolicy: Always", running[0].Name))
	}
	return nil
}
