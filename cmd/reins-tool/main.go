// Command reins-tool runs one of the built-in tools.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"k8s.io/klog/v2"

	"reins.dev/reins/internal/toolbox"
	"reins.dev/reins/internal/toolbox/tool"
)

func main() {
	// A model reads stderr. client-go would log there each request that is dropped because another has failed.
	klog.SetSlogLogger(slog.New(slog.DiscardHandler))
	if err := toolbox.Main(context.Background(), os.Args[1:], os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(tool.ExitCode(err))
	}
}
