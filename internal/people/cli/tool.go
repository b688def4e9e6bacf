package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/expr"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/text"
)

func (a *app) toolCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "tool", Short: "Try a Tool, or make Tools from an MCP server",
		Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.toolTestCommand(), a.importCommand())
	return cmd
}

func (a *app) toolTestCommand() *cobra.Command {
	var (
		agent, document string
		format          choice
	)
	cmd := &cobra.Command{
		Use:   "test TOOL [NAME=VALUE...]",
		Short: "Run one Tool with the given arguments, and print its output",
		Long: `Run one Tool with the given arguments, and print its output.

This is a real run, in the Tool's own sandbox and with its approval. No model is called.
A value is text where the Tool's schema says string, and JSON elsewhere.`,
		Example: `  kubectl reins tool test count-lines text="one line"`,
		Args:    takes(1, math.MaxInt), ValidArgsFunction: a.complete(a.namesOf("Tool")),
		RunE: a.online(func(ctx context.Context, args []string) error {
			tool := &reins.Tool{}
			if err := a.desk.Get(ctx, a.key(args[0]), tool); err != nil {
				return err
			}
			if fault := faultOf(tool); fault != "" {
				a.err.printText(fmt.Sprintf("Tool %s is invalid: %s", tool.Name, fault))
				return exitFailed
			}
			arguments, err := toolArguments(tool, document, args[1:])
			if err != nil {
				return err
			}
			return a.testTool(ctx, agent, reins.Step{ID: "test", Type: reins.StepToolCall, Tool: tool.Name, Args: arguments}, format.value)
		}),
	}
	cmd.Flags().StringVar(&agent, "agent", "", "run under this Agent and its rules (default: one that is made for the test)")
	cmd.Flags().StringVar(&document, "args", "{}", "the arguments as a JSON object")
	a.completeFlag(cmd, "agent", a.namesOf("Agent"))
	format.output(cmd)
	return cmd
}

// faultOf says why a Tool is invalid, since a task would only wait for it to be mended. The manager may be of
// another version, so its word counts where it has given one.
func faultOf(tool *reins.Tool) string {
	if tool.Status.ObservedGeneration == tool.Generation {
		if ready := tool.Status.Ready(); ready.Status != metav1.ConditionTrue {
			return ready.Message
		}
	} else if _, err := registry.Compile(tool.Name, tool.Spec); err != nil {
		return err.Error()
	}
	return ""
}

func toolArguments(tool *reins.Tool, document string, pairs []string) (*runtime.RawExtension, error) {
	var args map[string]json.RawMessage
	if err := json.Unmarshal([]byte(document), &args); err != nil || args == nil {
		return nil, fmt.Errorf("--args must be a JSON object, not %s", text.Clip(document, 80))
	}
	var schema struct {
		Properties map[string]struct{ Type json.RawMessage }
	}
	if tool.Spec.Parameters != nil {
		// A valid schema can still have another shape, and then its values are taken as JSON.
		_ = json.Unmarshal(tool.Spec.Parameters.Raw, &schema)
	}
	for _, pair := range pairs {
		name, value, found := strings.Cut(pair, "=")
		if !found {
			return nil, fmt.Errorf("write an argument as NAME=VALUE, not %q", pair)
		}
		if strings.Contains(string(schema.Properties[name].Type), `"string"`) || !json.Valid([]byte(value)) {
			value = text.JSON(value)
		}
		args[name] = json.RawMessage(value)
	}
	// The arguments are text, not templates. In JSON, two opening braces can only be inside a string.
	braces := text.JSON(expr.Escape("{{"))
	return &runtime.RawExtension{Raw: []byte(strings.ReplaceAll(text.JSON(args), "{{", braces[1:len(braces)-1]))}, nil
}

// testTool runs the step as a task, which it keeps as the record of what ran.
func (a *app) testTool(ctx context.Context, agentName string, step reins.Step, format string) error {
	if agentName == "" {
		agent := &reins.Agent{
			ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, GenerateName: "tool-test-"},
			Spec:       reins.AgentSpec{Tools: []string{step.Tool}, Limits: reins.Limits{StartTimeout: "60s"}},
		}
		if err := a.desk.Create(ctx, agent); err != nil {
			return fmt.Errorf("making an Agent for the test (--agent uses one that exists): %w", err)
		}
		defer a.discard(ctx, agent)
		agentName = agent.Name
	}
	task := oneStep(a.namespace, desk.NamePrefix("test-"+step.Tool), agentName, step)
	if err := a.create(ctx, task); err != nil {
		return err
	}
	ended, err := a.watch(ctx, a.err, task)
	if err != nil {
		return cmp.Or(a.desk.Cancel(context.WithoutCancel(ctx), task), err)
	}
	ran := ended.Status.Step(step.ID)
	if ran == nil || ran.Result == nil {
		a.err.println(a.err.paint(red, view.Cause(ended.Status.End)))
		return cmp.Or[error](outcome(ended), exitFailed)
	}
	return cmp.Or(a.printResult(ctx, ended, ran, format), outcome(ended))
}
