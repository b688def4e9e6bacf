// Package git is reins-git: the programs behind the set git. It is apart from reins-tool, so that other steps do not
// load the libraries for Git, Kustomize and Helm.
package git

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"
	"time"

	"reins.dev/reins/internal/toolbox/tool"
)

// Programs are the tools, by name.
var Programs = map[string]tool.Program{
	"git-history":    tool.New(history),
	"revert-commit":  proposing(revert),
	"propose-change": proposing(change),
}

// Main runs the tool that the command line names, with the arguments in the file $REINS_ARGS.
func Main(ctx context.Context, commandLine []string, stdout, stderr io.Writer) error {
	// With --check in front, the rest of the command line is checked, and nothing is run.
	checkOnly := len(commandLine) > 1 && commandLine[0] == "--check"
	if checkOnly {
		commandLine = commandLine[1:]
	}
	if len(commandLine) == 0 {
		return errors.New("usage: reins-git NAME [--preview | --await [--wait DURATION]]")
	}
	program, known := Programs[commandLine[0]]
	if !known {
		return tool.NotFound("tool", commandLine[0], slices.Collect(maps.Keys(Programs)))
	}
	env, flags := tool.Env{Out: stdout, Notes: stderr}, flag.NewFlagSet(commandLine[0], flag.ContinueOnError)
	flags.SetOutput(stderr)
	var preview, await bool
	if program.Changes {
		flags.BoolVar(&preview, "preview", false, "show the pull request that would be opened")
		flags.BoolVar(&await, "await", false, "see whether it is merged and synced, and then check the workload")
		flags.DurationVar(&env.Wait, "wait", 2*time.Minute, "how long --await waits for the rollout")
	}
	switch err := flags.Parse(commandLine[1:]); {
	case err != nil:
		return err
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected %q: arguments go in the file $REINS_ARGS", flags.Arg(0))
	case checkOnly:
		return nil
	case preview:
		env.Mode = tool.Preview
	case await:
		env.Mode = tool.Verify
	}
	args, err := tool.Arguments()
	if err != nil {
		return err
	}
	defer confineLibraries()()
	return program.Run(ctx, env, args)
}

// confineLibraries takes two things of the process from Kustomize and Helm, and returns what gives them back. One is stderr,
// where they would repeat their warnings for each rendering. The other is the default transport, by which Kustomize fetches
// any URL that a transformer's configuration names.
func confineLibraries() (restore func()) {
	transport, stderr := http.DefaultTransport, os.Stderr
	http.DefaultTransport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("nothing is fetched while rendering")
	}}
	os.Stderr = nil
	log.SetOutput(io.Discard)
	return func() {
		http.DefaultTransport, os.Stderr = transport, stderr
		log.SetOutput(stderr)
	}
}
