// Command reins-tool runs one of the built-in tools.
package main

import (
	"context"
	"fmt"
	"os"

	"reins.dev/reins/internal/toolbox"
	"reins.dev/reins/internal/toolbox/tool"
)

func main() {
	if err := toolbox.Main(context.Background(), os.Args[1:], os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(tool.ExitCode(err))
	}
}
