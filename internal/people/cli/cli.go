// Package cli is kubectl reins.
package cli

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/view"
)

// exit ends a command that has already said all there is to say.
type exit int

const (
	exitFailed      exit = 1
	exitTrouble     exit = 2
	exitCancelled   exit = 3
	exitInterrupted exit = 130
)

func (e exit) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// app is what all commands share.
type app struct {
	flags    *genericclioptions.ConfigFlags
	in       *keyboard
	out, err *screen

	// These are set by connect.
	desk      *desk.Desk
	namespace string
	connect   func() error
}

// Run runs one command line and returns its exit code.
func Run(ctx context.Context, args []string, streams genericiooptions.IOStreams) int {
	a := &app{
		flags: genericclioptions.NewConfigFlags(true),
		in:    newKeyboard(streams.In), out: newScreen(streams.Out), err: newScreen(streams.ErrOut),
	}
	a.connect = sync.OnceValue(a.dial)
	root := a.root()
	root.SetArgs(args)
	root.SetOut(streams.Out)
	root.SetErr(streams.ErrOut)

	err := root.ExecuteContext(ctx)
	var code exit
	switch {
	case err == nil, errors.As(err, &code):
	case ctx.Err() != nil:
		code = exitInterrupted
	default:
		if meta.IsNoMatchError(err) {
			err = fmt.Errorf("this cluster does not have Reins installed: %w", err)
		}
		a.err.println(a.err.paint(red, "error:"), view.Safe(err.Error()))
		code = exitTrouble
	}
	return int(code)
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "kubectl-reins",
		Short: "Run agent tasks, see what they do, and say yes or no",
		Long: `Run agent tasks, see what they do, and say yes or no.

Exit codes: 0 success; 1 the task or a check failed, or a replay differs; 2 the command could not do its work;
3 the task was cancelled; 130 interrupted.`,
		Annotations:  map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl reins"},
		SilenceUsage: true, SilenceErrors: true,
	}
	a.flags.AddFlags(root.PersistentFlags())
	// All of kubectl's flags work, but most would only bury each command's own.
	root.PersistentFlags().VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = flag.Name != "namespace" && flag.Name != "context" && flag.Name != "kubeconfig"
	})
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Run", a.runCommand(), a.askCommand(), a.chatCommand(), a.retryCommand(), a.cancelCommand(), a.mcpCommand())
	group("See", a.listCommand(), a.showCommand(), a.logsCommand(), a.filesCommand(), a.uiCommand())
	group("Decide", a.approveCommand(), a.denyCommand(), a.answerCommand(), a.resolveCommand(), a.feedbackCommand())
	group("Keep", a.keepCommands()...)
	group("Set up", a.initCommand(), a.doctorCommand(), a.toolCommand(), a.linkCommand(), a.versionCommand())
	a.completeFlag(root, "namespace", a.namespaceNames)
	return root
}

func (a *app) dial() error {
	config, err := a.flags.ToRESTConfig()
	if err != nil {
		return err
	}
	config.WarningHandler = rest.NewWarningWriter(a.err.Writer, rest.WarningWriterOptions{Deduplicate: true})
	if a.namespace, _, err = a.flags.ToRawKubeConfigLoader().Namespace(); err != nil {
		return err
	}
	a.desk, err = desk.New(config)
	return err
}

type action func(cmd *cobra.Command, args []string) error

// online makes a command of something that needs the cluster.
func (a *app) online(run func(ctx context.Context, args []string) error) action {
	return func(cmd *cobra.Command, args []string) error {
		if err := a.connect(); err != nil {
			return err
		}
		return run(cmd.Context(), args)
	}
}

// onTask makes a command of something that is done to the task that the first argument names.
func (a *app) onTask(run func(ctx context.Context, task *reins.AgentTask, rest []string) error) action {
	return a.online(func(ctx context.Context, args []string) error {
		task, err := a.desk.Task(ctx, a.key(args[0]))
		if err != nil {
			return fmt.Errorf("in namespace %s: %w", a.namespace, err)
		}
		return run(ctx, task, args[1:])
	})
}

// signedOnTask is onTask for something that carries the person's name. It asks for that name while it reads the task.
func (a *app) signedOnTask(run func(ctx context.Context, task *reins.AgentTask, rest []string) error) action {
	return func(cmd *cobra.Command, args []string) error {
		if a.connect() == nil {
			go a.desk.User(cmd.Context()) //nolint:errcheck // Whatever needs the name asks again, and gets the error.
		}
		return a.onTask(run)(cmd, args)
	}
}

func (a *app) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: a.namespace, Name: name}
}

// takes checks the number of arguments, and shows the form of the command when it is wrong.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}

// hint is a command to paste. It reaches the same cluster as this one, as the same person, but repeats no credential.
func (a *app) hint(namespace string, words ...string) string {
	words = append(append([]string{"kubectl", "reins"}, words...), "-n", namespace)
	repeat := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				words = append(words, flag, value)
			}
		}
	}
	repeat("--context", *a.flags.Context)
	repeat("--kubeconfig", *a.flags.KubeConfig)
	repeat("--cluster", *a.flags.ClusterName)
	repeat("--server", *a.flags.APIServer)
	repeat("--user", *a.flags.AuthInfoName)
	repeat("--as", *a.flags.Impersonate)
	repeat("--as-uid", *a.flags.ImpersonateUID)
	repeat("--as-group", *a.flags.ImpersonateGroup...)
	return view.Command(words...)
}
