//go:build linux

package runner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Probe checks the commands that a file lists by Tool, and runs none of them. A built-in program, which comes with its
// arguments, checks those itself. It writes a line for each Tool that cannot run.
func Probe(file string, out io.Writer) error {
	var commands map[string][][]string
	listed, err := os.ReadFile(file)
	if err = cmp.Or(err, json.Unmarshal(listed, &commands)); err != nil {
		return err
	}
	broken := 0
	for _, tool := range slices.Sorted(maps.Keys(commands)) {
		for _, command := range commands[tool] {
			if fault := probe(command); fault != "" {
				fmt.Fprintf(out, "%s: %s\n", tool, strings.Join(strings.Fields(fault), " "))
				broken++
				break
			}
		}
	}
	if broken > 0 {
		return fmt.Errorf("%d of %d Tools cannot run", broken, len(commands))
	}
	return nil
}

func probe(command []string) (fault string) {
	if _, err := exec.LookPath(command[0]); err != nil {
		return fmt.Sprintf("its image has no program %q", command[0])
	}
	if len(command) == 1 {
		return ""
	}
	said, err := exec.Command(command[0], append([]string{"--check"}, command[1:]...)...).CombinedOutput()
	if err != nil {
		first, _, _ := strings.Cut(string(said), "\n")
		return fmt.Sprintf("the command %q is broken: %s", strings.Join(command, " "), cmp.Or(first, err.Error()))
	}
	return ""
}
