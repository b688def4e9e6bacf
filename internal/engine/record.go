package engine

import (
	"encoding/json"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/artifact"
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
)

func sizeOf(value any) int {
	encoded, _ := json.Marshal(value) //nolint:errchkjson // API types always encode.
	return len(encoded)
}

// grow counts a value towards the status's size.
func (p *pass) grow(value any) { p.size = p.statusSize() + sizeOf(value) }

func (p *pass) statusSize() int {
	if p.size == 0 {
		p.size = sizeOf(p.status)
	}
	return p.size
}

// fits reports whether a value belongs in status, and not in an Artifact.
func (p *pass) fits(value any) bool {
	size := sizeOf(value)
	return size <= smallInlineBytes || (size <= maxInlineBytes && p.statusSize()+size <= roomyStatusBytes)
}

// excerptSize is how much of a text is kept in status.
func (p *pass) excerptSize() int {
	if p.statusSize() < roomyStatusBytes {
		return excerptBytes
	}
	return smallInlineBytes / 2
}

func (p *pass) clip(message string) string {
	message = text.Clip(message, max(p.excerptSize(), smallInlineBytes))
	p.grow(message)
	return message
}

// store adds an Artifact to the Decision, and returns its name.
func (p *pass) store(kind, data string) string {
	content := artifact.New(p.Task.UID, kind, data)
	p.out.Artifacts = append(p.out.Artifacts, content)
	return content.Name
}

func (p *pass) readArtifact(name string) ([]byte, error) {
	for _, content := range p.out.Artifacts {
		if content.Name == name {
			return content.Data, nil
		}
	}
	data, err := p.Read(name)
	if p.readErr == nil {
		p.readErr = err
	}
	return data, err
}

func (p *pass) recordStep(planned reins.Step) {
	step := reins.StepStatus{Step: planned, Round: p.status.Round}
	if !p.fits([]any{planned.Args, planned.When, planned.Prompt, planned.Message, planned.Reason, planned.Evidence}) {
		step.PlanArtifact, step.Args, step.Evidence = p.store("step", text.JSON(planned)), nil, nil
		for _, field := range []*string{&step.When, &step.Prompt, &step.Message, &step.Reason} {
			*field = text.Clip(*field, p.excerptSize()/2)
		}
	}
	p.grow(step)
	p.index[step.ID] = len(p.status.Steps)
	p.status.Steps = append(p.status.Steps, step)
}

func (p *pass) recordResult(step *reins.StepStatus, result reins.Result) {
	if len(result.Stdout) > maxInlineBytes || !p.fits(result.Stdout+result.Stderr) {
		result.Artifact = p.store("output", text.JSON(result))
		result.Stdout, result.Stderr = text.Excerpt(result.Stdout, p.excerptSize()), text.Excerpt(result.Stderr, p.excerptSize())
	}
	p.grow(result)
	step.Result = &result
}

func (p *pass) recordRequest(step *reins.StepStatus, request reins.Request) {
	if !p.fits(request) {
		request.Artifact = p.store("request", text.JSON(request))
		// Part of a command would mislead an approver, so none of it stays.
		request.Command, request.Files, request.Args, request.Evidence = nil, nil, "", nil
		request.Message, request.Preview = text.Excerpt(request.Message, p.excerptSize()), text.Excerpt(request.Preview, p.excerptSize())
	}
	p.grow(request)
	step.Request = &request
}

func (p *pass) recordAnswer(answer string) {
	if p.status.Result = answer; len(answer) > maxAnswerBytes {
		p.status.Result, p.status.ResultArtifact = text.Excerpt(answer, maxAnswerBytes), p.store("answer", answer)
	}
}
