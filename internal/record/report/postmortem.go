package report

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/record/archive"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/text"
)

const (
	// maxQuotedBytes bounds a request, a preview or a step's output. The answer is given whole.
	maxQuotedBytes = 4000
	// maxReadingSteps is how many steps that only read are in the timeline.
	maxReadingSteps = 30
)

// Postmortem is a task's story in Markdown. What people, alerts, Tools and models wrote stays text in it.
func Postmortem(task *reins.AgentTask, read artifact.Reader) string {
	p := &postmortem{task: task, read: read}
	p.heading()
	p.cause()
	p.changes()
	p.outcome()
	p.timeline()
	return strings.Join(p.blocks, "\n\n") + "\n"
}

type postmortem struct {
	task   *reins.AgentTask
	read   artifact.Reader
	blocks []string
}

func (p *postmortem) add(blocks ...string) {
	p.blocks = append(p.blocks, slices.DeleteFunc(blocks, func(block string) bool { return block == "" })...)
}

// unread says what is shown only in part, and why.
func (p *postmortem) unread(what string, err error) {
	if err != nil {
		p.add("Only an excerpt of " + what + " can be shown: " + line(err.Error()))
	}
}

func (p *postmortem) heading() {
	task := p.task
	title := task.Name
	if len(task.Spec.Alerts) > 0 {
		title = cmp.Or(string(task.Spec.Alerts[0].Labels["alertname"]), title)
	}
	p.add(fmt.Sprintf("# Post-mortem: %s in %s, %s", line(title), line(task.Namespace), task.CreationTimestamp.UTC().Format(time.DateOnly)))
	if !task.Done() {
		p.add("**The task has not ended, so this is a draft.**")
	}
	facts := []string{
		"Task: " + code(task.Name) + ", under Agent " + escape(view.Agent(task)),
		"Started: " + view.Date(task.CreationTimestamp.Time) + by(task.Status.StartedBy),
		"Model: " + escape(view.Usage(task.Status.Usage)),
	}
	for _, alert := range task.Spec.Alerts {
		var labels []string
		for _, name := range slices.Sorted(maps.Keys(alert.Labels)) {
			labels = append(labels, name+"="+string(alert.Labels[name]))
		}
		facts = append(facts, strings.TrimSpace("Alert: "+code(strings.Join(labels, " "))+" "+line(string(alert.Annotations["summary"]))))
	}
	p.add(line(archive.Note(task)), list(facts))
	if task.Spec.Input != "" {
		p.add("## Request", quote(text.Excerpt(task.Spec.Input, maxQuotedBytes)))
	}
}

func (p *postmortem) cause() {
	status := &p.task.Status
	p.add("## Cause")
	answer, err := p.read.Answer(p.task)
	if p.unread("the answer", err); err != nil {
		answer = status.Result
	}
	switch conclusion := view.Conclusion(status); {
	case strings.TrimSpace(answer) == "":
		p.add("The task gave no answer.")
	case conclusion != "":
		p.add(conclusion+". The task's answer was:", quote(answer))
	default:
		p.add("The task made no diagnosis. Its answer was:", quote(answer))
	}
	if status.Verdict() == reins.VerdictWrong {
		p.add("**This answer was marked wrong.**")
	}
	// A task that made a change may have given its evidence only in the request for that.
	evidence := slices.Clone(status.Evidence)
	for i := range status.Steps {
		if request := status.Steps[i].Request; request != nil {
			evidence = append(evidence, slices.DeleteFunc(slices.Clone(request.Evidence), func(e reins.Evidence) bool { return slices.Contains(evidence, e) })...)
		}
	}
	for _, quotation := range evidence {
		source := code(quotation.Step)
		if step := status.Step(quotation.Step); step != nil {
			source += " (" + code(view.Does(step)) + ")"
		}
		p.add("Evidence from the output of step "+source+":", fenced(quotation.Quote))
	}
}

func (p *postmortem) changes() {
	p.add("## Changes")
	before := len(p.blocks)
	for i := range p.task.Status.Steps {
		if step := &p.task.Status.Steps[i]; archive.MayChange(step) {
			p.change(step)
		}
	}
	if len(p.blocks) == before {
		p.add("The task neither made nor proposed a change.")
	}
}

func (p *postmortem) change(step *reins.StepStatus) {
	facts := []string{"Result: " + result(step)}
	if step.Reason != "" {
		facts = append(facts, "Reason given: "+line(step.Reason))
	}
	if step.TargetNamespace != "" {
		facts = append(facts, "Namespace changed: "+code(step.TargetNamespace))
	}
	for _, record := range step.Decisions {
		facts = append(facts, view.Date(record.Time.Time)+": "+escape(view.Decided(record)))
	}
	if len(step.Decisions) == 0 && step.Request == nil {
		facts = append(facts, "It needed no approval.")
	} else if len(step.Decisions) == 0 {
		facts = append(facts, "Nobody has approved it.")
	}
	p.add("### Step "+code(step.ID)+": "+code(view.Does(step)), list(facts))
	request, err := p.read.Request(step)
	if p.unread("the request", err); err != nil {
		request = *step.Request
	}
	if strings.TrimSpace(request.Preview) != "" {
		p.add("The preview was:", fenced(request.Preview))
	}
	if output := view.Output(step.Result); output != "" {
		p.add("Its output was:", fenced(output))
	}
}

// result says how a step went, and does not call a change made that may not have been.
func result(step *reins.StepStatus) string {
	switch {
	case step.Succeeded() && step.Result != nil && step.Result.Verified:
		return "done, and verified"
	case step.Succeeded():
		return "done"
	case !step.Done():
		return "not finished"
	case step.Attempts == 0:
		return "not run (" + escape(view.Note(step)) + ")"
	}
	return "failed (" + escape(view.Note(step)) + ")"
}

func (p *postmortem) outcome() {
	task := p.task
	facts := []string{"Task: " + escape(view.Cause(&reins.Cause{Reason: view.Phase(task.Status.Phase), Message: view.Ending(task)}))}
	for _, fact := range view.Aftermath(task) {
		facts = append(facts, fact.Label+": "+escape(fact.Text))
	}
	if len(task.Spec.Alerts) > 0 && task.Status.Outcome == nil {
		facts = append(facts, "Alert: it is not known whether it cleared")
	}
	if len(task.Status.Feedback) == 0 {
		facts = append(facts, "Verdict: nobody has given one")
	}
	if task.Done() {
		entry := archive.EntryOf(task)
		if entry.Diagnosis > 0 {
			facts = append(facts, "Time to diagnosis: "+Brief(entry.Diagnosis))
		}
		if entry.Fix > 0 {
			facts = append(facts, "Time to fix: "+Brief(entry.Fix))
		}
	}
	p.add("## Outcome", list(facts))
}

type event struct {
	time time.Time
	what string
}

func (p *postmortem) timeline() {
	task, status := p.task, &p.task.Status
	var events []event
	for _, alert := range task.Spec.Alerts {
		if start, err := time.Parse(time.RFC3339, alert.StartsAt); err == nil && !start.IsZero() && (len(events) == 0 || start.Before(events[0].time)) {
			events = []event{{start, "The alert began to fire."}}
		}
	}
	events = append(events, event{task.CreationTimestamp.Time, "The task was started" + by(status.StartedBy) + "."})
	reading := 0
	for i := range status.Steps {
		step := &status.Steps[i]
		if step.Type == reins.StepStop || step.Type == reins.StepCondition || step.StartTime == nil && step.Request == nil {
			continue
		}
		if step.Request == nil && !archive.MayChange(step) {
			if reading++; reading > maxReadingSteps {
				continue
			}
		}
		events = append(events, eventsOf(step)...)
	}
	if outcome := status.Outcome; outcome != nil && outcome.ClearedTime != nil {
		events = append(events, event{outcome.ClearedTime.Time, "The alert cleared."})
	}
	if task.Done() {
		events = append(events, event{status.CompletionTime.Time, "The task ended: " + escape(view.Phase(status.Phase)) + "."})
	}
	for _, feedback := range status.Feedback {
		events = append(events, event{feedback.Time.Time, sentence("The answer was " + escape(view.Verdict(feedback)))})
	}
	// Some times are in whole seconds, so within a second the order above is the better guide.
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.time.Unix(), b.time.Unix()) })
	rows := []string{"| Time (UTC) | What happened |", "|---|---|"}
	for _, e := range events {
		// A bar ends a cell even inside a code span.
		rows = append(rows, "| "+e.time.UTC().Format(time.DateTime)+" | "+strings.ReplaceAll(e.what, "|", `\|`)+" |")
	}
	p.add("## Timeline", strings.Join(rows, "\n"))
	if reading > maxReadingSteps {
		p.add(fmt.Sprintf("The timeline leaves out %s that only read.", view.Count(reading-maxReadingSteps, "later step")))
	}
}

func eventsOf(step *reins.StepStatus) (events []event) {
	name := "Step " + code(step.ID)
	if step.Request != nil {
		events = append(events, event{step.Request.Time.Time, name + " began to wait for " + view.Prompts[step.Request.Kind].Awaits + "."})
	}
	for _, record := range step.Decisions {
		events = append(events, event{record.Time.Time, sentence(name + " was " + escape(view.Decided(record)))})
	}
	switch {
	case step.Done():
		events = append(events, event{step.CompletionTime.Time, name + " (" + code(view.Does(step)) + "): " + result(step) + "."})
	case step.StartTime != nil:
		events = append(events, event{step.StartTime.Time, name + " (" + code(view.Does(step)) + ") began."})
	}
	return events
}

// sentence ends in a full stop, unless it ends in a comment that has its own.
func sentence(s string) string {
	if last, _ := utf8.DecodeLastRuneInString(s); unicode.Is(unicode.Sentence_Terminal, last) {
		return s
	}
	return s + "."
}

func by(user string) string {
	if user == "" {
		return ""
	}
	return " by " + line(user)
}

func list(items []string) string { return "- " + strings.Join(items, "\n- ") }

var (
	markup = regexp.MustCompile("[\\\\`*_\\[\\]<>~&$]")
	// A heading, a rule or a table's second line is one only at the start of a line.
	blockMarkup = regexp.MustCompile(`(?m)^([ \t]*(?:(?:[-+]|\d+[.)])[ \t]+)*)(#|[-=|:][-=|: \t]*$)`)
	backticks   = regexp.MustCompile("`+")
)

// escape takes text that is already safe for a terminal.
func escape(s string) string { return markup.ReplaceAllString(s, `\$0`) }

func line(s string) string { return escape(view.Line(s)) }

func quote(s string) string {
	s = blockMarkup.ReplaceAllString(escape(view.Safe(strings.TrimSpace(strings.TrimPrefix(s, "\ufeff")))), `$1\$2`)
	return "> " + strings.ReplaceAll(s, "\n", "\n> ")
}

// fence is a run of backticks that is longer than any in s.
func fence(s string, least int) string {
	for _, run := range backticks.FindAllString(s, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func code(s string) string {
	if s = view.Line(s); s == "" {
		return ""
	}
	if strings.Contains(s, "`") {
		s = " " + s + " "
	}
	return fence(s, 1) + s + fence(s, 1)
}

func fenced(s string) string {
	s = view.Safe(text.Excerpt(strings.Trim(s, "\r\n"), maxQuotedBytes))
	return fence(s, 3) + "text\n" + s + "\n" + fence(s, 3)
}
