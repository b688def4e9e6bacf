package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"path"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/kubectl/pkg/describe"
	"sigs.k8s.io/yaml"
)

const maxRows = 100

type listArgs struct {
	scope
	Kind     string `json:"kind"`
	Selector string `json:"selector"`
}

// ListResources prints the table that the API server makes for a kind.
var ListResources = program(func(c *client, ctx context.Context, args listArgs) error {
	k, err := c.kindNamed(args.Kind)
	if err != nil {
		return err
	}
	prefix := path.Join("/apis", k.Resource.Group, k.Resource.Version)
	if k.Resource.Group == "" {
		prefix = "/api/v1"
	}
	namespace := c.namespaceOf(k)
	result := c.Discovery().RESTClient().Get().AbsPath(prefix).NamespaceIfScoped(namespace, namespace != "").Resource(k.Resource.Resource).
		SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io").Param("includeObject", "None").
		Param("limit", fmt.Sprint(maxRows)).Param("labelSelector", strings.Trim(args.Selector+","+notSteps, ", ")).Do(ctx)
	if err := result.Error(); err != nil {
		return err
	}
	var table metav1.Table
	body, _ := result.Raw()
	if err := json.Unmarshal(body, &table); err != nil {
		return err
	}
	if len(table.Rows) == 0 {
		c.printf("No %s found.", k.Resource.Resource)
		return nil
	}
	c.printf("%s", strings.Join(tableLines(table), "\n"))
	if table.Continue != "" {
		c.printf("(there are more than %d; narrow with selector)", maxRows)
	}
	return nil
})

// tableLines leaves out the padding, and the columns that are empty in every row.
func tableLines(table metav1.Table) []string {
	rows := make([][]string, len(table.Rows)+1)
	for i, column := range table.ColumnDefinitions {
		cells, filled := []string{strings.ToUpper(column.Name)}, false
		for _, row := range table.Rows {
			cell := "-"
			if i < len(row.Cells) && row.Cells[i] != nil && row.Cells[i] != "" && row.Cells[i] != "<none>" {
				cell, filled = brief(fmt.Sprint(row.Cells[i]), 120), true
			}
			cells = append(cells, cell)
		}
		for j := 0; filled && j < len(cells); j++ {
			rows[j] = append(rows[j], cells[j])
		}
	}
	var lines []string
	for _, row := range rows {
		lines = append(lines, strings.Join(row, " | "))
	}
	return lines
}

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
var GetResource = program(func(c *client, ctx context.Context, args objectArgs) error {
	_, object, err := c.object(ctx, args)
	if err == nil {
		fmt.Fprint(c.Out, toYAML(presentable(object).Object))
	}
	return err
})

// DescribeResource prints what kubectl describe does, more tightly.
var DescribeResource = program(func(c *client, ctx context.Context, args objectArgs) error {
	k, object, err := c.object(ctx, args)
	if err != nil {
		return err
	}
	describer, known := describe.DescriberFor(k.GroupVersionKind.GroupKind(), c.config)
	// kubectl shows a service account's token and every value of a ConfigMap, and has nothing to add for a kind that it does not know.
	if !known || k.String() == "Secret" || k.String() == "ConfigMap" {
		fmt.Fprint(c.Out, toYAML(presentable(object).Object))
		events, err := c.events(ctx, metav1.ListOptions{FieldSelector: "involvedObject.uid=" + string(object.GetUID())}, func(*corev1.Event) bool { return true })
		c.section("Events", first(events, 10))
		return err
	}
	description, err := describer.Describe(c.namespaceOf(k), args.Name, describe.DescriberSettings{ShowEvents: true, ChunkSize: maxListed})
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
