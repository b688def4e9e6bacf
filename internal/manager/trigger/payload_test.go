package trigger

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/storm"
)

// FuzzPayload checks that whatever parses becomes tasks that the API server would take, and loses no alert.
func FuzzPayload(f *testing.F) {
	huge := storm.Firing("alertname", strings.Repeat("磁", 9000), strings.Repeat("k", 999), "\x00")
	huge.Annotations, huge.GeneratorURL = map[string]reins.AlertText{}, strings.Repeat("u", 9000)
	for i := range 100 {
		huge.Annotations[fmt.Sprint(i)] = reins.AlertText(strings.Repeat("\x01", i*i))
	}
	for _, seed := range []string{
		storm.Payload(storm.Firing("alertname", "-A.b_", "severity", "info"), storm.Resolved("alertname", "-A.b_")),
		storm.Payload(huge, huge, huge), `{"alerts":[null]}`, `{"alerts":null}`, `{"alerts":{}}`, `{"alerts":[{"labels":{"":"\ud800"}}],"alerts":[]}`,
	} {
		f.Add([]byte(seed))
	}
	trigger := newTrigger(f, `{alertmanager: {maxQueued: 1000}, task: {input: "{{ alerts }}{{ alerts }}", session: "{{ alert.labels.alertname }}"}}`)
	f.Fuzz(func(t *testing.T, body []byte) {
		p, err := parse(body)
		if err != nil {
			return
		}
		g := NewWithT(t)
		news, _, err := gather(trigger, p, byName)
		g.Expect(err).NotTo(HaveOccurred())
		var counts reins.AlertCounts
		for _, d := range decide(trigger, news, history{}, epoch) {
			count(&counts, d)
			if d.outcome != start {
				continue
			}
			task := incidentTask(trigger, d, mask.New())
			g.Expect(validation.IsDNS1123Label(task.Name)).To(BeEmpty())
			g.Expect(len(text.JSON(task))).To(BeNumerically("<", 512<<10))
			g.Expect(len(task.Spec.Input) <= 65536 && len(task.Spec.Session) <= 253 && utf8.ValidString(task.Spec.Input)).To(BeTrue())
			g.Expect(len(task.Spec.Alerts)).To(And(BeNumerically(">", 0), BeNumerically("<=", 20)))
			for _, alert := range task.Spec.Alerts {
				g.Expect(len(alert.Labels) <= 64 && len(alert.Annotations) <= 64 && len(alert.GeneratorURL) <= 2048).To(BeTrue())
				for _, value := range alert.Labels {
					g.Expect(len(value)).To(BeNumerically("<=", 4096))
				}
			}
		}
		g.Expect(counts.Started + counts.Folded + counts.Resolved + counts.Refused).To(BeEquivalentTo(len(p.Alerts)))
	})
}
