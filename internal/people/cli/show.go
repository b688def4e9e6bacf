package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/record/archive"
)

func (a *app) showCommand() *cobra.Command {
	var (
		watch  bool
		format choice
	)
	cmd := &cobra.Command{
		Use:   "show TASK",
		Short: "Show a task's steps, what it waits for, and its answer",
		Args:  takes(1, 1), ValidArgsFunction: a.complete(a.taskNames("")),
		RunE: a.onTask(func(ctx context.Context, task *reins.AgentTask, _ []string) error {
			switch {
			case watch && format.value != "":
				return a.followToEnd(ctx, a.err, task, format.value)
			case format.value != "":
				return a.printObject(format.value, task)
			}
			a.err.printText(archive.Note(task))
			if task.Spec.Input != "" {
				a.out.block("Request to Agent "+view.Agent(task), view.Glimpse(strings.TrimSpace(task.Spec.Input)), plain)
				a.out.println()
			}
			if watch {
				return a.followToEnd(ctx, a.out, task, "")
			}
			return a.show(ctx, task)
		}),
	}
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "follow the task to its end, and exit as run does")
	format.output(cmd)
	return cmd
}

func (a *app) show(ctx context.Context, task *reins.AgentTask) error {
	a.out.lines(a.out.overview(task, task.Status.Steps, time.Now()))
	a.out.facts(view.Facts(task))
	if family := a.desk.Family(ctx, task); len(family) > 0 {
		a.out.lines(append([]string{"  " + a.out.paint(bold, "Delegation")}, a.out.family(family)...))
	}
	if view.Answered(task) {
		return a.printAnswer(ctx, a.out, task)
	}
	waiting := view.Waiting(task)
	if len(waiting) == 0 {
		a.out.println("  " + view.Line(task.Status.Message))
	}
	for _, step := range waiting {
		if err := a.present(ctx, a.out, task, step); err != nil {
			return err
		}
		a.offer(a.out, task, step)
	}
	return nil
}

func (a *app) logsCommand() *cobra.Command {
	var format choice
	cmd := &cobra.Command{
		Use:   "logs TASK STEP",
		Short: "Print all that a step put out",
		Long: `Print all that a step put out: its stdout to stdout, and its stderr to stderr.

Control characters are spelt out. For the exact text, use -o json.`,
		Args: takes(2, 2), ValidArgsFunction: a.complete(a.taskNames(""), a.stepIDs(false)),
		RunE: a.onTask(func(ctx context.Context, task *reins.AgentTask, args []string) error {
			step, err := desk.Step(task, args[0])
			if err != nil {
				return err
			}
			return a.printResult(ctx, task, step, format.value)
		}),
	}
	format.output(cmd)
	return cmd
}

func (a *app) printResult(ctx context.Context, task *reins.AgentTask, step *reins.StepStatus, format string) error {
	if step.Result == nil {
		a.err.println("Step", view.Line(step.ID), "has no output.", view.Cause(&reins.Cause{Reason: string(step.Phase), Message: view.Note(step)}))
		return exitFailed
	}
	result, err := a.desk.Contents(ctx, task).Result(step)
	if err != nil {
		return err
	}
	if format != "" {
		return a.encode(format, result)
	}
	a.out.printText(result.Stdout)
	a.err.printText(result.Stderr)
	if step.Error != nil {
		a.err.println(a.err.paint(red, view.Cause(step.Error)))
	}
	return nil
}
