package registry

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"k8s.io/apimachinery/pkg/util/json"

	"reins.dev/reins/internal/text"
)

const (
	maxSchemaBytes = 64 << 10
	maxFaults      = 5
)

// Args are a call's arguments, as JSON decodes them with integers kept whole.
type Args = map[string]any

func (t *Tool) compileSchema() error {
	document := map[string]any{}
	if t.Spec.Parameters != nil {
		if len(t.Spec.Parameters.Raw) > maxSchemaBytes {
			return fmt.Errorf("the schema is larger than %d bytes", maxSchemaBytes)
		}
		if err := json.Unmarshal(t.Spec.Parameters.Raw, &document); err != nil {
			return err
		}
	}
	for key, value := range map[string]any{"type": "object", "properties": map[string]any{}, "additionalProperties": false} {
		if document[key] == nil {
			document[key] = value
		}
	}
	if document["type"] != "object" {
		return errors.New(`type must be "object"`)
	}
	const url = "reins:///parameters"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // A $ref must reach neither files nor hosts.
	err := compiler.AddResource(url, document)
	if err == nil {
		t.schema, err = compiler.Compile(url)
	}
	if err != nil {
		return errors.New(text.Line(explainSchema(err, document), 500))
	}
	delete(document, "$schema")
	t.Parameters = []byte(text.JSON(document))
	return nil
}

// CheckArgs returns the arguments with their defaults, or what is wrong with them. It passes over
// the values of the deferred arguments, which are not known yet.
func (t *Tool) CheckArgs(args Args, deferred ...string) (Args, error) {
	full := Args{}
	maps.Copy(full, args)
	for name, property := range t.schema.Properties {
		// Models write null for an optional argument that they mean to leave out.
		if full[name] == nil && !slices.Contains(t.schema.Required, name) && property.Validate(nil) != nil {
			delete(full, name)
		}
		if _, given := full[name]; !given && property.Default != nil {
			full[name] = *property.Default
		}
	}
	var invalid *jsonschema.ValidationError
	if !errors.As(t.schema.Validate(full), &invalid) {
		return full, nil
	}
	faults := describe(invalid, deferred)
	if len(faults) == 0 && len(deferred) > 0 {
		return full, nil
	}
	slices.Sort(faults)
	return nil, fmt.Errorf("arguments of %s: %s", t.Name, strings.Join(faults[:min(len(faults), maxFaults)], "; "))
}

func describe(fault *jsonschema.ValidationError, deferred []string) []string {
	if at := fault.InstanceLocation; len(at) > 0 && slices.Contains(deferred, at[0]) {
		return nil
	}
	if len(fault.Causes) == 0 {
		return []string{text.Line(strings.TrimPrefix(fault.Error(), "at '': "), 300)}
	}
	var faults []string
	for _, cause := range fault.Causes {
		found := describe(cause, deferred)
		switch fault.ErrorKind.(type) {
		case *kind.AnyOf, *kind.OneOf:
			if len(found) == 0 {
				return nil // This branch may yet match.
			}
		}
		faults = append(faults, found...)
	}
	return faults
}
