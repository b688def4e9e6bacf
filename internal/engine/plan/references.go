package plan

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/expr"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/text"
)

// reference is a mention of a step in an expression, such as steps.count.stdout.
type reference struct{ id, field string }

var (
	word       = regexp.MustCompile(`^\w+`)
	stepAccess = regexp.MustCompile(`^steps\s*(?:\.\s*([\pL\pN_-]+)|\[\s*["']([^"']+)["']\s*\])`)
	fieldName  = regexp.MustCompile(`^\s*\.\s*(\w+)`)
)

// replaceReferences rewrites each "steps.ID" in an expression. A step is never a number, so a hyphen
// after its name is part of the name. Other uses of steps are refused: they would hide a dependency.
func replaceReferences(source string, replace func(reference) string) (string, error) {
	var out strings.Builder
	for i := 0; i < len(source); {
		token := word.FindString(source[i:])
		switch {
		case source[i] == '"' || source[i] == '\'':
			token = source[i:expr.StringEnd(source, i)]
		case token == "":
			token = source[i : i+1]
		case token == "steps" && !strings.HasSuffix(strings.TrimRight(source[:i], " ?"), "."):
			match := stepAccess.FindStringSubmatch(source[i:])
			if match == nil {
				return "", fmt.Errorf("expression `%s`: name a step, as in steps.ID.stdout", text.Line(source, 120))
			}
			i += len(match[0])
			found := reference{id: match[1] + match[2]}
			if field := fieldName.FindStringSubmatch(source[i:]); field != nil {
				found.field = field[1]
			}
			out.WriteString(replace(found))
			continue
		}
		out.WriteString(token)
		i += len(token)
	}
	return out.String(), nil
}

// compilable returns an expression as CEL takes it, and the steps that it mentions.
func compilable(source string) (string, []reference, error) {
	var found []reference
	source, err := replaceReferences(source, func(ref reference) string {
		found = append(found, ref)
		return fmt.Sprintf("steps[%q]", ref.id)
	})
	return source, found, err
}

// mapParts rewrites each expression of a template, giving back the text to stand in its place.
func mapParts(template string, rewrite func(expr.Part) (string, error)) (string, error) {
	var out strings.Builder
	for _, part := range expr.Split(template) {
		piece := part.Text
		if part.Expression {
			var err error
			if piece, err = rewrite(part); err != nil {
				return "", err
			}
		}
		out.WriteString(piece)
	}
	return out.String(), nil
}

// mapTemplates rewrites every string of a step that is a template.
func mapTemplates(step reins.Step, rewrite func(string) (string, error)) (reins.Step, error) {
	var promptErr, messageErr error
	step.Prompt, promptErr = rewrite(step.Prompt)
	step.Message, messageErr = rewrite(step.Message)
	if err := errors.Join(promptErr, messageErr); err != nil || step.Args == nil {
		return step, err
	}
	args, err := decodeArgs(step.Args)
	if err != nil {
		return step, err
	}
	rewritten, err := expr.MapStrings(args, func(s string) (any, error) { return rewrite(s) })
	step.Args = encodeArgs(rewritten)
	return step, err
}

func decodeArgs(raw *runtime.RawExtension) (registry.Args, error) {
	args := registry.Args{}
	if raw != nil && json.Unmarshal(raw.Raw, &args) != nil {
		return nil, errors.New("args must be a JSON object")
	}
	return args, nil
}

func encodeArgs(args any) *runtime.RawExtension {
	if encoded := text.JSON(args); encoded != "null" {
		return &runtime.RawExtension{Raw: []byte(encoded)}
	}
	return nil
}
