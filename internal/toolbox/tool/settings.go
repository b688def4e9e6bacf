package tool

import (
	"fmt"
	"os"
	"strings"
	"unicode"

	"reins.dev/reins/internal/runner/frame"
)

// Setting reads a variable that may have come from a file, with a byte-order mark or a line break.
func Setting(name string) string {
	return strings.TrimSpace(strings.TrimPrefix(os.Getenv(name), "\ufeff"))
}

// ListSetting reads a variable whose items are parted by commas or white space.
func ListSetting(name string) []string {
	return strings.FieldsFunc(Setting(name), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// Namespace is the task's namespace, which need not be the pod's. It is empty outside a step.
func Namespace() string { return os.Getenv(frame.NamespaceEnv) }

// Shared reports whether the Tool works for one of many teams, and so must keep to the task's namespace.
func Shared() bool { return os.Getenv(frame.SharedEnv) == "true" }

// OutsideTeam is the refusal of something that belongs to another namespace.
func OutsideTeam(what string) error {
	return fmt.Errorf("%s is outside namespace %s, to which this task keeps; go on without it, and say if another team should look", what, Namespace())
}
