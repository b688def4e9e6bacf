package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/kubectl/pkg/describe"
	"sigs.k8s.io/yaml"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/text"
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
				cell, filled = text.Line(fmt.Sprint(row.Cells[i]), 120), true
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
	// kubectl shows the token in a service account's Secret, and has nothing to add for a kind that it does not know.
	if !known || k.String() == "Secret" {
		fmt.Fprint(c.Out, toYAML(presentable(object).Object))
		events, err := c.events(ctx, metav1.ListOptions{FieldSelector: "involvedObject.uid=" + string(object.GetUID())}, func(*corev1.Event) bool { return true })
		c.section("Events", first(events, 10))
		return err
	}
	description, err := describer.Describe(c.namespaceOf(k), args.Name, describe.DescriberSettings{ShowEvents: true, ChunkSize: maxListed})
	if err != nil {
		return err
	}
	for line := range strings.Lines(description) {
		if strings.TrimSpace(line) == "" || strings.HasSuffix(line, " <none>\n") {
			continue
		}
		if name, value, ok := strings.Cut(line, ":"); ok {
			line = name + ":" + strings.Replace(value, strings.TrimSpace(value), hideSensitive(strings.TrimSpace(name), strings.TrimSpace(value)), 1)
		}
		fmt.Fprint(c.Out, padding.ReplaceAllString(line, "$1 "))
	}
	return nil
})

var (
	credentials   = mask.New()
	padding       = regexp.MustCompile(`(\S) {2,}`)
	sensitiveName = regexp.MustCompile(`^[A-Z0-9_]*(PASSWORD|PASSWD|_PASS|SECRET|TOKEN|(API|ACCESS|SECRET|PRIVATE)_?KEY)$`)
)

// hideSensitive masks a credential that was written straight into a variable.
func hideSensitive(name, value string) string {
	if value != "" && !strings.HasPrefix(value, "<set to ") && sensitiveName.MatchString(name) {
		return mask.Marker
	}
	return credentials.String(value)
}

func toYAML(value any) string {
	out, _ := yaml.Marshal(value) // It was decoded from JSON.
	return string(out)
}

// presentable is a copy of an object without bookkeeping or credentials.
func presentable(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = withoutBookkeeping(object)
	if object.GetKind() == "Secret" {
		// Tools that apply Secrets keep copies of them in annotations.
		object.SetAnnotations(nil)
		data, _ := object.Object["data"].(map[string]any)
		for key := range data {
			data[key] = mask.Marker
		}
	}
	hideVariables(object.Object)
	return object
}

func withoutBookkeeping(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	for _, name := range []string{"managedFields", "resourceVersion", "uid", "generation"} {
		unstructured.RemoveNestedField(object.Object, "metadata", name)
	}
	annotations := object.GetAnnotations()
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	delete(annotations, "deployment.kubernetes.io/revision")
	if len(annotations) == 0 {
		annotations = nil
	}
	object.SetAnnotations(annotations)
	return object
}

func hideVariables(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			hideVariables(item)
		}
	case map[string]any:
		for key, item := range value {
			name := key
			if key == "value" {
				name, _ = value["name"].(string)
			}
			if s, ok := item.(string); ok {
				value[key] = hideSensitive(name, s)
			}
			hideVariables(item)
		}
	}
}
