package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/view"
)

// launch holds the flags that say how a new task is followed and printed.
type launch struct {
	detach bool
	format choice
}

func (l *launch) flags(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&l.detach, "detach", "d", false, "print the task's name, and do not wait")
	l.format.output(cmd, "name")
}

func (a *app) runCommand() *cobra.Command {
	var (
		how        launch
		file, name string
		spec       reins.AgentTaskSpec
	)
	cmd := &cobra.Command{
		Use:   "run (REQUEST | -f FILE)",
		Short: "Start a task, follow it, and print its answer",
		Long: `Start a task, follow it, and print its answer.

Steps go to stderr and the answer to stdout. At a terminal, approvals and questions are asked in place.
An interrupt leaves the task running. A REQUEST of "-" is read from stdin.`,
		Example:           "  kubectl reins run \"Why is checkout failing?\"\n  kubectl reins run -f runbook.yaml",
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.online(func(ctx context.Context, args []string) error {
			task, err := a.newTask(file, strings.Join(args, " "))
			if err != nil {
				return err
			}
			task.Spec.Agent = cmp.Or(spec.Agent, task.Spec.Agent)
			task.Spec.Session = cmp.Or(spec.Session, task.Spec.Session)
			task.Spec.PlanOnly = spec.PlanOnly || task.Spec.PlanOnly
			task.Name = cmp.Or(name, task.Name)
			return a.start(ctx, task, how)
		}),
	}
	cmd.Flags().StringVarP(&file, "filename", "f", "", `an AgentTask manifest, or "-" for stdin`)
	cmd.Flags().StringVar(&name, "name", "", "the task's name (default: made from the request)")
	cmd.Flags().BoolVar(&spec.PlanOnly, "plan-only", false, "store the first plan and run none of it")
	a.agentFlags(cmd, &spec)
	how.flags(cmd)
	return cmd
}

func (a *app) agentFlags(cmd *cobra.Command, spec *reins.AgentTaskSpec) {
	cmd.Flags().StringVar(&spec.Agent, "agent", "", `the Agent to ask (default "default")`)
	cmd.Flags().StringVar(&spec.Session, "session", "", "share memory with the tasks that gave this name")
	a.completeFlag(cmd, "agent", a.namesOf("Agent"))
}

// newTask makes a task from a manifest, a request, or a manifest with another request.
func (a *app) newTask(file, request string) (*reins.AgentTask, error) {
	task := &reins.AgentTask{}
	if request == "-" {
		var err error
		if request, err = a.readText(request); err != nil {
			return nil, err
		}
	}
	request = strings.TrimSpace(request)
	if request == "" && file == "" {
		return nil, errors.New(`say what you want, as in: kubectl reins run "Why is checkout failing?"`)
	}
	if file != "" {
		data, err := a.read(file, maxManifestBytes)
		if err != nil {
			return nil, err
		}
		if task, err = decodeTask(data); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	if asked := *a.flags.Namespace; asked != "" && task.Namespace != "" && asked != task.Namespace {
		return nil, fmt.Errorf("%s is for namespace %s, not %s", file, task.Namespace, asked)
	}
	task.Spec.Input = cmp.Or(request, task.Spec.Input)
	task.ObjectMeta = metav1.ObjectMeta{
		Namespace: cmp.Or(task.Namespace, a.namespace), Name: task.Name, Labels: task.Labels, Annotations: task.Annotations,
		GenerateName: cmp.Or(task.GenerateName, desk.NamePrefix(task.Spec.Input)),
	}
	return task, nil
}

// create makes a task in the person's name.
func (a *app) create(ctx context.Context, task *reins.AgentTask) error {
	err := a.desk.Start(ctx, task)
	switch {
	case errors.Is(err, desk.ErrNoAgent):
		return fmt.Errorf("%w; choose one with --agent, or make one with: %s", err, a.hint(task.Namespace, "init"))
	case apierrors.IsAlreadyExists(err):
		return fmt.Errorf("task %s exists, and a task runs once; give another --name, or run: %s",
			task.Name, a.hint(task.Namespace, "retry", task.Name))
	}
	return err
}

// start creates a task and follows it to its end.
func (a *app) start(ctx context.Context, task *reins.AgentTask, how launch) error {
	if err := a.create(ctx, task); err != nil {
		return err
	}
	if how.detach {
		return a.printObject(cmp.Or(how.format.value, "name"), task)
	}
	return a.followToEnd(ctx, a.err, task, how.format.value)
}

// followToEnd follows a task and prints how it ended. Its error is the exit code.
func (a *app) followToEnd(ctx context.Context, progress *screen, task *reins.AgentTask, format string) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	w := a.newWatcher(ctx, progress, task)
	if format == "" {
		err = w.untilEnded(ctx)
	} else if err = w.until(ctx, (*reins.AgentTask).Done); err == nil {
		err = a.printObject(format, w.task)
	}
	if errors.Is(err, exitInterrupted) {
		a.err.println("The task goes on without you.")
		a.err.println("  " + a.hint(task.Namespace, "show", task.Name, "--watch"))
		a.err.println("  " + a.hint(task.Namespace, "cancel", task.Name))
	}
	return cmp.Or(err, outcome(w.task))
}

// untilEnded prints the answer as soon as there is one, which may be minutes before the task has seen its alert clear.
func (w *watcher) untilEnded(ctx context.Context) error {
	if err := w.until(ctx, view.Answered); err != nil {
		return err
	}
	w.screen.facts(view.Facts(w.task))
	if err := w.printAnswer(ctx, w.screen, w.task); err != nil || w.task.Done() {
		return err
	}
	w.screen.println()
	if err := w.until(ctx, (*reins.AgentTask).Done); err != nil {
		return err
	}
	w.screen.facts(view.Aftermath(w.task))
	w.screen.ending(w.task)
	return nil
}

func (s *screen) ending(task *reins.AgentTask) {
	if ending := view.Ending(task); ending != "" {
		s.println("  " + s.paint(phaseStyles[task.Status.Phase], ending))
	}
}

func (a *app) printAnswer(ctx context.Context, progress *screen, task *reins.AgentTask) error {
	answer, err := a.desk.Contents(ctx, task).Answer(task)
	if err != nil {
		return err
	}
	progress.ending(task)
	if answer != "" {
		progress.println()
	}
	a.out.printText(answer)
	if conclusion := view.Conclusion(&task.Status); conclusion != "" {
		progress.println("\n" + progress.paint(bold, "Conclusion:") + " " + conclusion)
	}
	if evidence := view.Evidence(task.Status.Evidence); evidence != "" {
		progress.block("Evidence, checked against the output of these steps", evidence, plain)
	}
	return nil
}

func outcome(task *reins.AgentTask) error {
	return map[reins.Phase]error{reins.PhaseFailed: exitFailed, reins.PhaseCancelled: exitCancelled}[task.Status.Phase]
}

func (a *app) chatCommand() *cobra.Command {
	var spec reins.AgentTaskSpec
	cmd := &cobra.Command{
		Use:   "chat",
		Short: "Run one task for each line that you type, in one session",
		Args:  takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.online(func(ctx context.Context, _ []string) error {
			spec.Session = cmp.Or(spec.Session, "chat-"+rand.String(5))
			a.err.println(a.err.paint(faint, "End with Ctrl-D. Come back with --session "+view.Command(spec.Session)+"."))
			return a.chat(ctx, spec)
		}),
	}
	a.agentFlags(cmd, &spec)
	return cmd
}

// chat runs a task for each line. Its exit code is that of the last one.
func (a *app) chat(ctx context.Context, spec reins.AgentTaskSpec) (last error) {
	for {
		if a.in.terminal {
			a.err.print("\n" + a.err.paint(bold, "> "))
		}
		var more bool
		select {
		case <-ctx.Done():
			return ctx.Err()
		case spec.Input, more = <-a.in.lines():
		}
		if !more {
			a.err.println()
			return last
		}
		if spec.Input == "" {
			continue
		}
		task := desk.Question(a.namespace, spec.Agent, spec.Input)
		task.Spec.Session = spec.Session
		if last = a.start(ctx, task, launch{}); last != nil && !errors.Is(last, exitFailed) && !errors.Is(last, exitCancelled) {
			return last
		}
	}
}

func (a *app) retryCommand() *cobra.Command {
	var how launch
	cmd := &cobra.Command{
		Use:   "retry TASK",
		Short: "Run an ended task's request again, from the start, as a new task",
		Args:  takes(1, 1), ValidArgsFunction: a.complete(a.taskNames("")),
		RunE: a.signedOnTask(func(ctx context.Context, task *reins.AgentTask, _ []string) error {
			if !task.Done() {
				return fmt.Errorf("task %s has not ended; wait for it, or run: %s", task.Name, a.hint(task.Namespace, "cancel", task.Name))
			}
			return a.start(ctx, desk.Again(task), how)
		}),
	}
	how.flags(cmd)
	return cmd
}

func (a *app) askCommand() *cobra.Command {
	var how launch
	cmd := &cobra.Command{
		Use:   "ask TASK QUESTION",
		Short: "Ask about a task, even one that waits for approval",
		Long: `Ask about a task, even one that waits for approval.

The question runs as a read-only task that sees the other's findings and open requests. Further questions about the same
task continue the conversation.`,
		Example: `  kubectl reins ask why-down "What happens to open carts if I approve this?"`,
		Args:    takes(2, math.MaxInt), ValidArgsFunction: a.complete(a.taskNames("")),
		RunE: a.signedOnTask(func(ctx context.Context, task *reins.AgentTask, words []string) error {
			question, err := desk.FollowUp(task, strings.Join(words, " "))
			if err != nil {
				return err
			}
			return a.start(ctx, question, how)
		}),
	}
	how.flags(cmd)
	return cmd
}

func (a *app) feedbackCommand() *cobra.Command {
	var comment string
	verdicts := map[string]reins.Verdict{"right": reins.VerdictRight, "wrong": reins.VerdictWrong}
	cmd := &cobra.Command{
		Use:     "feedback TASK right|wrong",
		Short:   "Say whether a task's answer was right",
		Example: `  kubectl reins feedback why-down wrong -m "The database was out of connections."`,
		Args:    takes(2, 2),
		ValidArgsFunction: a.complete(a.taskNames(""),
			func(context.Context, []string) ([]string, error) { return []string{"right", "wrong"}, nil }),
		RunE: a.signedOnTask(func(ctx context.Context, task *reins.AgentTask, words []string) error {
			verdict, known := verdicts[strings.ToLower(words[0])]
			if !known {
				return fmt.Errorf("say right or wrong, not %q", words[0])
			}
			receipt, err := a.desk.Judge(ctx, task, verdict, comment)
			a.out.printText(receipt)
			return err
		}),
	}
	cmd.Flags().StringVarP(&comment, "comment", "m", "", "what was right or wrong about it")
	return cmd
}

func (a *app) cancelCommand() *cobra.Command {
	cancel := a.signedOnTask(func(ctx context.Context, task *reins.AgentTask, _ []string) error {
		if task.Done() {
			a.out.println("Task", task.Name, "has already ended:", view.Phase(task.Status.Phase))
			return nil
		}
		if err := a.desk.Cancel(ctx, task); err != nil {
			return err
		}
		a.out.println("Task", task.Name, "is being cancelled.")
		return nil
	})
	return &cobra.Command{
		Use:   "cancel TASK...",
		Short: "End tasks and their running steps",
		Args:  takes(1, math.MaxInt), ValidArgsFunction: a.complete(a.taskNames("")),
		RunE: func(cmd *cobra.Command, names []string) (err error) {
			for _, name := range names {
				err = errors.Join(err, cancel(cmd, []string{name}))
			}
			return err
		},
	}
}
