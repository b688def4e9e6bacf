package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/triage"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/text"
)

const lineLimit = 400

// Line makes untrusted text fit for one line.
func Line(s string) string { return text.Line(Safe(text.Head(s, 4*lineLimit)), lineLimit) }

// Phase is a phase in words. An object that the manager has not seen yet is pending.
func Phase(phase reins.Phase) string {
	if phase == reins.PhaseWaitingHuman {
		return "Needs you"
	}
	return Line(string(cmp.Or(phase, reins.PhasePending)))
}

// Mark is a phase as one character, so that colour is never the only sign of it.
func Mark(phase reins.Phase) string {
	return cmp.Or(map[reins.Phase]string{
		reins.PhaseRunning: "●", reins.PhaseWaitingHuman: "!", reins.PhaseSucceeded: "✓",
		reins.PhaseFailed: "✗", reins.PhaseCancelled: "■", reins.PhaseSkipped: "–",
	}[phase], "○")
}

// Duration is a length of time to about three figures.
func Duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", max(d, 0).Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return duration.HumanDuration(d)
}

// Elapsed is the time from start to end, or to now if there is no end yet. Without a start it is empty.
func Elapsed(start, end *metav1.MicroTime, now time.Time) string {
	if start == nil {
		return ""
	}
	return Duration(Until(end, now).Sub(start.Time))
}

// Until is end, or now if there is none yet.
func Until(end *metav1.MicroTime, now time.Time) time.Time {
	if end == nil {
		return now
	}
	return end.Time
}

// Count is a number with its noun.
func Count[N int | int32 | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Tokens says what model calls used and cost.
func Tokens(tokens reins.Tokens) string {
	s := fmt.Sprintf("%d tokens in, %d out", tokens.InputTokens, tokens.OutputTokens)
	if tokens.CachedTokens > 0 {
		s += fmt.Sprintf(", %d cached", tokens.CachedTokens)
	}
	if tokens.Cost != "" {
		s += ", cost " + Line(tokens.Cost)
	}
	if tokens.Estimated {
		s += " (estimated)"
	}
	return s
}

// Usage says how much of a model a task has used.
func Usage(usage reins.Usage) string {
	if usage.ModelCalls == 0 {
		return "no model calls"
	}
	return Count(usage.ModelCalls, "model call") + ", " + Tokens(usage.Tokens)
}

// Rounds cuts a task's steps into its rounds.
func Rounds(steps []reins.StepStatus) (rounds [][]reins.StepStatus) {
	start := 0
	for i := range steps {
		if i+1 == len(steps) || steps[i+1].Round != steps[i].Round {
			rounds, start = append(rounds, steps[start:i+1]), i+1
		}
	}
	return rounds
}

// Does says in one line what a step does. Its expressions show as planned until it runs, or asks for approval.
func Does(step *reins.StepStatus) string {
	request := cmp.Or(step.Request, &reins.Request{})
	switch step.Type {
	case reins.StepToolCall:
		return Line(step.Tool + " " + arguments(step, request))
	case reins.StepCondition:
		return Line("if " + step.When)
	case reins.StepModelCall:
		return Line("ask the model: " + step.Prompt)
	case reins.StepAsk:
		return Line("ask a person: " + cmp.Or(request.Message, step.Message))
	case reins.StepDelegate:
		return Line("ask Agent " + step.Agent + ": " + step.Message)
	}
	if step.Outcome == reins.OutcomeFailed {
		return "stop as failed"
	}
	return "finish"
}

func arguments(step *reins.StepStatus, request *reins.Request) string {
	if step.Args == nil && step.PlanArtifact != "" {
		return "…"
	}
	var args, resolved map[string]json.RawMessage
	if step.Args == nil || json.Unmarshal(step.Args.Raw, &args) != nil {
		return ""
	}
	// Only a request for approval has any. The Tool's defaults are among them, and would crowd the line.
	_ = json.Unmarshal([]byte(request.Args), &resolved)
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(args)) {
		value := cmp.Or(string(resolved[name]), string(args[name]))
		if ran, known := step.ResolvedArgs[name]; known && resolved[name] == nil {
			value = text.JSON(ran)
		}
		var word string
		if json.Unmarshal([]byte(value), &word) == nil && value != "null" {
			value = word
			if !bareWord.MatchString(word) {
				value = text.JSON(word)
			}
		}
		pairs = append(pairs, name+"="+value)
	}
	return strings.Join(pairs, " ")
}

// Cause is a reason with its explanation, in one line.
func Cause(cause *reins.Cause) string {
	if cause == nil {
		return ""
	}
	return Line(strings.TrimSuffix(cause.Reason+": "+cause.Message, ": "))
}

// Note says why a step stands as it does, if that needs saying.
func Note(step *reins.StepStatus) string {
	switch {
	case step.Error != nil:
		return Cause(step.Error)
	case step.Skipped != "":
		return Line("skipped: " + step.Skipped)
	case step.NeedsPerson():
		return "waits for " + Prompts[step.Request.Kind].Awaits
	case step.Waiting.Is(reins.WaitChild):
		return Line(step.Waiting.Message)
	case step.AwaitedSince != nil && !step.Done() && (step.Waiting.Obstacle() == nil || step.Waiting.Is(reins.WaitOutside)):
		return Cause(&reins.Cause{Reason: "has run, and now waits", Message: awaited(step)})
	case step.Waiting.Obstacle() != nil:
		return Cause(step.Waiting.Obstacle())
	case step.Type == reins.StepCondition && step.Result != nil:
		return Line(step.Result.Stdout)
	case len(step.Decisions) > 0:
		return LastDecided(step)
	case step.Child != nil && step.Done():
		return Line("answered by task " + step.Child.Key().String())
	case step.Attempts > 1:
		return Count(step.Attempts, "attempt")
	}
	return ""
}

// awaited is what a step waits for outside. While a check runs, the check before it says so.
func awaited(step *reins.StepStatus) string {
	if step.Waiting.Is(reins.WaitOutside) {
		return step.Waiting.Message
	}
	return cmp.Or(LastCheck(step), &reins.Try{Cause: &reins.Cause{}}).Cause.Message
}

// LastCheck is the latest check that found a step still waiting, or could not tell. It is nil if there is none.
func LastCheck(step *reins.StepStatus) *reins.Try {
	for _, try := range slices.Backward(step.Tries) {
		if try.Kind == reins.TryCheck && try.Cause != nil {
			return &try
		}
	}
	return nil
}

// Try says in one line how one of a step's tries went.
func Try(try reins.Try) string {
	line := fmt.Sprintf("%s: %s", try.Kind, try.Outcome)
	if try.Cause != nil {
		line += " (" + Cause(try.Cause) + ")"
	}
	if try.Pod != "" {
		line += " in pod " + try.Pod
	}
	if try.StartTime != nil {
		line += " at " + Date(try.StartTime.Time)
	}
	return Line(line)
}

// Output is what a step printed: its stdout, or else its stderr.
func Output(result *reins.Result) string {
	if result == nil {
		return ""
	}
	return strings.TrimRight(cmp.Or(result.Stdout, result.Stderr), "\r\n")
}

// Finding is a step, with a glimpse of its output.
type Finding struct {
	*reins.StepStatus
	Glimpse string
}

// Glimpse is as much of a whole text as can be taken in at a look: its first and last lines, and how many are between.
func Glimpse(whole string) string {
	const half, glimpseBytes = 4, 1600
	lines := strings.Split(whole, "\n")
	if hidden := len(lines) - 2*half; hidden > 1 {
		lines = slices.Concat(lines[:half], []string{fmt.Sprintf("[... %d more lines ...]", hidden)}, lines[half+hidden:])
	}
	for i := range lines {
		lines[i] = text.Clip(strings.TrimSuffix(lines[i], "\r"), max(glimpseBytes/len(lines), lineLimit))
	}
	return Safe(strings.Join(lines, "\n"))
}

// Ending says why a task ended, unless its answer says it all.
func Ending(task *reins.AgentTask) string {
	end := task.Status.End
	if end == nil || end.Reason == reins.ReasonCompleted || end.Reason == reins.ReasonStopped ||
		end.Message != "" && strings.Contains(task.Status.Result, end.Message) {
		return ""
	}
	return Cause(end)
}

// Findings are the steps whose output best explains why a step is wanted: all that it quotes or depends
// on, the task's triage, and then the latest. They come in the order planned.
func Findings(task *reins.AgentTask, wanted *reins.StepStatus) []*reins.StepStatus {
	const usual, most = 3, 12
	var near, far []int
	for i := range slices.Backward(task.Status.Steps) {
		step := &task.Status.Steps[i]
		switch {
		case !step.Done() || step.Type == reins.StepCondition || step.Type == reins.StepStop || Output(step.Result) == "":
		case slices.Contains(wanted.DependsOn, step.ID) || isQuoted(step.ID, wanted.Evidence) || triage.Is(task, step):
			near = append(near, i)
		default:
			far = append(far, i)
		}
	}
	chosen := slices.Concat(near, far)
	var steps []*reins.StepStatus
	for _, i := range slices.Sorted(slices.Values(chosen[:min(max(usual, len(near)+1), most, len(chosen))])) {
		steps = append(steps, &task.Status.Steps[i])
	}
	return steps
}

// Reply is what came back from a model call.
func Reply(exchange model.Exchange) string {
	if exchange.Error != nil {
		return "error: " + exchange.Error.Message
	}
	if exchange.Reply == nil {
		return ""
	}
	lines := []string{exchange.Reply.Text}
	for _, call := range exchange.Reply.Calls {
		lines = append(lines, call.Name+" "+call.Arguments)
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
