// Package artifact keeps what is too large for a task's status, and puts the whole record back together.
package artifact

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/text"
)

// ErrMissing means that an Artifact has been deleted, or can never be read.
var ErrMissing = errors.New("part of the task's record is gone")

// Content is what one name stands for, for ever.
type Content struct {
	Name string
	Data []byte
}

// New names content after its task, its kind and its bytes, so that writing it twice is harmless.
func New(task types.UID, kind, data string) Content {
	return Content{Name: kind + "-" + text.Hash(task, data)[:32], Data: []byte(data)}
}

// CallName is the name of the Artifact that holds a model call's exchange.
func CallName(task types.UID, number int32) string {
	return fmt.Sprintf("call-%s-%d", text.Hash(task)[:24], number)
}

// Reader returns content by name. Callers must not change what it returns.
type Reader func(name string) ([]byte, error)

// whole returns the value that the named Artifact holds, or inline if there is no name.
func whole[T any](read Reader, name string, inline T) (T, error) {
	if name == "" {
		return inline, nil
	}
	var value T
	data, err := read(name)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	if err != nil {
		return value, fmt.Errorf("reading Artifact %s: %w", name, err)
	}
	return value, nil
}

// Planned returns a step as it was planned.
func (read Reader) Planned(step *reins.StepStatus) (reins.Step, error) {
	return whole(read, step.PlanArtifact, step.Step)
}

// Result returns a step's result with all of its captured output. It is empty if the step has none.
func (read Reader) Result(step *reins.StepStatus) (reins.Result, error) {
	if step.Result == nil {
		return reins.Result{}, nil
	}
	return whole(read, step.Result.Artifact, *step.Result)
}

// Request returns a step's request with nothing cut. It is empty if the step has none.
func (read Reader) Request(step *reins.StepStatus) (reins.Request, error) {
	if step.Request == nil {
		return reins.Request{}, nil
	}
	request, err := whole(read, step.Request.Artifact, *step.Request)
	request.Granted = step.Request.Granted
	return request, err
}

// Answer returns a task's whole result.
func (read Reader) Answer(task *reins.AgentTask) (string, error) {
	if task.Status.ResultArtifact == "" {
		return task.Status.Result, nil
	}
	data, err := read(task.Status.ResultArtifact)
	return string(data), err
}

// Exchange returns the request and the reply of a model call that has ended.
func (read Reader) Exchange(task *reins.AgentTask, number int32) (model.Exchange, error) {
	return whole(read, CallName(task.UID, number), model.Exchange{})
}

// HasAny reports whether one of a task's steps keeps content in an Artifact.
func HasAny(status *reins.AgentTaskStatus) bool {
	return slices.ContainsFunc(status.Steps, func(step reins.StepStatus) bool {
		return step.PlanArtifact != "" || step.Result != nil && step.Result.Artifact+step.Result.FilesArtifact != ""
	})
}
