// Command reins-tool runs one of the built-in tools.
package main

import (
	"reins.dev/reins/internal/toolbox"
	"reins.dev/reins/internal/toolbox/tool"
)

func main() { tool.Exit(toolbox.Main) }
