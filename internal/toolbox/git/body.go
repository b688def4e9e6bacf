package git

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/tool"
)

const maxQuotes = 8

// body is the pull request's text. All that others wrote is in code blocks.
func (p *proposal) body(step frame.StepContext, r review) string {
	var evidence []string
	for _, quote := range step.Evidence[:min(len(step.Evidence), maxQuotes)] {
		evidence = append(evidence, "From step "+quote.Step+":", text.Excerpt(mask.New().String(quote.Text), 1000), "")
	}
	origin := []string{
		fmt.Sprintf("Task %s, step %s, in namespace %s", step.Task, step.Step, cmp.Or(tool.Namespace(), p.subject.GetNamespace())),
		"Approved by " + cmp.Or(strings.Join(step.Approvers, ", "), "nobody: the Tool asks for no approval"),
		"Rendered at commit " + p.head.Hash.String(),
	}
	return "Reins proposes this change, and waits for a person to merge or close it. A model wrote the diagnosis.\n" +
		block("Request", text.Excerpt(mask.New().String(step.Input), 2000)) +
		block("Diagnosis", text.Excerpt(mask.New().String(step.Reason), 4000)) +
		block("Evidence", evidence...) +
		block("Rendered changes", slices.Concat(r.intro, r.rendered, r.remarks)...) +
		block("Origin", origin...)
}

// reference matches what a forge takes for a mention or for a link to an issue, which some do even in code.
var reference = regexp.MustCompile(`(\B@)(\w)|([#!])(\d)|(/issues/)(\d)`)

// block is a heading over an indented code block, which no text can end as it could a fence.
func block(heading string, lines ...string) string {
	content := strings.TrimSpace(strings.ReplaceAll(strings.Join(lines, "\n"), "\r\n", "\n"))
	if content == "" {
		return ""
	}
	var out strings.Builder
	out.WriteString("\n### " + heading + "\n\n")
	for line := range strings.SplitSeq(content, "\n") {
		out.WriteString("    " + reference.ReplaceAllString(printable(line), "${1}${3}${5}\u2060${2}${4}${6}") + "\n")
	}
	return out.String()
}
