package tool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"

	"k8s.io/klog/v2"
)

// Exit runs a program's main function, and ends the process with its error.
func Exit(main func(ctx context.Context, commandLine []string, stdout, stderr io.Writer) error) {
	// A model reads stderr. client-go would log there each request that is dropped because another has failed.
	klog.SetSlogLogger(slog.New(slog.DiscardHandler))
	err := main(context.Background(), os.Args[1:], os.Stdout, os.Stderr)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(ExitCode(err))
}

// Arguments returns the JSON in the file $REINS_ARGS.
func Arguments() ([]byte, error) {
	if Shared() && Namespace() == "" {
		return nil, errors.New("$REINS_SHARED is set, so $REINS_NAMESPACE must name the team's namespace")
	}
	args, err := os.ReadFile(os.Getenv("REINS_ARGS"))
	if err != nil {
		return nil, fmt.Errorf("$REINS_ARGS must name a file that holds the arguments as JSON: %w", err)
	}
	return args, nil
}
