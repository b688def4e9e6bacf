package replay

import (
	"cmp"
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/engine/memory"
	"reins.dev/reins/internal/engine/plan"
	"reins.dev/reins/internal/engine/steps"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/internal/text"
)

// past looks up in a record what the world did.
type past struct {
	record *Record
	// steps holds the recorded steps by signature, and matched those that stand for the replay's steps.
	steps   map[string][]*echo
	matched map[string]*echo
	// calls holds the model calls that are yet to be used, by the step that made them.
	calls map[string][]Exchange
}

// echo is a recorded step, with the decisions on it that are yet to be used.
type echo struct {
	*reins.StepStatus
	pending []reins.DecisionRecord
	taken   bool
}

func noArtifacts(string) ([]byte, error) { return nil, artifact.ErrMissing }

func newPast(record *Record) *past {
	p := &past{record: record, steps: map[string][]*echo{}, matched: map[string]*echo{}, calls: map[string][]Exchange{}}
	status := &record.Task.Status
	for i := range status.Steps {
		step := &status.Steps[i]
		key := signature(record.Task, noArtifacts, step)
		p.steps[key] = append(p.steps[key], &echo{StepStatus: step, pending: slices.Clone(step.Decisions)})
	}
	// Status has only the latest calls; an older one counts as the task's own.
	known := map[int32]reins.ModelCall{}
	for _, call := range status.Calls {
		known[call.Number] = call
	}
	for _, call := range record.Calls {
		made := known[call.Number]
		abandoned := made.Error != nil && made.Error.Reason == reins.ReasonInterrupted && made.RetryTime == nil
		if !abandoned && (call.Reply != nil || call.Error != nil) {
			p.calls[made.Step] = append(p.calls[made.Step], call)
		}
	}
	return p
}

// recalled rebuilds, from the steps that read it, what the task knew of other tasks.
func (p *past) recalled() draft.Past {
	task, recalled := p.record.Task, draft.Past{Outputs: map[string]string{}}
	lead := reins.MemorySpec{Verdict: reins.VerdictRight}
	for _, step := range task.Status.Steps {
		switch {
		case step.Round == 1 && strings.HasPrefix(step.ID, memory.StepPrefix):
			lead.Steps = append(lead.Steps, step.Step)
		case step.Round == 1 && step.ID == memory.LastTimeID && len(task.Spec.Alerts) > 0:
			lead.Incident = memory.IncidentOf(task)
			recalled.Memories = []reins.MemorySpec{lead}
		}
		if step.Result != nil && (step.Tool == reins.SearchIncidentsTool || step.Tool == reins.ReadTaskTool) {
			recalled.Outputs[step.ID] = step.Result.Stdout
		}
	}
	return recalled
}

// signature is what a step does, whatever it is called and however its arguments were arrived at.
func signature(task *reins.AgentTask, read artifact.Reader, step *reins.StepStatus) string {
	planned, _ := read.Planned(step)
	args, err := plan.Scope{Alerts: task.Spec.Alerts, Result: func(id string) reins.Result {
		result, _ := read.Result(cmp.Or(task.Status.Step(id), &reins.StepStatus{}))
		return result
	}}.Args(planned)
	if err != nil {
		return text.Hash(planned.Tool, planned.Args)
	}
	return text.Hash(planned.Type, planned.Tool, planned.Agent, args, planned.When, planned.Prompt, planned.Message)
}

// match prefers the step of the same id, then the first that is not taken. A call that is made once more
// than it was gets the last result again.
func (p *past) match(id, signature string) *echo {
	candidates := p.steps[signature]
	if p.matched[id] == nil && len(candidates) > 0 {
		at := slices.IndexFunc(candidates, func(e *echo) bool { return e.ID == id && !e.taken })
		if at < 0 {
			at = slices.IndexFunc(candidates, func(e *echo) bool { return !e.taken })
		}
		if at < 0 {
			last := candidates[len(candidates)-1]
			p.matched[id] = &echo{StepStatus: last.StepStatus, pending: slices.Clone(last.Decisions)}
		} else {
			p.matched[id], candidates[at].taken = candidates[at], true
		}
	}
	return p.matched[id]
}

func (p *past) nextCall(step string) (Exchange, bool) {
	calls := p.calls[step]
	if len(calls) == 0 {
		return Exchange{}, false
	}
	p.calls[step] = calls[1:]
	return calls[0], true
}

// wasCutShort reports whether something from outside may have ended the recorded task in the middle of a call.
func (p *past) wasCutShort() bool {
	status := &p.record.Task.Status
	return status.Phase == reins.PhaseCancelled || slices.ContainsFunc(status.Calls, func(call reins.ModelCall) bool {
		return call.Error != nil && call.Error.Reason == reins.ReasonInterrupted && call.RetryTime == nil
	})
}

func takes(kind reins.RequestKind) func(reins.DecisionRecord) bool {
	return func(record reins.DecisionRecord) bool {
		return slices.Contains(kind.Decisions(), record.Decision)
	}
}

// decision uses up the next recorded decision that fits a step's request, and returns it with its whole comment.
func (e *echo) decision(step *reins.StepStatus) (*reins.DecisionRecord, string) {
	at := slices.IndexFunc(e.pending, takes(step.Request.Kind))
	if at < 0 {
		return nil, ""
	}
	decided := e.pending[at]
	// An approval that a change made void, and that was not given again, must not let the step run now.
	if decided.Decision == reins.DecisionApprove && e.Attempts == 0 && e.Request != nil && decided.Serial != e.Request.Serial {
		e.pending = slices.Delete(e.pending, at, at+1)
		return e.decision(step)
	}
	e.pending = slices.Delete(e.pending, at, at+1)
	if decided.Decision == reins.DecisionAnswer && e.Result != nil {
		return &decided, e.Result.Stdout
	}
	return &decided, decided.Comment
}

// outcome is what the step's pod reported. With neither an outcome nor a fault, the step was still under way,
// or yet to start, when the task ended.
func (e *echo) outcome(preview bool, files []frame.File) (*steps.Outcome, *reins.Cause) {
	request, failure := cmp.Or(e.Request, &reins.Request{}), cmp.Or(e.Error, &reins.Cause{})
	lost := slices.ContainsFunc(e.pending, takes(reins.RequestUnknownOutcome)) || request.Kind == reins.RequestUnknownOutcome && e.Result == nil
	switch {
	case preview && e.Request != nil:
		return &steps.Outcome{Result: &frame.Result{Preview: &frame.Output{Stdout: request.Preview}, PreviewDigest: cmp.Or(request.PreviewDigest, "recorded")}}, nil
	case lost:
		_, cause, _ := strings.Cut(request.Message, ": ")
		return &steps.Outcome{Lost: reins.Cause{Reason: reins.ReasonUnknown, Message: cause}}, nil
	case e.Skipped != "" || failure.Reason == reins.ReasonInterrupted:
		return nil, nil
	case preview && e.Error == nil:
		return &steps.Outcome{Result: &frame.Result{Preview: &frame.Output{}}}, nil
	case e.Result == nil || !slices.Contains([]string{"", reins.ReasonExitCode, reins.ReasonTimeout, reins.ReasonOutOfMemory}, failure.Reason):
		return nil, cmp.Or(e.Error, &reins.Cause{Reason: reins.ReasonUnknown, Message: "the record has no result"})
	}
	ran := &frame.Result{Files: files, Command: &frame.Output{
		ExitCode: e.Result.ExitCode, Stdout: e.Result.Stdout, Stderr: e.Result.Stderr, DurationMs: e.Result.DurationMs,
		Truncated: e.Result.Truncated, StderrTruncated: e.Result.StderrTruncated,
		TimedOut: failure.Reason == reins.ReasonTimeout, OutOfMemory: failure.Reason == reins.ReasonOutOfMemory,
	}}
	if e.Result.Verified {
		ran.Verify = &frame.Output{}
	}
	return &steps.Outcome{Result: ran}, nil
}
