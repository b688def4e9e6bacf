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
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/desk"
	"reins.dev/reins/internal/view"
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

// create makes a task. It refuses one whose Agent is missing, which would otherwise keep the person waiting.
func (a *app) create(ctx context.Context, task *reins.AgentTask) error {
	agent := client.ObjectKey{Namespace: task.Namespace, Name: cmp.Or(task.Spec.Agent, "default")}
	if err := a.desk.Get(ctx, agent, &reins.Agent{}); apierrors.IsNotFound(err) {
		return fmt.Errorf("namespace %s has no Agent named %s; choose one with --agent, or make one with: %s",
			agent.Namespace, agent.Name, a.hint(agent.Namespace, "init"))
	}
	if task.Name != "" {
		task.GenerateName = ""
	}
	err := a.desk.Create(ctx, task)
	if apierrors.IsAlreadyExists(err) {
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
func (a *app) followToEnd(ctx context.Context, progress *screen, task *reins.AgentTask, format string) error {
	ended, err := a.watch(ctx, progress, task)
	if errors.Is(err, exitInterrupted) {
		a.err.println("The task goes on without you.")
		a.err.println("  " + a.hint(task.Namespace, "show", task.Name, "--watch"))
		a.err.println("  " + a.hint(task.Namespace, "cancel", task.Name))
	}
	switch {
	case err != nil:
		return err
	case format != "":
		err = a.printObject(format, ended)
	default:
		err = a.printAnswer(ctx, progress, ended)
	}
	return cmp.Or(err, outcome(ended))
}

func (a *app) printAnswer(ctx context.Context, progress *screen, task *reins.AgentTask) error {
	answer, err := a.desk.Contents(ctx, task).Answer(task)
	if err != nil {
		return err
	}
	if ending := view.Ending(task); ending != "" {
		progress.println("  " + progress.paint(phaseStyles[task.Status.Phase], ending))
	}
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
		task := &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, GenerateName: desk.NamePrefix(spec.Input)}, Spec: spec}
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
		RunE: a.onTask(func(ctx context.Context, task *reins.AgentTask, _ []string) error {
			if !task.Done() {
				return fmt.Errorf("task %s has not ended; wait for it, or run: %s", task.Name, a.hint(task.Namespace, "cancel", task.Name))
			}
			return a.start(ctx, desk.Again(task), how)
		}),
	}
	how.flags(cmd)
	return cmd
}

func (a *app) cancelCommand() *cobra.Command {
	cancel := a.onTask(func(ctx context.Context, task *reins.AgentTask, _ []string) error {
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
