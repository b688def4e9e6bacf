package kube

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/kubectl/pkg/describe"
	"sigs.k8s.io/yaml"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/toolbox/kube/diagnosis"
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
	name := args.Name
	// The other Tools print and take KIND/NAME.
	if kinds, kindName, bare, err := c.parseName(name); err == nil && kindName != "" && kinds[0].Resource.GroupResource() == k.Resource.GroupResource() {
		name = bare
	}
	object, err := c.get(ctx, k, name)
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
	} else {
		description, err := describer.Describe(object.GetNamespace(), object.GetName(), describe.DescriberSettings{ChunkSize: pageSize})
		if err != nil {
			return err
		}
		fmt.Fprint(c.Out, tighten(description))
	}
	c.describeEvents(ctx, object)
	return nil
})

// describeEvents stands in for kubectl's, which leave out a workload's pods, and are silently empty if they cannot be read.
func (c *client) describeEvents(ctx context.Context, object *unstructured.Unstructured) {
	groups := eventGroups{}
	err := c.eachEventOf(ctx, diagnosis.RefTo(object.GetKind(), object), object.GetNamespace() != "", func(event *corev1.Event, owner diagnosis.Ref) {
		// A StatefulSet's new pod has the name of the one before.
		if object.GetKind() != "Pod" || event.InvolvedObject.UID == object.GetUID() {
			groups.add(event, owner)
		}
	})
	c.section("Events", first(groups.lines(time.Now(), false), 12))
	if err != nil {
		c.printf("Events could not be read: %s", mask.Line(err.Error(), maxMessage))
	} else if len(groups) == 0 {
		c.printf("Events: none. %s", eventsExpire)
	}
}

var (
	padded = regexp.MustCompile(`^( *[^:\s][^:]*:) {2,}`)
	// dull matches the fields that say nothing by being empty. Others do, such as a Service's endpoints.
	dull = regexp.MustCompile(`^ *(Annotations|Ports?|Host Ports?|Environment|Mounts|Volumes|Node-Selectors|Tolerations|OldReplicaSets): <none>\n`)
)

// tighten takes the padding, the dull fields and the values of sensitive variables out of a description.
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
		line = padded.ReplaceAllString(line, "$1 ")
		if indent == 0 && strings.HasSuffix(line, ": \n") {
			line = strings.TrimSuffix(line, "\n") + "<none>\n"
		}
		if !dull.MatchString(line) {
			out.WriteString(line)
		}
	}
	return credentials.String(out.String())
}

func toYAML(value any) string {
	out, _ := yaml.Marshal(value) // It was decoded from JSON.
	return string(out)
}
