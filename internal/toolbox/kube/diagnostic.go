package kube

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/kubectl/pkg/describe"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/kube/diagnosis"
)

// RunDiagnostic gives the whole health picture of one target.
var RunDiagnostic = reading(func(c *client, ctx context.Context, args named) error {
	s := c.newSurvey()
	subjects, err := s.readNamed(ctx, args.Name)
	if err != nil {
		return err
	}
	s.printStatus(subjects)
	focus := s.Focus(subjects, path.Base(strings.TrimSpace(args.Name)))
	if workloads := slices.DeleteFunc(slices.Clone(subjects), func(ref diagnosis.Ref) bool { return s.Workload(ref) == nil }); len(workloads) > 1 {
		c.printf("(What follows is of %s. For another, give KIND/NAME.)", focus.From(c.namespace))
	}
	// The picture is worth having even if a part of it cannot be read.
	for _, part := range []struct {
		name  string
		print func(context.Context, diagnosis.Focus) error
	}{{"Warning events", c.printWarnings}, {"Logs", c.printBriefLogs}, {"The spec and revisions", c.printSpec}} {
		if err := part.print(ctx, focus); err != nil {
			c.printf("%s could not be read: %s", part.name, mask.Line(err.Error(), maxMessage))
		}
	}
	s.printGaps()
	return nil
})

func (c *client) printWarnings(ctx context.Context, focus diagnosis.Focus) error {
	groups := eventGroups{}
	err := c.eachEvent(ctx, focus.Namespace, metav1.ListOptions{FieldSelector: "type=Warning"}, func(event *corev1.Event) {
		if focus.Family[event.InvolvedObject.UID] || focus.Family == nil && objectOf(event) == focus.Ref {
			groups.add(event, focus.Ref)
		}
	})
	c.section("Warning events", first(groups.lines(time.Now(), false), 6))
	return err
}

func (c *client) printBriefLogs(ctx context.Context, focus diagnosis.Focus) error {
	list := make([]corev1.Pod, len(focus.Pods))
	for i, pod := range focus.Pods {
		list[i] = *pod
	}
	return c.printLogs(ctx, list, briefLogs)
}

// printSpec shows what an object's pods are made from. A Service has the spec of its first pod.
func (c *client) printSpec(ctx context.Context, focus diagnosis.Focus) error {
	k, known := among(targetKinds, focus.Kind)
	if !known {
		return nil
	}
	object, err := c.resource(k).Get(ctx, focus.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	maker := object
	if focus.Kind == "Service" && len(focus.Pods) > 0 {
		if maker, err = c.resource(pods).Get(ctx, focus.Pods[0].Name, metav1.GetOptions{}); err != nil {
			return err
		}
	}
	c.section("Spec", specLines(podTemplateOf(maker).Spec))
	if _, rolls := among(rollingKinds, focus.Kind); rolls {
		var lines []string
		lines, err = c.historyLines(object, 2, 4)
		c.section("Revisions", lines)
	}
	for _, owner := range managers(object) {
		c.printf("Managed by %s.", owner)
	}
	return err
}

// specLines sums up what most often explains a failing pod.
func specLines(spec corev1.PodSpec) []string {
	var lines []string
	for _, container := range spec.InitContainers {
		role := "init container "
		if container.RestartPolicy != nil {
			role = "sidecar "
		}
		lines = append(lines, role+containerLine(container))
	}
	for _, container := range spec.Containers {
		lines = append(lines, "container "+containerLine(container))
	}
	var facts facts
	facts.add("serviceAccount", spec.ServiceAccountName)
	facts.add("nodeSelector", labels.Set(spec.NodeSelector).String())
	facts.add("volumes", volumeSources(spec)...)
	if spec.Affinity != nil {
		facts.add("affinity", text.Clip(text.JSON(spec.Affinity), maxMessage))
	}
	if len(facts) > 0 {
		return append(first(lines, 6), facts.String())
	}
	return first(lines, 6)
}

func containerLine(container corev1.Container) string {
	var facts facts
	facts.add("image", container.Image)
	facts.add("command", mask.Line(strings.Join(slices.Concat(container.Command, container.Args), " "), 160))
	facts.add("requests", diagnosis.Quantities(container.Resources.Requests))
	facts.add("limits", diagnosis.Quantities(container.Resources.Limits))
	var ports, env []string
	for _, port := range container.Ports {
		ports = append(ports, fmt.Sprint(port.ContainerPort))
	}
	facts.add("ports", ports...)
	probes := map[string]*corev1.Probe{"liveness": container.LivenessProbe, "readiness": container.ReadinessProbe, "startup": container.StartupProbe}
	for _, name := range slices.Sorted(maps.Keys(probes)) {
		if probes[name] != nil {
			facts.add(name, mask.Line(describe.DescribeProbe(probes[name]), 160))
		}
	}
	for _, source := range container.EnvFrom {
		if source.ConfigMapRef != nil {
			env = append(env, "all of ConfigMap "+source.ConfigMapRef.Name)
		} else if source.SecretRef != nil {
			env = append(env, "all of Secret "+source.SecretRef.Name)
		}
	}
	for _, variable := range container.Env {
		env = append(env, variable.Name+"="+envValue(variable))
	}
	facts.add("env", first(env, 12)...)
	return container.Name + ": " + facts.String()
}

func envValue(variable corev1.EnvVar) string {
	switch from := variable.ValueFrom; {
	case from == nil:
		return text.Line(hideSensitive(variable.Name, variable.Value), 80)
	case from.ConfigMapKeyRef != nil:
		return fmt.Sprintf("<ConfigMap %s key %s>", from.ConfigMapKeyRef.Name, from.ConfigMapKeyRef.Key)
	case from.SecretKeyRef != nil:
		return fmt.Sprintf("<Secret %s key %s>", from.SecretKeyRef.Name, from.SecretKeyRef.Key)
	}
	return "<from the pod>"
}

func volumeSources(spec corev1.PodSpec) []string {
	var sources []string
	for _, need := range diagnosis.NeedsOf(&spec) {
		if source := need.Kind + " " + need.Name; need.Mounted && need.Name != diagnosis.RootCA && !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	return sources
}

// facts is a line of named values that leaves out the empty ones.
type facts []string

func (f *facts) add(name string, values ...string) {
	if joined := strings.Join(values, ", "); joined != "" {
		*f = append(*f, name+" "+joined)
	}
}

func (f *facts) String() string { return strings.Join(*f, "; ") }
