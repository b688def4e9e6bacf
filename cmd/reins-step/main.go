//go:build linux

// Command reins-step is the first process of a step's container.
package main

import (
	"errors"
	"fmt"
	"os"

	"reins.dev/reins/internal/runner"
	"reins.dev/reins/internal/runner/frame"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "reins-step:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	switch {
	case len(args) == 0:
		return runner.InPod().Run(os.Stdin, os.Stdout)
	case len(args) == 1 && args[0] == "probe":
		return runner.Probe(os.Getenv("REINS_ARGS"), os.Stdout)
	case len(args) == 2 && args[0] == "install":
		return runner.Install(args[1], frame.RunnerPath)
	case len(args) == 3 && args[0] == "install" && args[2] == "--toolbox":
		return runner.Install(args[1], frame.RunnerPath, frame.ToolboxPath)
	}
	return errors.New("usage: reins-step [probe | install DIR [--toolbox]]")
}
