// Apidocs prints the API reference, as Markdown, from the CRD files that it is given.
package main

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

type schema = apiextensionsv1.JSONSchemaProps

// kubernetesTypes are fields whose insides Kubernetes documents.
var kubernetesTypes = []string{
	"affinity", "conditions", "env", "envFrom", "imagePullSecrets", "resources", "tolerations", "volumeMounts", "volumes",
}

func main() {
	var index, body bytes.Buffer
	for _, path := range os.Args[1:] {
		crd, err := read(path)
		if err != nil {
			fmt.Fprintln(os.Stderr, "apidocs:", err)
			os.Exit(1)
		}
		kind := crd.Spec.Names.Kind
		fmt.Fprintf(&index, "- [%s](#%s)\n", kind, strings.ToLower(kind))
		writeKind(&body, kind, *crd.Spec.Versions[0].Schema.OpenAPIV3Schema)
	}
	fmt.Printf("<!-- Generated from api/ by make generate. DO NOT EDIT. -->\n# API reference\n\n"+
		"Every kind is namespaced, in `reins.dev/v1alpha1`. `kubectl explain` shows the same text.\n\n%s%s", &index, &body)
}

func read(path string) (crd apiextensionsv1.CustomResourceDefinition, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return crd, err
	}
	err = yaml.Unmarshal(content, &crd)
	return crd, err
}

func writeKind(w io.Writer, kind string, root schema) {
	fmt.Fprintf(w, "\n## %s\n\n%s\n\n| Field | Type | Description |\n|---|---|---|\n", kind, root.Description)
	for _, standard := range []string{"apiVersion", "kind", "metadata"} {
		delete(root.Properties, standard)
	}
	writeFields(w, "", root)
}

func writeFields(w io.Writer, prefix string, parent schema) {
	for _, name := range slices.Sorted(maps.Keys(parent.Properties)) {
		field := parent.Properties[name]
		facts := []string{typeOf(field)}
		if slices.Contains(parent.Required, name) {
			facts = append(facts, "required")
		}
		fmt.Fprintf(w, "| `%s%s` | %s | %s |\n", prefix, name, strings.Join(append(facts, bounds(field)...), ", "), describe(field))
		switch {
		case slices.Contains(kubernetesTypes, name):
		case field.Items != nil:
			writeFields(w, prefix+name+"[].", *field.Items.Schema)
		default:
			writeFields(w, prefix+name+".", field)
		}
	}
}

func typeOf(field schema) string {
	switch {
	case len(field.Enum) > 0:
		values := make([]string, len(field.Enum))
		for i, value := range field.Enum {
			values[i] = literal(value)
		}
		return strings.Join(values, " or ")
	case field.Items != nil:
		return "list of " + typeOf(*field.Items.Schema)
	case field.AdditionalProperties != nil && field.AdditionalProperties.Schema != nil:
		return "map of " + typeOf(*field.AdditionalProperties.Schema)
	case field.XIntOrString:
		return "quantity"
	case field.Format == "date-time":
		return "time"
	case field.Type == "":
		return "JSON"
	}
	return field.Type
}

func bounds(field schema) (facts []string) {
	if field.Default != nil {
		facts = append(facts, "default "+literal(*field.Default))
	}
	if field.Minimum != nil {
		facts = append(facts, fmt.Sprintf("at least %.0f", *field.Minimum))
	}
	if field.Maximum != nil {
		facts = append(facts, fmt.Sprintf("at most %.0f", *field.Maximum))
	}
	for _, size := range []*int64{field.MaxLength, field.MaxItems, field.MaxProperties} {
		if size != nil {
			facts = append(facts, fmt.Sprintf("length up to %d", *size))
		}
	}
	return facts
}

func literal(value apiextensionsv1.JSON) string {
	return "`" + strings.Trim(string(value.Raw), `"`) + "`"
}

// describe gives the field's comment and its rules as the text of one table cell.
func describe(field schema) string {
	words := strings.Fields(field.Description)
	for _, rule := range field.XValidations {
		if rule.Message != "" {
			words = append(words, "Rule:", strings.TrimSuffix(rule.Message, ".")+".")
		}
	}
	return strings.ReplaceAll(strings.Join(words, " "), "|", `\|`)
}
