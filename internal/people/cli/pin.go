package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/view"
)

func (a *app) pinCommand() *cobra.Command {
	var (
		name   string
		format choice
	)
	cmd := &cobra.Command{
		Use:   "pin TASK",
		Short: "Print a runbook that repeats a task's successful steps with no model",
		Long: `Print a runbook that repeats a task's successful steps with no model.

Its answer is the output of its own steps. Steps that needed approval need it again.
Read the arguments before you keep it: the name of a pod will not last.`,
		Example: "  kubectl reins pin why-down > runbook.yaml\n  kubectl reins run -f runbook.yaml",
		Args:    takes(1, 1), ValidArgsFunction: a.complete(a.taskNames("")),
		RunE: a.onTask(func(ctx context.Context, task *reins.AgentTask, _ []string) error {
			if name == task.Name {
				return fmt.Errorf("a task runs once, so the runbook needs a name other than %s", name)
			}
			runbook, omissions, err := a.desk.Runbook(ctx, task)
			for _, omission := range omissions {
				a.err.println("Left out", view.Line(omission))
			}
			if err != nil {
				return err
			}
			runbook.Name = cmp.Or(name, runbook.Name)
			return a.printObject(cmp.Or(format.value, "yaml"), runbook)
		}),
	}
	cmd.Flags().StringVar(&name, "name", "", "the runbook's name (default: the task's, with -pinned)")
	format.output(cmd)
	return cmd
}
