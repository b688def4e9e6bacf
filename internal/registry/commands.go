package registry

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/expr"
)

var (
	commandLanguage = expr.New("args")

	shell       = regexp.MustCompile(`^(a|ba|da|k|mk|z|c|tc|fi)?sh$`)
	interpreter = regexp.MustCompile(`^(python|pypy|perl|ruby|php|lua|node|nodejs|deno|bun|pwsh|Rscript|tclsh|[gmn]?awk|sed)[0-9.]*$`)
	wrapper     = regexp.MustCompile(`^(env|busybox|nice|nohup|exec|timeout|setsid|stdbuf)$`)
	// wrapperOperand is what a wrapper takes before the program: an option, a variable or a number.
	wrapperOperand = regexp.MustCompile(`^(-|\w+=|[0-9.]+[smhd]?$)`)
	// valueFlag is an interpreter's option whose value is the next element, and is not the script.
	valueFlag  = regexp.MustCompile(`^-[vFIWX]$`)
	scriptFlag = regexp.MustCompile(`^(-[A-Za-z]*[ceE]|--eval|--command|--expression|-Command)$`)
	variable   = regexp.MustCompile(`^\w+=`)
	// shellValueFlag is a shell's option whose value is the next element, as in -euo pipefail.
	shellValueFlag = regexp.MustCompile(`^([-+][A-Za-z]*[oO][A-Za-z]*|--rcfile|--init-file)$`)
	// plainArgument matches an expression that is just one argument.
	plainArgument   = regexp.MustCompile(`^\s*args\.([A-Za-z_]\w*)\s*$`)
	argumentInBrace = regexp.MustCompile(`\{\{\s*args\b`)
)

func (t *Tool) checkCommands() error {
	var faults []error
	note := func(field string, err error) {
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", field, err))
		}
	}
	note("command", t.checkCommand(t.Spec.Command))
	note("preview", t.checkCommand(t.Spec.Preview))
	note("verify", t.checkCommand(t.Spec.Verify))
	note("lock", t.checkTemplate(t.Spec.Lock))
	if argumentInBrace.MatchString(t.Spec.Script) {
		note("script", errors.New("a script is not a template: read the argument NAME from $ARG_NAME"))
	}
	if t.Spec.Script != "" {
		note("parameters", t.checkVariableNames())
	}
	if slices.ContainsFunc(t.Spec.Interpreter, expr.IsTemplate) {
		note("interpreter", errors.New("cannot hold a template"))
	}
	if t.Spec.MCP != nil && (expr.IsTemplate(t.Spec.MCP.URL) || slices.ContainsFunc(t.Spec.MCP.Command, expr.IsTemplate)) {
		note("mcp", errors.New("cannot hold a template"))
	}
	return errors.Join(faults...)
}

func (t *Tool) checkCommand(command reins.Command) error {
	for i, element := range command {
		if expr.IsTemplate(element) && isCode(command, i) {
			return fmt.Errorf(`element %d is a program or a script, where an argument would become code: pass it after the script, and read it as "$1"`, i)
		}
		if err := t.checkTemplate(element); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tool) checkTemplate(template string) error {
	for _, part := range expr.Split(template) {
		if name := plainName(part); name != "" && t.schema.Properties[name] == nil && t.schema.AdditionalProperties == false {
			return fmt.Errorf("args.%s is not in parameters", name)
		}
	}
	return commandLanguage.CheckTemplate(template)
}

func plainName(part expr.Part) string {
	if match := plainArgument.FindStringSubmatch(part.Text); match != nil && part.Expression {
		return match[1]
	}
	return ""
}

// isCode reports whether an element of a command is the program, or part of what an interpreter runs.
func isCode(command reins.Command, index int) bool {
	program := 0
	for program < index && wrapper.MatchString(path.Base(command[program])) {
		for program++; program < index && wrapperOperand.MatchString(command[program]); {
			program++
		}
	}
	if program == index {
		return index == 0 || !variable.MatchString(command[index])
	}
	for at, element := range command[:index] {
		name, between := path.Base(element), command[at+1:index]
		if !shell.MatchString(name) && !interpreter.MatchString(name) {
			continue
		}
		flag := slices.IndexFunc(between, scriptFlag.MatchString)
		// Further along, a word like "node" is more often an argument than a program.
		if flag < 0 && at != program {
			continue
		}
		// A shell's -c comes last among its script flags; other interpreters take -e many times.
		if shell.MatchString(name) {
			flag = slices.IndexFunc(between, func(element string) bool {
				return len(element) > 1 && element[0] == '-' && element[1] != '-' && strings.Contains(element, "c")
			})
			return !hasShellOperand(between[max(flag, 0):])
		}
		return isScript(between, command[index])
	}
	return false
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

var notInVariable = regexp.MustCompile(`[^A-Z0-9]`)

func variableName(argument string) string {
	return "ARG_" + notInVariable.ReplaceAllString(strings.ToUpper(argument), "_")
}

func (t *Tool) checkVariableNames() error {
	seen := map[string]bool{}
	for name := range t.schema.Properties {
		if seen[variableName(name)] {
			return errors.New("two arguments would reach the script in one variable: give them names that differ in their letters or digits")
		}
		seen[variableName(name)] = true
	}
	return nil
}
