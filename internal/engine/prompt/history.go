package prompt

import (
	"cmp"
	"fmt"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"regexp"
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/triage"
	"reins.dev/reins/internal/text"
)

// leastShare is the smallest excerpt that is worth showing, in tokens.
const leastShare = 60

var dataTag = regexp.MustCompile(`(?i)<(\s*/?\s*data\b)`)

// data delimits untrusted text, which cannot then end its own block.
func data(label, content string) string {
	return fmt.Sprintf("<data %s>\n%s\n</data>", label, dataTag.ReplaceAllString(strings.TrimRight(content, "\n"), `<\$1`))
}

func plainMarker(from, to int) string { return fmt.Sprintf("\n[... %d bytes cut ...]\n", to-from) }

// entry is an earlier task of the session, or a round of this one.
type entry struct {
	// through is the history up to and including this entry.
	through reins.Span
	text    string
}

func (c Context) summary() string {
	if c.Status.Memory.Summary == "" && c.Session != nil {
		return c.Session.Summary
	}
	return c.Status.Memory.Summary
}

// history returns what the summary does not cover, oldest first, each entry within share tokens.
// An entry depends on nothing that comes after it, so it reads the same in every later call.
func (c Context) history(share int, keep func(*reins.StepStatus) bool) []entry {
	var entries []entry
	span := c.Status.Memory.Covers
	if c.Session != nil {
		for _, turn := range c.Session.Turns {
			if turn.Number > span.Turn && turn.TaskUID != string(c.Task.UID) {
				span.Turn = turn.Number
				entries = append(entries, entry{span, shrink(share, share, func(each int) string { return turnText(turn, each) })})
			}
		}
	}
	rounds := map[int32][]observation{}
	for i := range c.Status.Steps {
		if step := &c.Status.Steps[i]; step.Round > span.Round && keep(step) {
			rounds[step.Round] = append(rounds[step.Round], c.observe(step).trimmed(c.window().output*mostBytesPerToken))
		}
	}
	for span.Round < c.Status.Round {
		span.Round++
		entries = append(entries, entry{span, shrink(share, c.window().output, func(each int) string {
			lines := []string{fmt.Sprintf("# Round %d", span.Round)}
			for _, seen := range rounds[span.Round] {
				lines = append(lines, seen.text(each))
			}
			return strings.Join(lines, "\n")
		})})
	}
	return entries
}

// shrink renders with ever smaller excerpts, until the whole is within limit.
func shrink(limit, each int, render func(each int) string) string {
	for ; ; each = each * 2 / 3 {
		rendered := render(each)
		if Estimate(rendered) <= limit {
			return rendered
		}
		if each <= leastShare {
			// A cut may fall inside a block, so all that is left counts as data.
			return data("cut", cut(rendered, limit*3/4, plainMarker))
		}
	}
}

func turnText(turn reins.Turn, each int) string {
	lines := []string{
		fmt.Sprintf("# Earlier in this session (%s)\nRequest: %s", turn.Phase, cut(turn.Input, each, plainMarker)),
		data("answer", cut(turn.Answer, each, plainMarker)),
	}
	if turn.Findings != "" {
		lines = append(lines, data("results", cut(turn.Findings, each, plainMarker)))
	}
	return strings.Join(lines, "\n")
}

// observation is a step with what its Artifacts hold.
type observation struct {
	*reins.StepStatus
	planned reins.Step
	result  reins.Result
	// dropped counts the bytes that trimmed took from the middle of stdout.
	dropped int
}

// trimmed keeps no more of stdout than could be shown, so that a round's outputs are not all held at once.
func (o observation) trimmed(eachEnd int) observation {
	if whole := o.result.Stdout; len(whole) > 2*eachEnd {
		o.result.Stdout = text.Head(whole, eachEnd) + text.Tail(whole, eachEnd)
		o.dropped = len(whole) - len(o.result.Stdout)
	}
	return o
}

func (c Context) observe(step *reins.StepStatus) observation {
	// The Reader's owner hears of a failed read, and discards what was built on it.
	planned, _ := c.Read.Planned(step)
	result, _ := c.Read.Result(step)
	if triage.Is(c.Task, step) {
		planned.Args = nil // They repeat the task.
	}
	return observation{StepStatus: step, planned: planned, result: result}
}

func (o observation) heading(each int) string {
	detail := cmp.Or(o.planned.When, o.planned.Prompt, o.planned.Message)
	var args any
	// The API server escapes characters such as < in what it stores.
	if o.planned.Args != nil && utiljson.Unmarshal(o.planned.Args.Raw, &args) == nil {
		detail = text.JSON(args)
	}
	what := strings.TrimSpace(cmp.Or(o.Tool, strings.TrimSpace(string(o.Type)+" "+o.Agent)) + " " + text.Line(detail, max(each, leastShare)))
	switch {
	case o.Error != nil:
		return fmt.Sprintf("%s: %s -> failed (%s)", o.ID, what, o.Error.Reason)
	case o.Skipped != "":
		return fmt.Sprintf("%s: %s -> skipped: %s", o.ID, what, o.Skipped)
	case o.result.Verified:
		return fmt.Sprintf("%s: %s -> succeeded and verified", o.ID, what)
	case o.result.Stdout == "" && o.result.Stderr == "":
		return fmt.Sprintf("%s: %s -> succeeded, with no output", o.ID, what)
	}
	return fmt.Sprintf("%s: %s -> succeeded", o.ID, what)
}

func (o observation) text(each int) string {
	lines := []string{"## " + o.heading(each)}
	if o.Error != nil {
		// An error may quote a tool's output. A denial is a person's word.
		message := text.Line(o.Error.Message, max(mostBytesPerToken*each, 300))
		// The output follows whole, so the end of it that the error quotes is left out.
		if said := strings.TrimSpace(cmp.Or(o.result.Stderr, o.result.Stdout)); said != "" {
			message = strings.TrimSuffix(message, ": "+text.LastWords(said))
		}
		if o.Error.Reason != reins.ReasonDenied {
			message = data("error", message)
		}
		lines = append(lines, message)
	}
	for _, decision := range o.Decisions {
		if decision.Decision == reins.DecisionApprove && decision.Comment != "" {
			lines = append(lines, "Approved with the comment: "+text.Line(decision.Comment, 300))
		}
	}
	for _, stream := range [][2]string{{"stdout", o.result.Stdout}, {"stderr", o.result.Stderr}} {
		if name, content := stream[0], stream[1]; content != "" {
			lines = append(lines, data(name, cut(content, each, func(from, to int) string {
				if name == "stdout" {
					to += o.dropped
				}
				return fmt.Sprintf("\n[... %d bytes cut. Get them with %s {\"step\":%q,\"stream\":%q,\"offset\":%d}, or give it \"search\" ...]\n",
					to-from, reins.ReadOutputTool, o.ID, name, from)
			})))
		}
	}
	return strings.Join(lines, "\n")
}

// Findings returns, within limit bytes, the results of a task's last steps.
func (c Context) Findings(limit int) string {
	const most = 6
	var found []string
	for i := range slices.Backward(c.Status.Steps) {
		if step := &c.Status.Steps[i]; len(found) < most && step.Type != reins.StepStop && step.Skipped == "" {
			seen := c.observe(step)
			output := strings.TrimSpace(cmp.Or(seen.result.Stdout, seen.result.Stderr))
			if step.Error != nil {
				output = step.Error.Message // It quotes the end of the output.
			}
			found = slices.Insert(found, 0, strings.TrimSpace(seen.heading(160)+"\n"+text.Excerpt(output, limit/2)))
		}
	}
	for i := range found {
		found[i] = text.Excerpt(found[i], limit/len(found))
	}
	return strings.Join(found, "\n\n")
}
