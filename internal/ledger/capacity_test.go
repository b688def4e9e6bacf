package ledger_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
)

// A wave is so many pods that start together, and all take the same time.
type wave struct {
	pods     int
	took     time.Duration
	template string
	after    time.Duration
}

func TestTheWindowFollowsHowPodsStart(t *testing.T) {
	const quick, slow = time.Second, 3 * time.Second
	first := wave{pods: 1, took: quick}
	for name, tc := range map[string]struct {
		waves  []wave
		window int
	}{
		"one at a time shows nothing":        {[]wave{first, first, first, first}, 3},
		"many that stay quick open it":       {[]wave{first, {pods: 20, took: quick}}, 21},
		"slow ones close it":                 {[]wave{first, {pods: 20, took: quick}, {pods: 20, took: slow}}, 0},
		"and quick ones open it again":       {[]wave{first, {pods: 3, took: slow}, {pods: 2, took: quick}}, 2},
		"another image may be slower":        {[]wave{first, {pods: 2, took: slow, template: "large"}}, 3},
		"and so may the cluster, much later": {[]wave{first, {pods: 2, took: slow, after: 2 * time.Hour}}, 3},
	} {
		b, own, at := newBook(), task("t", reins.AgentTaskSpec{}), now
		for _, w := range tc.waves {
			at = at.Add(w.after)
			pods := make([]engine.Pod, w.pods)
			for i := range pods {
				pods[i] = engine.Pod{Job: fmt.Sprint(at, i), Template: w.template, Created: at}
			}
			b.Update(own, pods, &engine.Decision{}, at)
			for i := range pods {
				pods[i].State = engine.PodReady
			}
			at = at.Add(w.took)
			// A pod is seen ready many times, and counts once.
			b.Update(own, pods, &engine.Decision{}, at)
			b.Update(own, pods, &engine.Decision{}, at.Add(time.Minute))
		}
		NewWithT(t).Expect(b.Capacity(own, at).Window).To(Equal(tc.window), name)
	}
}

func TestWhoSharesTheClusterAndWhenJobsMayBeCleared(t *testing.T) {
	g, b := NewWithT(t), newBook()
	own, other := task("own", reins.AgentTaskSpec{}), task("other", reins.AgentTaskSpec{})
	g.Expect(b.Capacity(own, now).Shared).To(BeFalse())
	b.Arrive(other)
	g.Expect(b.Capacity(own, now).Shared).To(BeTrue())

	other.Status.PausedSince = &metav1.MicroTime{}
	b.Update(other, nil, &engine.Decision{}, now)
	g.Expect(b.Capacity(own, now).Shared).To(BeFalse())
	g.Expect(b.MayClear(client.ObjectKeyFromObject(own), now)).To(BeFalse())
	g.Expect(b.MayClear(client.ObjectKeyFromObject(other), now)).To(BeTrue())

	b.Update(own, []engine.Pod{{Job: "starting"}, {Job: "stuck", Problem: &reins.Cause{}}}, &engine.Decision{}, now)
	g.Expect(b.Capacity(other, now).Starting).To(Equal(1))
	g.Expect(b.MayClear(client.ObjectKeyFromObject(other), now)).To(BeFalse())
	b.Leave(client.ObjectKeyFromObject(own), false)
	g.Expect(b.Capacity(other, now)).To(Equal(engine.Capacity{Window: 3}))
	g.Expect(b.MayClear(client.ObjectKeyFromObject(own), now)).To(BeTrue())

	b.Update(other, []engine.Pod{{Job: "starting"}}, &engine.Decision{Crowded: true}, now)
	g.Expect(b.MayClear(client.ObjectKeyFromObject(own), now)).To(BeTrue())
	g.Expect(b.MayClear(client.ObjectKeyFromObject(own), now.Add(engine.CrowdedFor))).To(BeFalse())
}
