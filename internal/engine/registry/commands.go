package registry

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/expr"
)

var (
	commandLanguage = expr.New("args")
	// A script is not CEL, so it can only be searched as text.
	argumentInBrace = regexp.MustCompile(`\{\{\s*args\b`)
)

func (t *Tool) checkCommands() error {
	var faults []error
	note := func(field string, err error) {
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", field, err))
		}
	}
	note("command", t.checkCommand(t.Spec.Command))
	note("preview", t.checkCommand(t.Spec.Preview))
	note("verify", t.checkCommand(t.Spec.Verify))
	if t.Spec.Await != nil {
		note("await.command", t.checkCommand(t.Spec.Await.Command))
	}
	note("targetNamespace", t.checkTemplate(ptr.Deref(t.Spec.TargetNamespace, "")))
	note("lock", t.checkTemplate(t.Spec.Lock))
	if argumentInBrace.MatchString(t.Spec.Script) {
		note("script", errors.New("a script is not a template: read the argument NAME from $ARG_NAME"))
	}
	if t.Spec.Script != "" {
		note("parameters", t.checkVariableNames())
	}
	if slices.ContainsFunc(t.Spec.Interpreter, expr.IsTemplate) {
		note("interpreter", errors.New("cannot hold a template"))
	}
	if t.Spec.MCP != nil && (expr.IsTemplate(t.Spec.MCP.URL) || slices.ContainsFunc(t.Spec.MCP.Command, expr.IsTemplate)) {
		note("mcp", errors.New("cannot hold a template"))
	}
	return errors.Join(faults...)
}

func (t *Tool) checkCommand(command reins.Command) error {
	for i, element := range command {
		if expr.IsTemplate(element) && isCode(command, i) {
			return fmt.Errorf(`element %d is a program or a script, where an argument would become code: `+
				`pass it after the script and read it as "$1", or for ssh, use script and send it on stdin`, i)
		}
		if err := t.checkTemplate(element); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tool) checkTemplate(template string) error {
	for _, part := range expr.Split(template) {
		if name := plainName(part); name != "" && t.schema.Properties[name] == nil && t.schema.AdditionalProperties == false {
			return fmt.Errorf("args.%s is not in parameters", name)
		}
	}
	return commandLanguage.CheckTemplate(template)
}

// plainName returns NAME for an expression that is just args.NAME, and otherwise nothing.
func plainName(part expr.Part) string {
	if !part.Expression {
		return ""
	}
	return commandLanguage.Field(part.Text, "args")
}

var notInVariable = regexp.MustCompile(`[^A-Z0-9]`)

func variableName(argument string) string {
	return "ARG_" + notInVariable.ReplaceAllString(strings.ToUpper(argument), "_")
}

func (t *Tool) checkVariableNames() error {
	seen := map[string]bool{}
	for name := range t.schema.Properties {
		if seen[variableName(name)] {
			return errors.New("two arguments would reach the script in one variable: give them names that differ in their letters or digits")
		}
		seen[variableName(name)] = true
	}
	return nil
}
