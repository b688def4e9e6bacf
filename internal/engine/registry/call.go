package registry

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/expr"
	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/internal/text"
)

// maxElementBytes is the kernel's bound on one argument or variable, less its closing NUL.
const maxElementBytes = 128<<10 - 1

// Call is a Tool with its arguments filled in.
type Call struct {
	Tool *Tool
	Args Args
	// JSON is Args, encoded.
	JSON                            string
	Command, Preview, Verify, Await []string
	Env                             []string
	Lock                            string
	// Namespace is the one that the call changes. It is empty for the task's, and "*" if it may be any.
	Namespace string
}

// Bind checks arguments against the Tool's schema, and substitutes them.
func (t *Tool) Bind(args Args) (*Call, error) {
	args, err := t.CheckArgs(args)
	if err != nil {
		return nil, err
	}
	call := &Call{Tool: t, Args: args, JSON: text.JSON(args)}
	if len(call.JSON) > frame.MaxArgs {
		return nil, fmt.Errorf("the arguments are %d bytes, and the limit is %d", len(call.JSON), frame.MaxArgs)
	}
	if call.Command, err = call.mainCommand(); err != nil {
		return nil, err
	}
	if call.Preview, err = call.expand(t.Spec.Preview); err != nil {
		return nil, err
	}
	if call.Verify, err = call.expand(t.Spec.Verify); err != nil {
		return nil, err
	}
	if t.Spec.Await != nil {
		if call.Await, err = call.expand(t.Spec.Await.Command); err != nil {
			return nil, err
		}
	}
	if call.Namespace, err = call.targetNamespace(); err != nil {
		return nil, err
	}
	if call.Env, err = call.variables(); err != nil {
		return nil, err
	}
	lock, _, err := call.render(t.Spec.Lock)
	call.Lock = lock
	if len(lock) > 200 {
		call.Lock = text.Clip(lock, 160) + text.Hash(lock)[:32]
	}
	return call, err
}

func (c *Call) targetNamespace() (string, error) {
	if c.Tool.Spec.Risk == reins.RiskLow {
		return "", nil
	}
	namespace, _, err := c.render(ptr.Deref(c.Tool.Spec.TargetNamespace, "{{ args.namespace }}"))
	if namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
		return "*", err
	}
	return namespace, err
}

func (c *Call) mainCommand() ([]string, error) {
	switch spec := c.Tool.Spec; {
	case spec.Script != "":
		program := spec.Interpreter
		if len(program) == 0 {
			program = reins.Command{"sh", "-ec"}
		}
		script := strings.ReplaceAll(strings.TrimPrefix(spec.Script, "\ufeff"), "\r\n", "\n")
		return append(slices.Clone(program), script), nil
	case spec.MCP != nil:
		command := []string{frame.ToolboxPath, "mcp", "--tool", spec.MCP.Tool}
		if spec.MCP.URL == "" {
			return slices.Concat(command, []string{"--"}, spec.MCP.Command), nil
		}
		if spec.MCP.TokenEnv != "" {
			command = append(command, "--token-env", spec.MCP.TokenEnv)
		}
		return append(command, "--url", spec.MCP.URL), nil
	default:
		return c.expand(spec.Command)
	}
}

func (c *Call) expand(command reins.Command) ([]string, error) {
	var elements []string
	for i, template := range command {
		element, dashed, err := c.render(template)
		if err != nil {
			return nil, err
		}
		if dashed && !c.Tool.Spec.AllowLeadingDash && !slices.Contains(command[:i], "--") {
			return nil, fmt.Errorf(`%q begins with "-", so the program could take it for an option`, text.Clip(element, 60))
		}
		if err := checkElement(fmt.Sprintf("element %d of the command", i), element); err != nil {
			return nil, err
		}
		elements = append(elements, element)
	}
	return elements, nil
}

// render also reports whether the text begins with a "-" that came from a string among the arguments.
func (c *Call) render(template string) (rendered string, dashed bool, err error) {
	for _, part := range expr.Split(template) {
		if !part.Expression {
			rendered += part.Text
			continue
		}
		if name := plainName(part); name != "" && c.Args[name] == nil {
			continue // An optional argument that was left out is empty.
		}
		value, err := commandLanguage.Eval(part.Text, expr.Vars{"args": c.Args})
		if err != nil {
			return "", false, err
		}
		if s, ok := value.(string); ok && rendered == "" && strings.HasPrefix(s, "-") {
			dashed = true
		}
		rendered += expr.String(value)
	}
	return rendered, dashed, nil
}

func (c *Call) variables() ([]string, error) {
	if c.Tool.Spec.Script == "" {
		return nil, nil
	}
	var env []string
	for _, name := range slices.Sorted(maps.Keys(c.Tool.schema.Properties)) {
		variable := variableName(name) + "="
		if value := c.Args[name]; value != nil {
			variable += expr.String(value)
		}
		if err := checkElement("the variable "+variableName(name), variable); err != nil {
			return nil, err
		}
		env = append(env, variable)
	}
	return env, nil
}

func checkElement(what, element string) error {
	if len(element) > maxElementBytes {
		return fmt.Errorf("%s would be %d bytes, and the kernel's limit is %d: have the Tool read it from the file $REINS_ARGS",
			what, len(element), maxElementBytes+1)
	}
	if strings.ContainsRune(element, 0) {
		return fmt.Errorf("%s would hold a NUL byte: have the Tool read it from the file $REINS_ARGS", what)
	}
	return nil
}
