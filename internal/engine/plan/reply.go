// Package plan reads, checks and evaluates steps.
package plan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/text"
)

// The functions that stand for a Stop and an Ask when a model replies with function calls.
const (
	FinishFunction = "finish"
	AskFunction    = "ask-person"
)

const (
	// MaxBytes bounds a plan.
	MaxBytes = 256 << 10
	// maxSteps is twice what any task may have. It is checked first, since Adopt compares every two steps.
	maxSteps = 1000

	maxReasonBytes = 300
)

var errTooManySteps = fmt.Errorf("the reply has more than %d steps: send fewer", maxSteps)

var (
	thinkingStart = regexp.MustCompile(`^(<(think|thinking|thought|reasoning|seed:think)>|\[THINK\])`)
	thinkingEnd   = regexp.MustCompile(`</(think|thinking|thought|reasoning|seed:think)>|\[/THINK\]`)
	// A plan begins a line, or follows the opening of a code fence. JSON within a sentence is a quotation.
	planStart = regexp.MustCompile("(?m)(?:^|```[A-Za-z]*)[ \t]*(\\{\\s*\"|\\[\\s*[{\\]])")
)

// Parse reads the steps in a model's reply. Structured calls win over text.
func Parse(reply model.Reply, mode reins.ReplyMode) ([]reins.Step, error) {
	switch {
	case reply.CutOff:
		return nil, errors.New("the reply was cut off at the output limit: send fewer steps, with shorter texts")
	case len(reply.Calls) > maxSteps:
		return nil, errTooManySteps
	case len(reply.Calls) > 0:
		return fromCalls(reply)
	case mode == reins.ReplyFunctionCalls:
		return nil, fmt.Errorf("the reply calls no function, and text is never run: call a tool, or %s to answer", FinishFunction)
	}
	return fromText(WithoutThinking(reply.Text))
}

// WithoutThinking removes the reasoning that some models put in front of their reply. Some chat templates open the
// block themselves, so it ends at the last closing tag, unless a plan only quotes that tag.
func WithoutThinking(reply string) string {
	reply = strings.TrimSpace(strings.TrimPrefix(reply, "\ufeff"))
	for rest := reply; ; {
		tag := thinkingEnd.FindStringIndex(rest)
		if tag == nil {
			break
		}
		if end := endOfPlanAround(rest, tag[0]); end > 0 {
			rest = rest[end:]
		} else {
			reply = strings.TrimSpace(rest[tag[1]:])
			rest = reply
		}
	}
	if thinkingStart.MatchString(reply) {
		return ""
	}
	return reply
}

// endOfPlanAround returns where the first JSON document of a text ends, if it has the given place within it, or else zero.
func endOfPlanAround(s string, at int) int {
	start := planStart.FindStringSubmatchIndex(s[:at])
	if start == nil {
		return 0
	}
	var document json.RawMessage
	if err := json.NewDecoder(strings.NewReader(s[start[2]:])).Decode(&document); err != nil || start[2]+len(document) <= at {
		return 0
	}
	return start[2] + len(document)
}

func fromText(reply string) ([]reins.Step, error) {
	start := planStart.FindStringSubmatchIndex(reply)
	if start == nil {
		return nil, errors.New(`the reply holds no plan: send only JSON of the form {"steps": [...]}`)
	}
	var document json.RawMessage
	decoder := json.NewDecoder(strings.NewReader(reply[start[2]:]))
	if err := decoder.Decode(&document); err != nil {
		return nil, fmt.Errorf("the plan is not valid JSON: %w", err)
	}
	if rest := strings.TrimLeft(reply[start[2]+len(document):], ", \t"); planStart.MatchString(rest) {
		return nil, errors.New("the reply holds more than one plan: send one")
	}
	written, err := decodeSteps(document, start[0] == 0 || strings.HasPrefix(reply, "```"))
	if err != nil {
		return nil, err
	}
	if len(written) > maxSteps {
		return nil, errTooManySteps
	}
	steps := make([]reins.Step, len(written))
	for i, step := range written {
		if steps[i], err = step.step(); err != nil {
			return nil, fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return steps, nil
}

// decodeSteps takes a step with no list around it only if it is the whole reply: a line of a log can look like one.
func decodeSteps(document json.RawMessage, isWholeReply bool) ([]writtenStep, error) {
	var reply struct {
		Steps []writtenStep `json:"steps"`
		writtenStep
	}
	var err error
	if document[0] == '[' {
		err = json.Unmarshal(document, &reply.Steps)
	} else {
		err = json.Unmarshal(document, &reply)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("%s cannot be a JSON %s", cmp.Or(mismatch.Field, "a step"), mismatch.Value)
	}
	if reply.Steps == nil && reply.Type != "" && isWholeReply {
		return []writtenStep{reply.writtenStep}, err
	}
	return reply.Steps, err
}

func fromCalls(reply model.Reply) ([]reins.Step, error) {
	steps := make([]reins.Step, len(reply.Calls))
	reason := loose(text.Line(WithoutThinking(reply.Text), maxReasonBytes))
	for i, call := range reply.Calls {
		arguments := []byte(cmp.Or(strings.TrimSpace(call.Arguments), "{}"))
		written := writtenStep{Tool: call.Name, Args: arguments, Reason: reason}
		var err error
		if kind := map[string]string{FinishFunction: "Stop", AskFunction: "Ask"}[call.Name]; kind != "" {
			var given writtenStep
			err = json.Unmarshal(arguments, &given)
			written = writtenStep{Type: kind, Message: given.Message, Outcome: given.Outcome, Conclusion: given.Conclusion, Evidence: given.Evidence}
		}
		if err == nil {
			steps[i], err = written.step()
		}
		if err != nil {
			return nil, fmt.Errorf("the call of %s: %w", text.Clip(call.Name, 63), err)
		}
	}
	return steps, nil
}

// writtenStep is a step as models write it. Fields that it lacks, such as a claim to be harmless, mean nothing.
type writtenStep struct {
	ID, When, Prompt, Message, Outcome, Reason loose
	Conclusion                                 loose
	Evidence                                   looseEvidence
	Type, Tool, Agent                          string
	Args, Arguments                            json.RawMessage
	DependsOn                                  looseList
	SnakeDependsOn                             looseList `json:"depends_on"`
}

// loose is text that a model may have written as some other JSON value.
type loose string

func (l *loose) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || string(data) == "null" {
		return json.Unmarshal(data, (*string)(l))
	}
	*l = loose(data)
	return nil
}

// looseList is a list that a model may have written as its only item.
type looseList []loose

func (l *looseList) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[]loose)(l))
	}
	var only loose
	err := only.UnmarshalJSON(data)
	if only != "" {
		*l = looseList{only}
	}
	return err
}

// looseEvidence is quotations. Evidence in another form is dropped, since an answer is still worth having without it.
type looseEvidence []reins.Evidence

func (l *looseEvidence) UnmarshalJSON(data []byte) error {
	var written []struct{ Step, Quote loose }
	_ = json.Unmarshal(data, &written)
	for _, one := range written[:min(len(written), reins.MaxEvidence)] {
		if one.Quote != "" {
			*l = append(*l, reins.Evidence{Step: text.Head(string(one.Step), 63), Quote: text.Head(string(one.Quote), reins.MaxQuoteBytes)})
		}
	}
	return nil
}

var (
	separators = strings.NewReplacer("_", "", "-", "", " ", "")
	stepTypes  = map[string]reins.StepType{
		"toolcall": reins.StepToolCall, "modelcall": reins.StepModelCall, "condition": reins.StepCondition,
		"ask": reins.StepAsk, "delegate": reins.StepDelegate, "stop": reins.StepStop,
	}
	conclusions = map[string]reins.Conclusion{
		"causefound": reins.ConclusionCauseFound, "nothingwrong": reins.ConclusionNothingWrong, "inconclusive": reins.ConclusionInconclusive,
	}
	outcomes = map[string]reins.Outcome{
		"": reins.OutcomeSucceeded, "succeeded": reins.OutcomeSucceeded, "success": reins.OutcomeSucceeded,
		"failed": reins.OutcomeFailed, "failure": reins.OutcomeFailed,
	}
)

func (w writtenStep) step() (reins.Step, error) {
	step := reins.Step{
		ID: string(w.ID), Type: stepTypes[separators.Replace(strings.ToLower(w.Type))],
		When: string(w.When), Reason: text.Line(string(w.Reason), maxReasonBytes),
	}
	for _, id := range append(w.DependsOn, w.SnakeDependsOn...) {
		step.DependsOn = append(step.DependsOn, string(id))
	}
	if w.Type == "" && w.Tool != "" {
		step.Type = reins.StepToolCall
	}
	var err error
	switch step.Type {
	case reins.StepToolCall:
		step.Tool, step.Evidence = strings.TrimSpace(w.Tool), w.Evidence
		if len(w.Args) == 0 {
			w.Args = w.Arguments
		}
		step.Args, err = argsObject(w.Args)
	case reins.StepModelCall:
		step.Prompt = string(w.Prompt)
	case reins.StepAsk:
		step.Message = string(w.Message)
	case reins.StepDelegate:
		step.Agent, step.Message = strings.TrimSpace(w.Agent), string(cmp.Or(w.Message, w.Prompt))
	case reins.StepStop:
		step.Message, step.Outcome = string(w.Message), outcomes[strings.ToLower(strings.TrimSpace(string(w.Outcome)))]
		step.Conclusion, step.Evidence = conclusions[separators.Replace(strings.ToLower(string(w.Conclusion)))], w.Evidence
		if step.Outcome == "" {
			err = fmt.Errorf("the outcome is %q: it must be Succeeded or Failed", text.Clip(string(w.Outcome), 40))
		}
	case reins.StepCondition:
	default:
		err = fmt.Errorf("the type is %q: it must be ToolCall, ModelCall, Condition, Ask or Stop", text.Clip(w.Type, 40))
	}
	return step, err
}

// argsObject takes an object, or a string that holds one.
func argsObject(args json.RawMessage) (*runtime.RawExtension, error) {
	var quoted string
	if json.Unmarshal(args, &quoted) == nil {
		args = []byte(quoted)
	}
	if args = bytes.TrimSpace(args); len(args) == 0 {
		return nil, nil //nolint:nilnil // No arguments.
	}
	decoded, err := decodeArgs(&runtime.RawExtension{Raw: args})
	if err != nil {
		return nil, err
	}
	return encodeArgs(decoded), nil
}
