// Command reins-git runs one of the built-in tools that work through Git.
package main

import (
	"reins.dev/reins/internal/toolbox/git"
	"reins.dev/reins/internal/toolbox/tool"
)

func main() { tool.Exit(git.Main) }
