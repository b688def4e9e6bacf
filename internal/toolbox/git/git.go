// Package git is reins-git: the programs behind the set git. It is apart from reins-tool, so that other steps do not
// load the libraries for Git, Kustomize and Helm.
package git

import (
	"context"
	"errors"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"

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
	if len(commandLine) == 0 {
		return errors.New("usage: reins-git NAME [--preview | --await [--wait DURATION]]")
	}
	command := tool.NewCommand(commandLine, stdout, stderr)
	program, known := Programs[command.Name]
	if !known {
		return tool.NotFound("tool", command.Name, slices.Collect(maps.Keys(Programs)))
	}
	defer confineLibraries()()
	return command.Run(ctx, program, "await")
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
