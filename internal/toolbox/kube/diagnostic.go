package kube

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/kubectl/pkg/describe"

	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/kube/diagnosis"
)

// RunDiagnostic gives the whole health picture of one target.
var RunDiagnostic = reading(func(c *client, ctx context.Context, args named) error {
	t, err := c.findTarget(ctx, args.Name)
	if err != nil {
		return err
	}
	s := c.newSurvey()
	subjects, err := s.readNamed(ctx, args.Name)
	if err != nil {
		return err
	}
	s.printStatus(subjects)
	defer s.printGaps()
	// The picture is worth having even if a part of it cannot be read.
	part := func(name string, err error) {
		if err != nil {
			c.printf("%s could not be read: %s", name, text.Line(err.Error(), maxMessage))
		}
	}
	part("Warning events", c.targetWarnings(ctx, t))
	if len(t.pods) > 0 {
		part("Logs", c.printLogs(ctx, t.pods, briefLogs))
	}
	c.section("Spec", specLines(t.template().Spec))
	if _, ok := among(rollingKinds, t.GetKind()); ok {
		lines, err := c.historyLines(t.Unstructured, 2, 4)
		part("Revisions", err)
		c.section("Revisions", lines)
	}
	for _, owner := range managers(t.Unstructured) {
		c.printf("Managed by %s.", owner)
	}
	return nil
})

func (c *client) targetWarnings(ctx context.Context, t *target) error {
	events, err := c.events(ctx, c.namespace, metav1.ListOptions{FieldSelector: "type=Warning"}, func(event *corev1.Event) bool {
		return t.family[event.InvolvedObject.UID]
	})
	c.section("Warning events", first(events, 6))
	return err
}

// specLines sums up what most often explains a failing pod.
func specLines(spec corev1.PodSpec) []string {
	var lines []string
	for _, container := range spec.InitContainers {
		lines = append(lines, "init container "+containerLine(container))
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
	facts.add("command", brief(strings.Join(slices.Concat(container.Command, container.Args), " "), 160))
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
			facts.add(name, brief(describe.DescribeProbe(probes[name]), 160))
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
	for _, volume := range spec.Volumes {
		switch {
		case volume.ConfigMap != nil:
			sources = append(sources, "ConfigMap "+volume.ConfigMap.Name)
		case volume.Secret != nil:
			sources = append(sources, "Secret "+volume.Secret.SecretName)
		case volume.PersistentVolumeClaim != nil:
			sources = append(sources, "claim "+volume.PersistentVolumeClaim.ClaimName)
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
