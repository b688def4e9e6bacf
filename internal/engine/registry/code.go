package registry

import (
	"path"
	"regexp"
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
)

// wrapper describes a program that runs another, which follows its own options and operands.
type wrapper struct {
	// valueFlags are the letters and the long names of its options that take the next element as their value.
	valueFlags string
	operands   int
}

var wrappers = map[string]wrapper{
	"busybox": {}, "nohup": {}, "setsid": {}, "tini": {}, "dumb-init": {},
	"env": {valueFlags: "u C unset chdir"}, "exec": {valueFlags: "a"}, "nice": {valueFlags: "n adjustment"}, "ionice": {valueFlags: "c n"},
	"stdbuf": {valueFlags: "i o e"}, "time": {valueFlags: "f o"}, "timeout": {valueFlags: "k s kill-after signal", operands: 1},
	"xargs": {valueFlags: "a d E I L n P s arg-file delimiter max-args max-chars max-procs"},
	"sudo":  {valueFlags: "C D g h p R T u U chdir group user"}, "doas": {valueFlags: "C u"}, "gosu": {operands: 1}, "su-exec": {operands: 1},
	"chroot": {operands: 1}, "nsenter": {valueFlags: "t S G target"}, "flock": {valueFlags: "E w timeout", operands: 1},
}

var (
	shell       = regexp.MustCompile(`^(a|ba|da|k|mk|z|c|tc|fi)?sh$`)
	interpreter = regexp.MustCompile(`^(python|pypy|perl|ruby|php|lua|node|nodejs|deno|bun|pwsh|Rscript|tclsh|[gmn]?awk|sed)[0-9.]*$`)
	// valueFlag is an interpreter's option whose value is the next element, and is not the script.
	valueFlag  = regexp.MustCompile(`^-[vFIWX]$`)
	scriptFlag = regexp.MustCompile(`^(-[A-Za-z]*[ceE]|--eval|--command|--expression|-Command)$`)
	variable   = regexp.MustCompile(`^\w+=`)
	// envScript is the option by which env splits its value into a command.
	envScript = regexp.MustCompile(`^(-[iv]*S|--split-string=)`)
	// shellValueFlag is a shell's option whose value is the next element, as in -euo pipefail.
	shellValueFlag = regexp.MustCompile(`^([-+][A-Za-z]*[oO][A-Za-z]*|--rcfile|--init-file)$`)

	// A shellStarter hands the value of its -c to a shell, and su also lets -s choose that shell.
	shellStarter  = regexp.MustCompile(`^(su|runuser|sg|script|flock)$`)
	starterFlag   = regexp.MustCompile(`^(-[A-Za-z]*c|-s|--(session-)?command|--shell)$`)
	starterOption = regexp.MustCompile(`^(-[A-Za-z]*[cs]|--((session-)?command|shell)=)`)

	ssh = wrapper{valueFlags: "B b c D E e F I i J L l m O o P p Q R S W w"}
	// sshSetting begins a value of ssh's -o that names its setting. Those that end in Command are run by a shell.
	sshSetting = regexp.MustCompile(`^([A-Za-z]+)[= ]`)
)

// isCode reports whether an element of a command is the program, or part of what a shell or an interpreter runs.
func isCode(command reins.Command, index int) bool {
	program := programOf(command)
	if index == program || index < program && envScript.MatchString(command[index]) {
		return true
	}
	for at, element := range command[:index] {
		name, between := path.Base(element), command[at+1:index]
		// Further along, a word like "node" is more often an argument than a program.
		runs := at == program || at > 0 && command[at-1] == "--"
		switch {
		case name == "ssh" && runs:
			return isSSHCode(command[at+1:], index-at-1)
		case name == "watch" && runs:
			return index-at-1 >= wrapper{valueFlags: "n interval"}.end(command[at+1:])
		case shellStarter.MatchString(name) && (runs || at < program):
			if starterFlag.MatchString(command[index-1]) || starterOption.MatchString(command[index]) {
				return true
			}
		case shell.MatchString(name) && (at == program || slices.ContainsFunc(between, scriptFlag.MatchString)):
			// A shell's -c comes last among its script flags; other interpreters take -e many times.
			flag := slices.IndexFunc(between, func(element string) bool {
				return len(element) > 1 && element[0] == '-' && element[1] != '-' && strings.Contains(element, "c")
			})
			return !hasShellOperand(between[max(flag, 0):])
		case interpreter.MatchString(name) && (at == program || slices.ContainsFunc(between, scriptFlag.MatchString)):
			return isScript(between, command[index])
		}
	}
	return false
}

// programOf returns the index of the program that a command runs in the end, past any wrappers.
func programOf(command reins.Command) (program int) {
	for program < len(command) {
		w, wraps := wrappers[path.Base(command[program])]
		if !wraps {
			break
		}
		program += 1 + w.end(command[program+1:])
	}
	return program
}

// end returns how many of the elements that follow the wrapper are its own.
func (w wrapper) end(elements []string) int {
	operands := w.operands
	for i := 0; i < len(elements); i++ {
		switch element := elements[i]; {
		case w.takesValue(element):
			i++
		case !isOperand(element):
		case operands > 0:
			operands--
		case !variable.MatchString(element):
			return i
		}
	}
	return len(elements)
}

// takesValue allows for options that are run together, as in sudo -nu root.
func (w wrapper) takesValue(element string) bool {
	flags := strings.Fields(w.valueFlags)
	if name, long := strings.CutPrefix(element, "--"); long {
		return slices.Contains(flags, name)
	}
	first := strings.IndexFunc(element, func(letter rune) bool { return slices.Contains(flags, string(letter)) })
	return !isOperand(element) && first == len(element)-1
}

// isSSHCode reports whether an element that follows ssh is code. ssh joins all that follows the host into a shell's script.
func isSSHCode(elements []string, index int) bool {
	operands := 0
	for i := 0; i <= index; i++ {
		if ssh.takesValue(elements[i]) && operands < 2 {
			i++
		} else if isOperand(elements[i]) {
			operands++
		}
	}
	setting, isSetting := strings.CutPrefix(elements[index], "-o")
	if isSetting || index > 0 && ssh.takesValue(elements[index-1]) && strings.HasSuffix(elements[index-1], "o") {
		name := sshSetting.FindStringSubmatch(setting)
		return operands > 1 || name == nil || strings.HasSuffix(strings.ToLower(name[1]), "command")
	}
	return operands > 1
}

// hasShellOperand reports whether any of a shell's elements is neither an option nor an option's value.
func hasShellOperand(elements []string) bool {
	for i, element := range elements {
		if isOperand(element) && !strings.HasPrefix(element, "+") && (i == 0 || !shellValueFlag.MatchString(elements[i-1])) {
			return true
		}
	}
	return false
}

func isOperand(element string) bool { return !strings.HasPrefix(element, "-") }

// isScript reports whether an interpreter other than a shell would run an element, given those before it.
func isScript(before []string, element string) bool {
	hasScript, previous := false, ""
	for _, earlier := range before {
		hasScript, previous = hasScript || (isOperand(earlier) && !valueFlag.MatchString(previous)), earlier
	}
	if previous == "-v" && variable.MatchString(element) {
		return false
	}
	return !hasScript || scriptFlag.MatchString(previous) || strings.HasPrefix(element, "-e")
}
