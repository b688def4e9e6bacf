package kube

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/kubectl/pkg/describe"
	"sigs.k8s.io/yaml"
)

type objectArgs struct {
	scope
	Kind string `json:"kind"`
	Name string `json:"name"`
}

func (c *client) object(ctx context.Context, args objectArgs) (kind, *unstructured.Unstructured, error) {
	k, err := c.kindNamed(args.Kind)
	if err != nil {
		return k, nil, err
	}
	object, err := c.get(ctx, k, args.Name)
	return k, object, err
}

// GetResource prints one object as YAML.
var GetResource = reading((*client).getResource)

func (c *client) getResource(ctx context.Context, args objectArgs) error {
	_, object, err := c.object(ctx, args)
	if err == nil {
		fmt.Fprint(c.Out, toYAML(presentable(object).Object))
	}
	return err
}

// DescribeResource prints what kubectl describe does, more tightly.
var DescribeResource = reading(func(c *client, ctx context.Context, args objectArgs) error {
	k, object, err := c.object(ctx, args)
	if err != nil {
		return err
	}
	describer, known := describe.DescriberFor(k.GroupVersionKind.GroupKind(), c.config)
	// kubectl shows a service account's token and every value of a ConfigMap, and has nothing to add for a kind that it does not know.
	if !known || k.String() == "Secret" || k.String() == "ConfigMap" {
		fmt.Fprint(c.Out, toYAML(presentable(object).Object))
		events, err := c.events(ctx, object.GetNamespace(), metav1.ListOptions{FieldSelector: "involvedObject.uid=" + string(object.GetUID())}, func(*corev1.Event) bool { return true })
		c.section("Events", first(events, 10))
		return err
	}
	description, err := describer.Describe(c.namespaceOf(k), args.Name, describe.DescriberSettings{ShowEvents: true, ChunkSize: pageSize})
	if err != nil {
		return err
	}
	fmt.Fprint(c.Out, tighten(description))
	return nil
})

var padding = regexp.MustCompile(`(\S) {2,}`)

// tighten takes the padding, the empty fields and the values of sensitive variables out of a description.
func tighten(description string) string {
	var out strings.Builder
	// The further lines of a value are indented more deeply than its name.
	hiddenBeyond := math.MaxInt
	for line := range strings.Lines(description) {
		indent := len(line) - len(strings.TrimLeft(line, " "))
		if strings.TrimSpace(line) == "" || indent > hiddenBeyond {
			continue
		}
		hiddenBeyond = math.MaxInt
		if name, value, ok := strings.Cut(line, ":"); ok && sensitiveName.MatchString(name[indent:]) {
			hiddenBeyond, line = indent, name+": "+hideSensitive(name[indent:], strings.TrimSpace(value))+"\n"
		}
		if !strings.HasSuffix(line, " <none>\n") {
			out.WriteString(padding.ReplaceAllString(line, "$1 "))
		}
	}
	return credentials.String(out.String())
}

func toYAML(value any) string {
	out, _ := yaml.Marshal(value) // It was decoded from JSON.
	return string(out)
}
