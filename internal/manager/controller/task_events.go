package controller

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// maxStepEvents keeps a wide plan that fails from flooding the API server.
const maxStepEvents = 5

// eventObserver records what a person would want to find in kubectl describe. A step that goes well costs no event.
type eventObserver struct{ recorder events.EventRecorder }

func (o eventObserver) Observe(before, after *reins.AgentTask) {
	record := func(kind, reason, action, message string) {
		o.recorder.Eventf(after, nil, kind, reason, action, "%s", text.Line(message, 500))
	}
	recorded := 0
	for i, step := range after.Status.Steps {
		var was reins.StepStatus
		if i < len(before.Status.Steps) {
			was = before.Status.Steps[i]
		}
		switch {
		case recorded == maxStepEvents:
			continue
		case step.Error != nil && was.Error == nil:
			record(corev1.EventTypeWarning, step.Error.Reason, "Step "+step.ID, "Step "+step.ID+" failed: "+step.Error.Message)
		case step.NeedsPerson() && step.Digest != was.Digest:
			record(corev1.EventTypeNormal, reins.ReasonWaitingHuman, "Step "+step.ID, "Step "+step.ID+" needs a person: "+step.Request.Message)
		default:
			continue
		}
		recorded++
	}
	switch status := after.Status; {
	case after.Done() && status.Phase == reins.PhaseFailed:
		record(corev1.EventTypeWarning, string(status.Phase), "End", status.End.Message)
	case after.Done():
		record(corev1.EventTypeNormal, string(status.Phase), "End", status.End.Message)
	case status.Waiting.Is(reins.WaitObject) && !before.Status.Waiting.Is(reins.WaitObject), status.ModelDownSince != nil && before.Status.ModelDownSince == nil:
		record(corev1.EventTypeWarning, status.Ready().Reason, "Wait", status.Ready().Message)
	}
}
