package view

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	reins "reins.dev/reins/api/v1alpha1"
)

// Prompt is how one kind of request is put to a person.
type Prompt struct {
	// Title takes the step's id.
	Title  string
	Awaits string
}

// Prompts covers every kind of request.
var Prompts = map[reins.RequestKind]Prompt{
	reins.RequestApproval:       {"Step %s needs approval", "approval"},
	reins.RequestQuestion:       {"Step %s has a question", "an answer"},
	reins.RequestUnknownOutcome: {"Step %s may or may not have run", "someone to check what happened"},
}

// Wording is what a decision is called.
type Wording struct {
	// Verb is the command that makes it, and Word what follows the step there, if anything.
	Verb, Word string
	Label      string
	Past       string
	// Proceeds is true when the decision lets a command run.
	Proceeds bool
}

// Decisions covers every decision.
var Decisions = map[reins.Decision]Wording{
	reins.DecisionApprove:    {"approve", "", "Approve", "approved", true},
	reins.DecisionDeny:       {"deny", "", "Deny", "denied", false},
	reins.DecisionAnswer:     {"answer", "TEXT", "Answer", "answered", false},
	reins.DecisionRetry:      {"resolve", "retry", "Run again", "sent to run again", true},
	reins.DecisionMarkDone:   {"resolve", "done", "Mark as done", "marked as done", true},
	reins.DecisionMarkFailed: {"resolve", "failed", "Mark as failed", "marked as failed", false},
}

// DecideWith lists the arguments of each kubectl reins command that decides a step's request.
func DecideWith(task *reins.AgentTask, step *reins.StepStatus) (commands [][]string) {
	for _, decision := range step.Request.Kind.Decisions() {
		wording := Decisions[decision]
		commands = append(commands, append([]string{wording.Verb, task.Name, step.ID}, strings.Fields(wording.Word)...))
	}
	return commands
}

// Decided says who decided what.
func Decided(record reins.DecisionRecord) string {
	by := record.By
	if record.Via != "" {
		by += " in Slack"
	}
	return Cause(&reins.Cause{Reason: Decisions[record.Decision].Past + " by " + by, Message: record.Comment})
}

// DecisionsOn returns all the decisions on one of a step's requests.
func DecisionsOn(step *reins.StepStatus, serial int32) []reins.DecisionRecord {
	return slices.DeleteFunc(slices.Clone(step.Decisions), func(record reins.DecisionRecord) bool { return record.Serial != serial })
}

// LastDecided names everyone who decided the latest of a step's requests that has a decision.
func LastDecided(step *reins.StepStatus) string {
	var all []string
	for _, record := range DecisionsOn(step, step.Decisions[len(step.Decisions)-1].Serial) {
		all = append(all, Decided(record))
	}
	return strings.Join(all, "; ")
}

// Fate says what became of one of a step's requests, once it no longer waits for a person.
func Fate(task *reins.AgentTask, step *reins.StepStatus, serial int32) string {
	var parts []string
	for _, record := range DecisionsOn(step, serial) {
		parts = append(parts, Decided(record))
	}
	switch {
	case step.Request != nil && step.Request.Serial > serial:
		parts = append(parts, "replaced by a new request")
	case step.Error != nil && step.Error.Reason == reins.ReasonExpired:
		parts = append(parts, "expired")
	case len(parts) > 0 && (step.Request == nil || step.Request.Granted || step.Done()):
	case task.Status.End != nil:
		parts = append(parts, "closed when the task ended ("+Line(task.Status.End.Reason)+")")
	case step.Done():
		parts = append(parts, "closed ("+Note(step)+")")
	case len(parts) == 0 || step.Digest == "":
		parts = append(parts, "withdrawn, because what it asked for has changed")
	}
	return strings.Join(parts, "; ")
}

// Waiting lists the steps that need a person.
func Waiting(task *reins.AgentTask) []*reins.StepStatus {
	var steps []*reins.StepStatus
	for i := range task.Status.Steps {
		if step := &task.Status.Steps[i]; step.NeedsPerson() && task.Status.End == nil {
			steps = append(steps, step)
		}
	}
	return steps
}

// Field is one labelled part of a request. Its text is safe to show, and nothing is cut from it.
type Field struct {
	Label, Text string
}

// Card is everything that a person must see to decide a step.
type Card struct {
	Title string
	Risk  reins.Risk
	// Target warns that the step changes another namespace than its task's.
	Target string
	// Prose says why; Blocks say exactly what; Facts are the small print.
	Prose, Blocks, Facts []Field
	// Evidence is also in Prose, as the field that IsEvidence.
	Evidence []reins.Evidence
}

// NewCard lays out a step's whole request.
func NewCard(step *reins.StepStatus, request *reins.Request, now time.Time) Card {
	card := Card{Title: fmt.Sprintf(Prompts[request.Kind].Title, Line(step.ID)), Risk: request.Risk, Evidence: request.Evidence}
	switch step.TargetNamespace {
	case "":
	case "*":
		card.Target = "It can change any namespace."
	default:
		card.Target = "It changes another namespace: " + Exact(step.TargetNamespace)
	}
	add := func(to *[]Field, label, s string) {
		s = strings.TrimRight(strings.ReplaceAll(s, "\r\n", "\n"), "\n")
		if s != "" {
			*to = append(*to, Field{label, Exact(s)})
		}
	}
	add(&card.Prose, "Reason given", step.Reason)
	add(&card.Prose, evidenceLabel, Evidence(request.Evidence))
	switch {
	case request.Kind == reins.RequestQuestion:
		add(&card.Prose, "Question", request.Message)
	case request.Kind == reins.RequestUnknownOutcome:
		add(&card.Prose, "What happened", request.Message)
	case request.Serial > 1:
		add(&card.Prose, "Asked again because", request.Message)
	default:
		add(&card.Facts, "Asked because", request.Message)
	}

	add(&card.Blocks, "Command", Command(request.Command...))
	if request.Args != "{}" {
		add(&card.Blocks, "Arguments", indented(request.Args))
	}
	add(&card.Blocks, "Files handed in", Command(request.Files...))
	if request.PreviewDigest != "" {
		add(&card.Blocks, previewLabel, cmp.Or(strings.Trim(request.Preview, "\r\n"), "(no output)"))
	}

	add(&card.Facts, "Tool", step.Tool)
	if request.Kind == reins.RequestUnknownOutcome {
		add(&card.Facts, "Job", step.Job)
		if step.Args != nil {
			add(&card.Blocks, "Arguments as planned", indented(string(step.Args.Raw)))
		}
	}
	if request.Kind == reins.RequestApproval {
		add(&card.Facts, "Identity", cmp.Or(request.ServiceAccountName, "none"))
		add(&card.Facts, "Image", cmp.Or(request.Image, "toolbox"))
	}
	if request.Approvers > 1 && step.NeedsPerson() {
		add(&card.Facts, "Approvers", fmt.Sprintf("%d needed; so far %s", request.Approvers, cmp.Or(strings.Join(step.Approvers(), ", "), "nobody")))
	}
	add(&card.Facts, "Asked", Date(request.Time.Time))
	if step.OpenRequest() != nil {
		add(&card.Facts, "Expires in", duration.HumanDuration(max(request.Expires.Sub(now), 0)))
	}
	add(&card.Facts, "Digest", step.Digest)
	return card
}

// indented leaves short arguments on their one line.
func indented(args string) string {
	var out bytes.Buffer
	if len(args) <= 80 || json.Indent(&out, []byte(args), "", "  ") != nil {
		return args
	}
	return out.String()
}

const (
	previewLabel  = "Preview"
	evidenceLabel = "Evidence, checked against the output of its steps"
)

// IsEvidence reports whether the field holds the card's quotations.
func (f Field) IsEvidence() bool { return f.Label == evidenceLabel }

// Diff reports whether the field's lines may be those of a diff.
func (f Field) Diff() bool { return f.Label == previewLabel }

// DiffSign is 1 for a line that a diff adds, -1 for one that it removes, and else 0.
func DiffSign(line string) int {
	switch {
	case strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "+++"):
		return 1
	case strings.HasPrefix(line, "-") && !strings.HasPrefix(line, "---"):
		return -1
	}
	return 0
}

// Wait is when a step's latest request was open. One that still is open lasts until now.
func Wait(step *reins.StepStatus, now time.Time) (start, end time.Time) {
	start, end = step.Request.Time.Time, Until(step.CompletionTime, now)
	last := len(step.Decisions) - 1
	if last < 0 || !step.Request.Granted && step.Decisions[last].Decision != reins.DecisionRetry || step.NeedsPerson() {
		return start, end
	}
	// An Approval's time is in whole seconds, so it can seem to come before its request.
	end = step.Decisions[last].Time.Time
	if end.Before(start) {
		end = start
	}
	return start, end
}
