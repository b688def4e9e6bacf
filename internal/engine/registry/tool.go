// Package registry checks Tools, and turns a Tool and its arguments into the exact thing to run.
package registry

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/expr"
	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/internal/text"
)

const (
	defaultTimeout       = 30 * time.Second
	defaultScriptTimeout = 60 * time.Second
)

// Tool is a Tool that has passed its checks.
type Tool struct {
	Name string
	Spec reins.ToolSpec
	// Digest is a hash of the spec.
	Digest string
	// Template is equal for Tools that can run in the same pod.
	Template string
	// Parameters is the schema of the arguments, in a form that every provider takes.
	Parameters json.RawMessage

	// IsBuiltIn is true for a tool that the manager runs itself, with no pod.
	IsBuiltIn bool

	schema *jsonschema.Schema
}

// Compile checks what the API server cannot, and prepares the Tool for use.
func Compile(name string, spec reins.ToolSpec) (*Tool, error) {
	tool := &Tool{Name: name, Spec: spec, Digest: text.Hash(name, spec)}
	if err := tool.compileSchema(); err != nil {
		return nil, fmt.Errorf("parameters: %w", err)
	}
	if err := errors.Join(tool.checkCommands(), checkSandbox(spec.Sandbox)); err != nil {
		return nil, err
	}
	pod := spec.Sandbox
	pod.Network = "" // The runner closes the network, so it makes no difference to the pod.
	tool.Template = text.Hash(pod, spec.MCP != nil, tool.PodLifetime(), frame.Version)[:16]
	return tool, nil
}

func checkSandbox(sandbox reins.Sandbox) error {
	if expr.IsTemplate(text.JSON(sandbox)) {
		return errors.New("sandbox cannot hold a template")
	}
	path := field.NewPath("sandbox")
	if faults := append(metavalidation.ValidateLabels(sandbox.Labels, path.Child("labels")),
		apivalidation.ValidateAnnotations(sandbox.Annotations, path.Child("annotations"))...); len(faults) > 0 {
		return faults.ToAggregate()
	}
	for name, limit := range sandbox.Resources.Limits {
		if limit.Sign() <= 0 {
			return fmt.Errorf("sandbox.resources.limits.%s must be above zero", name)
		}
	}
	for name, request := range sandbox.Resources.Requests {
		if request.Sign() < 0 {
			return fmt.Errorf("sandbox.resources.requests.%s must not be below zero", name)
		}
	}
	return nil
}

// NeedsApproval reports whether the Tool itself demands that a person approves each call.
func (t *Tool) NeedsApproval() bool {
	if t.Spec.Approval == "" {
		return t.Spec.Risk != reins.RiskLow
	}
	return t.Spec.Approval == reins.ApprovalAlways || t.Spec.Risk == reins.RiskHigh
}

// Idempotent reports whether a call may be tried again without asking.
func (t *Tool) Idempotent() bool { return ptr.Deref(t.Spec.Idempotent, t.Spec.Risk == reins.RiskLow) }

// Timeout bounds each of the Tool's commands.
func (t *Tool) Timeout() time.Duration {
	if t.Spec.Script != "" {
		return t.Spec.Timeout.Or(defaultScriptTimeout)
	}
	return t.Spec.Timeout.Or(defaultTimeout)
}

// LongestRun bounds the preview, the command and the check together.
func (t *Tool) LongestRun() time.Duration {
	longest := t.Timeout()
	for _, extra := range []reins.Command{t.Spec.Preview, t.Spec.Verify} {
		if len(extra) > 0 {
			longest += t.Timeout()
		}
	}
	return longest
}

// PodLifetime is the longest that a pod may live, including its wait for a step. It is in whole hours, so that Tools
// with different timeouts can share a template.
func (t *Tool) PodLifetime() time.Duration { return t.LongestRun().Truncate(time.Hour) + 2*time.Hour }
