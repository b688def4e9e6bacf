package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/view"
)

func (a *app) approveCommand() *cobra.Command {
	return a.decisionCommand(&cobra.Command{
		Use: "approve TASK [STEP]", Short: "Let a step run", Args: takes(1, 2),
	}, func(choice *desk.Choice, _ []string) error {
		choice.Decision = reins.DecisionApprove
		return nil
	})
}

func (a *app) denyCommand() *cobra.Command {
	return a.decisionCommand(&cobra.Command{
		Use: "deny TASK [STEP]", Short: "Refuse a step or a question", Args: takes(1, 2),
	}, func(choice *desk.Choice, _ []string) error {
		choice.Decision = reins.DecisionDeny
		return nil
	})
}

func (a *app) answerCommand() *cobra.Command {
	return a.decisionCommand(&cobra.Command{
		Use: "answer TASK STEP TEXT", Short: "Answer a task's question", Args: takes(3, math.MaxInt),
	}, func(choice *desk.Choice, words []string) error {
		choice.Decision, choice.Comment = reins.DecisionAnswer, strings.Join(words, " ")
		return nil
	})
}

func (a *app) resolveCommand() *cobra.Command {
	cmd := a.decisionCommand(&cobra.Command{
		Use: "resolve TASK STEP retry|done|failed", Short: "Say what to do about a step that may or may not have run", Args: takes(3, 3),
	}, func(choice *desk.Choice, words []string) error {
		choice.Decision = replies[reins.RequestUnknownOutcome][strings.ToLower(words[0])]
		if choice.Decision == "" {
			return fmt.Errorf("say retry, done or failed, not %q", words[0])
		}
		return nil
	})
	cmd.ValidArgsFunction = a.complete(a.taskNames(reins.PhaseWaitingHuman), a.stepIDs(true),
		func(context.Context, []string) ([]string, error) { return []string{"retry", "done", "failed"}, nil })
	return cmd
}

// decisionCommand completes a command that decides a step. choose fills in the decision from the arguments that follow the step.
func (a *app) decisionCommand(cmd *cobra.Command, choose func(choice *desk.Choice, rest []string) error) *cobra.Command {
	var (
		choice desk.Choice
		yes    bool
	)
	cmd.Long = cmd.Short + `.

The whole request is shown first, and the decision holds for that request only. A terminal is asked to confirm.
Elsewhere, a decision that lets a command run needs --digest or --yes.`
	cmd.ValidArgsFunction = a.complete(a.taskNames(reins.PhaseWaitingHuman), a.stepIDs(true))
	cmd.RunE = a.signedOnTask(func(ctx context.Context, task *reins.AgentTask, args []string) (err error) {
		if len(args) > 0 {
			choice.Step, args = args[0], args[1:]
		} else if choice.Step, err = onlyWaiting(task); err != nil {
			return err
		}
		if err := choose(&choice, args); err != nil {
			return err
		}
		return a.decide(ctx, task, choice, yes)
	})
	cmd.Flags().StringVar(&choice.Digest, "digest", "", "decide only if the request still has this digest")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask to confirm")
	if cmd.Name() != "answer" {
		cmd.Flags().StringVarP(&choice.Comment, "comment", "m", "", "a note for the record and the model")
	}
	return cmd
}

func onlyWaiting(task *reins.AgentTask) (string, error) {
	var ids []string
	for _, step := range view.Waiting(task) {
		ids = append(ids, step.ID)
	}
	switch len(ids) {
	case 0:
		return "", fmt.Errorf("no step of task %s waits for a person (%s)", task.Name, view.Phase(task.Status.Phase))
	case 1:
		return ids[0], nil
	}
	return "", fmt.Errorf("several steps wait; name one of %s", strings.Join(ids, ", "))
}

func (a *app) decide(ctx context.Context, task *reins.AgentTask, choice desk.Choice, yes bool) error {
	step, err := desk.Open(task, choice)
	if err != nil {
		return err
	}
	// The request goes where the prompt does, so that a pipe cannot hide one and leave the other.
	if err := a.present(ctx, a.err, task, step); err != nil {
		return err
	}
	wording := view.Decisions[choice.Decision]
	if !yes && (a.in.terminal || wording.Proceeds && choice.Digest == "") {
		if err := a.confirm(ctx, wording.Label, "the request's --digest, or --yes"); err != nil {
			return err
		}
	}
	choice.Digest = step.Digest
	receipt, err := a.desk.Decide(ctx, task, choice)
	if err != nil {
		return err
	}
	a.err.println()
	a.out.printText(receipt)
	return nil
}

// confirm asks for a yes. otherwise names the flags that a script can give in its place.
func (a *app) confirm(ctx context.Context, action, otherwise string) error {
	a.err.print("\n" + a.err.paint(bold, action+"? [y/N]") + " ")
	select {
	case <-ctx.Done():
		return ctx.Err()
	case line, typed := <-a.in.lines():
		if !typed {
			a.err.println()
			return errors.New("nothing was done: with no one to confirm, give " + otherwise)
		}
		if replies[reins.RequestApproval][strings.ToLower(line)] != reins.DecisionApprove {
			a.err.println("Nothing was done.")
			return exitFailed
		}
	}
	return nil
}
