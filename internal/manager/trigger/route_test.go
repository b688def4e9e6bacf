package trigger

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/storm"
)

func TestAlertsGoToTheirTeamsAndOneFullQueueHoldsUpNoOther(t *testing.T) {
	r := newRig(t, `{alertmanager: {}}`)
	shared := newTrigger(t, `{alertmanager: {routeBy: [exported_namespace, namespace], maxQueued: 1}, task: {agent: sre, input: x}}`)
	shared.Namespace, r.store.Sharing = reins.SharedNamespace, true
	r.Expect(r.api.Create(t.Context(), &reins.Agent{ObjectMeta: metav1.ObjectMeta{Namespace: reins.SharedNamespace, Name: "sre"}})).To(Succeed())
	for name, agent := range map[string]string{"loud": "sre", "quiet": "sre", "typo": "srre"} {
		r.Expect(r.api.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{reins.LabelAgent: agent}}})).To(Succeed())
	}
	p := payload{Alerts: sent([]reins.Alert{
		storm.Firing("alertname", "A", "namespace", "loud"), storm.Firing("alertname", "B", "namespace", "loud"),
		storm.Firing("alertname", "C", "namespace", "loud", "exported_namespace", "quiet"), storm.Firing("alertname", "D", "namespace", "typo"),
	})}
	for range 2 {
		counts, err := r.take(t.Context(), shared, p, storm.Token)
		r.Expect(err).To(MatchError(errQueueFull))
		r.Expect(counts.Refused).To(BeEquivalentTo(1))
	}
	var got []string
	for _, task := range r.tasks() {
		got = append(got, fmt.Sprintf("%s %s %s %d", task.Spec.Alerts[0].Labels["alertname"], task.Namespace, task.Spec.Agent, len(task.OwnerReferences)))
	}
	r.Expect(got).To(ConsistOf("A loud default 0", "C quiet default 0", "D reins-shared sre 1"))

	shared.Namespace = "loud"
	r.Expect(Check(shared)).To(MatchError(ContainSubstring("only a Trigger in reins-shared")))
}

func TestATaskThatHasEndedLearnsWhenItsAlertCleared(t *testing.T) {
	r := newRig(t, `{alertmanager: {}}`)
	cleared := func(task int) string { return r.tasks()[task].Annotations[reins.AnnotationResolved] }
	resolve := func() {
		r.Expect(r.post(`{"alerts": [{"status": "resolved", "labels": {"alertname": "Down"}, "endsAt": "2026-03-01T12:07:30.5Z"}]}`)).To(HaveHTTPStatus(http.StatusOK))
	}
	r.send(storm.Firing("alertname", "Down"))
	r.end(reins.ReasonCompleted)
	r.clock = r.clock.Add(10 * time.Minute)
	resolve()
	r.Expect(cleared(0)).To(Equal("2026-03-01T12:07:30Z"))

	r.send(storm.Firing("alertname", "Down"))
	r.Expect(cleared(0)).To(BeEmpty(), "it came back during the cooldown")
	resolve()
	r.clock = r.clock.Add(2 * time.Hour)
	r.send(storm.Firing("alertname", "Down"))
	r.Expect([]string{cleared(0), cleared(1)}).To(Equal([]string{"2026-03-01T12:07:30Z", ""}), "a later incident leaves the first one's outcome alone")
}
