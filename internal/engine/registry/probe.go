package registry

import (
	"path"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/expr"
	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/internal/text"
)

// Probe returns a call that starts a Tool's pod, and only checks the commands of the Tools that share its template.
func (s Set) Probe(tool *Tool) *Call {
	commands := map[string][]reins.Command{}
	for _, other := range s.Usable {
		if other.Template == tool.Template {
			commands[other.Name] = other.programs()
		}
	}
	harmless := *tool
	harmless.Spec = reins.ToolSpec{Risk: reins.RiskLow, Sandbox: tool.Spec.Sandbox}
	return &Call{Tool: &harmless, JSON: text.JSON(commands), Command: []string{frame.RunnerPath, "probe"}}
}

// programs returns the program of each of the Tool's commands. Only a built-in program keeps its arguments.
func (t *Tool) programs() (programs []reins.Command) {
	spec := t.Spec
	all := []reins.Command{spec.Command, spec.Preview, spec.Verify, ptr.Deref(spec.Await, reins.Await{}).Command, ptr.Deref(spec.MCP, reins.MCP{}).Command, spec.Interpreter}
	if spec.Script != "" && len(spec.Interpreter) == 0 {
		all = append(all, reins.Command{"sh"})
	}
	for _, command := range all {
		switch {
		// An earlier step may write a program to the workspace.
		case len(command) == 0, strings.Contains(command[0], "/") && (!path.IsAbs(command[0]) || strings.HasPrefix(command[0], frame.WorkspaceDir)):
		case spec.Sandbox.Image == "" && slices.Contains([]string{"reins-tool", "reins-git"}, command[0]) && !slices.ContainsFunc(command, expr.IsTemplate):
			programs = append(programs, command)
		default:
			programs = append(programs, command[:1])
		}
	}
	return programs
}
