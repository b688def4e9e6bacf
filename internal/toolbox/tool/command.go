package tool

import (
	"context"
	"flag"
	"fmt"
	"io"
	"time"
)

// Command is a command line that names a tool, such as "rollout-restart --preview".
type Command struct {
	Name    string
	Options []string
	// Flags will parse the options. A caller may add flags of its own, such as one that sets a field of Env.
	Flags *flag.FlagSet
	Env   Env
	// CheckOnly is true if --check stood in front. The rest of the line is then checked, and nothing is run.
	CheckOnly bool
}

// NewCommand takes apart a command line, which must not be empty.
func NewCommand(line []string, stdout, stderr io.Writer) *Command {
	checkOnly := line[0] == "--check" && len(line) > 1
	if checkOnly {
		line = line[1:]
	}
	flags := flag.NewFlagSet(line[0], flag.ContinueOnError)
	flags.SetOutput(stderr)
	return &Command{Name: line[0], Options: line[1:], Flags: flags, Env: Env{Out: stdout, Notes: stderr}, CheckOnly: checkOnly}
}

// Run runs a program in the mode that the options choose. verifyFlag names the flag for the mode Verify.
func (c *Command) Run(ctx context.Context, program Program, verifyFlag string) error {
	var preview, verify bool
	if program.Changes {
		c.Flags.BoolVar(&preview, "preview", false, "show what would change")
		c.Flags.BoolVar(&verify, verifyFlag, false, "check that the change took effect")
		c.Flags.DurationVar(&c.Env.Wait, "wait", 2*time.Minute, "how long --"+verifyFlag+" waits for the workload")
	}
	// A stray word must not turn a preview into the change itself.
	switch err := c.Flags.Parse(c.Options); {
	case err != nil:
		return err
	case c.Flags.NArg() > 0:
		return fmt.Errorf("unexpected %q: arguments go in the file $REINS_ARGS", c.Flags.Arg(0))
	case c.CheckOnly:
		return nil
	case preview:
		c.Env.Mode = Preview
	case verify:
		c.Env.Mode = Verify
	}
	args, err := Arguments()
	if err != nil {
		return err
	}
	return program.Run(ctx, c.Env, args)
}
