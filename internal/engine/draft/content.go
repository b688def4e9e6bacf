package draft

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/expr"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/text"
)

// The status budget, in bytes of JSON. With the spec and its last-applied copy, and with the results of
// the steps that are running when the limit is reached, a task stays within etcd's 1.5 MiB.
const (
	// roomyStatusBytes is the size up to which content is kept in status.
	roomyStatusBytes = 192 << 10
	// maxStatusBytes is the size that ends a task.
	maxStatusBytes = 640 << 10

	maxInlineBytes   = 16 << 10
	smallInlineBytes = 200
	maxAnswerBytes   = 32 << 10
	excerptBytes     = 2 << 10
	maxDecisions     = 32
	maxResolvedArgs  = 16
)

// SizeOf is the length of a value's JSON.
func SizeOf(value any) int {
	encoded, _ := json.Marshal(value) //nolint:errchkjson // API types always encode.
	return len(encoded)
}

// EndIfFull ends a task whose status has grown past its limit.
func (d *Draft) EndIfFull() {
	if d.size > maxStatusBytes {
		d.End(reins.ReasonLimitExceeded, fmt.Sprintf("the task's record has reached its limit of %d bytes", maxStatusBytes))
	}
}

// grow counts a value towards the status's size.
func (d *Draft) grow(value any) { d.size = d.statusSize() + SizeOf(value) }

func (d *Draft) statusSize() int {
	if d.size == 0 {
		d.size = SizeOf(d.Status)
	}
	return d.size
}

// fits reports whether a value belongs in status, and not in an Artifact.
func (d *Draft) fits(value any) bool {
	size := SizeOf(value)
	return size <= smallInlineBytes || (size <= maxInlineBytes && d.statusSize()+size <= roomyStatusBytes)
}

// excerptSize is how much of a text is kept in status.
func (d *Draft) excerptSize() int {
	if d.statusSize() < roomyStatusBytes {
		return excerptBytes
	}
	return smallInlineBytes / 2
}

// Clip shortens a message to what the status has room for.
func (d *Draft) Clip(message string) string {
	message = text.Clip(message, max(d.excerptSize(), smallInlineBytes))
	d.grow(message)
	return message
}

// Store adds an Artifact, and returns its name.
func (d *Draft) Store(kind, data string) string {
	content := artifact.New(d.Task.UID, kind, data)
	d.Artifacts = append(d.Artifacts, content)
	return content.Name
}

// withUnstored returns a Reader that also finds the Artifacts which are yet to be stored.
func (d *Draft) withUnstored(stored artifact.Reader) artifact.Reader {
	return func(name string) ([]byte, error) {
		for _, content := range d.Artifacts {
			if content.Name == name {
				return content.Data, nil
			}
		}
		data, err := stored(name)
		d.ReadErr = cmp.Or(d.ReadErr, err)
		return data, err
	}
}

// AddStep adds a step to the latest round.
func (d *Draft) AddStep(planned reins.Step) {
	step := reins.StepStatus{Step: planned, Round: d.Status.Round}
	if !d.fits([]any{planned.Args, planned.When, planned.Prompt, planned.Message, planned.Reason, planned.Evidence}) {
		step.PlanArtifact, step.Args, step.Evidence = d.Store("step", text.JSON(planned)), nil, nil
		for _, field := range []*string{&step.When, &step.Prompt, &step.Message, &step.Reason} {
			*field = text.Clip(*field, d.excerptSize()/2)
		}
	}
	d.grow(step)
	d.index[step.ID] = len(d.Status.Steps)
	d.Status.Steps = append(d.Status.Steps, step)
}

// SetResolvedArgs records what a step's arguments with expressions came to, so that the record shows what really ran.
func (d *Draft) SetResolvedArgs(step *reins.StepStatus, args registry.Args) {
	step.ResolvedArgs = nil
	var planned map[string]json.RawMessage
	if step.Args == nil || !bytes.Contains(step.Args.Raw, []byte("{{")) || json.Unmarshal(step.Args.Raw, &planned) != nil {
		return
	}
	resolved := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(planned)) {
		if bytes.Contains(planned[name], []byte("{{")) && len(resolved) < maxResolvedArgs {
			resolved[name] = text.Clip(expr.String(args[name]), smallInlineBytes)
		}
	}
	if d.fits(resolved) {
		d.grow(resolved)
		step.ResolvedArgs = resolved
	}
}

// SetResult records a step's output.
func (d *Draft) SetResult(step *reins.StepStatus, result reins.Result) {
	if len(result.Stdout) > maxInlineBytes || !d.fits(result.Stdout+result.Stderr) {
		result.Artifact = d.Store("output", text.JSON(result))
		result.Stdout, result.Stderr = text.Excerpt(result.Stdout, d.excerptSize()), text.Excerpt(result.Stderr, d.excerptSize())
	}
	d.grow(result)
	step.Result = &result
}

// SetRequest records what a step asks of a person.
func (d *Draft) SetRequest(step *reins.StepStatus, request reins.Request) {
	if !d.fits(request) {
		request.Artifact = d.Store("request", text.JSON(request))
		// Part of a command would mislead an approver, so none of it stays.
		request.Command, request.Files, request.Args, request.Evidence = nil, nil, "", nil
		request.Message, request.Preview = text.Excerpt(request.Message, d.excerptSize()), text.Excerpt(request.Preview, d.excerptSize())
	}
	d.grow(request)
	step.Request = &request
}

// AddDecision records a person's decision on a step.
func (d *Draft) AddDecision(step *reins.StepStatus, record reins.DecisionRecord) {
	record.Comment = text.Clip(record.Comment, d.excerptSize()/2)
	d.grow(record)
	step.Decisions = append(step.Decisions[max(len(step.Decisions)+1-maxDecisions, 0):], record)
}

// SetAnswer records the task's result.
func (d *Draft) SetAnswer(answer string) {
	d.Status.Result = answer
	if len(answer) > maxAnswerBytes {
		d.Status.Result, d.Status.ResultArtifact = text.Excerpt(answer, maxAnswerBytes), d.Store("answer", answer)
	}
}
