package controller

import (
	"testing"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	reins "reins.dev/reins/api/v1alpha1"
)

// client-go applies a transform a second time to the objects of a streamed list.
func TestCacheTransformsCanBeAppliedTwice(t *testing.T) {
	ended := &reins.AgentTask{Status: reins.AgentTaskStatus{CompletionTime: &metav1.MicroTime{}, End: &reins.Cause{Reason: reins.ReasonAlertResolved}}}
	ended.Status.Conditions = []metav1.Condition{{Type: reins.ConditionReady, Reason: reins.ReasonAlertResolved}}
	var options manager.Options
	Configure(&options, nil)
	for kind, settings := range options.Cache.ByObject {
		if settings.Transform == nil {
			continue
		}
		var object client.Object
		var kept OmegaMatcher
		switch kind.(type) {
		case *reins.AgentTask:
			object, kept = ended, HaveField("Status.End.Reason", reins.ReasonAlertResolved)
		case *corev1.Event:
			object = &corev1.Event{InvolvedObject: corev1.ObjectReference{Name: reins.StepPodPrefix + "a"}, Reason: "FailedCreate", Message: "refused"}
			kept = HaveField("Message", "refused")
		case *corev1.Pod:
			object, kept = &corev1.Pod{Spec: corev1.PodSpec{NodeName: "node"}}, HaveField("Spec.NodeName", "node")
		case *batchv1.Job:
			object, kept = &batchv1.Job{Status: batchv1.JobStatus{Failed: 1}}, HaveField("Status.Failed", int32(1))
		default:
			t.Fatalf("the transform of %T has no test", kind)
		}
		g := NewWithT(t)
		once, err := settings.Transform(object)
		g.Expect(once, err).To(kept)
		g.Expect(settings.Transform(once.(client.Object).DeepCopyObject())).To(Equal(once))
	}
}
