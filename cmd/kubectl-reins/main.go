// Command kubectl-reins is the kubectl plugin for Reins.
package main

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"reins.dev/reins/internal/people/cli"
)

func main() {
	// The libraries' logs repeat the errors that the commands report, and would break the live view.
	klog.SetLogger(logr.Discard())
	log.SetLogger(logr.Discard())

	args := os.Args[1:]
	// kubectl completes a plugin's arguments by running a program of this name, so a link is all it takes.
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl_complete-") {
		args = append([]string{"__complete"}, args...)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first interrupt, a second one ends the process, whatever it is reading.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, args, genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr}))
}
