package e2e_test

import (
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
)

// inbox stands in for a chat service.
type inbox struct {
	down     atomic.Bool
	mu       sync.Mutex
	messages []string
}

func (i *inbox) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if i.down.Load() {
		http.Error(w, "come back later", http.StatusServiceUnavailable)
		return
	}
	body, _ := io.ReadAll(r.Body)
	i.mu.Lock()
	defer i.mu.Unlock()
	i.messages = append(i.messages, string(body))
}

func (i *inbox) received() []string {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.Clone(i.messages)
}

func (s space) deliveries(name string) func() ([]reins.Delivery, error) {
	return func() ([]reins.Delivery, error) {
		var task reins.AgentTask
		err := cluster.Get(ctx, s.key(name), &task)
		return task.Status.Notifications, err
	}
}

var _ = Describe("Notifications", Label("notify"), func() {
	It("announces only new tasks, once, and retries without holding them up", func() {
		s, chat := newSpace(), &inbox{}
		s.object("Agent", "default", `{}`)
		s.object("AgentTask", "old", `{plan: [{id: end, type: Stop, message: Old news.}]}`)
		s.ends("old", reins.PhaseSucceeded)

		chat.down.Store(true)
		s.object("Agent", "default", `{notifications: [{name: chat, webhook: {url: %q, body: {text: "{{ message.text }}"}}}]}`, serve(chat))
		agent := &reins.Agent{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "default"}}
		Eventually(func() ([]reins.Subscription, error) {
			err := cluster.Get(ctx, s.key("default"), agent)
			return agent.Status.Subscriptions, err
		}).Should(HaveLen(4))
		s.object("AgentTask", "new", `{plan: [{id: end, type: Stop, outcome: Failed, message: "磁盘已满 <!channel>"}]}`)
		s.ends("new", reins.PhaseFailed)
		Eventually(s.deliveries("new")).Should(ConsistOf(HaveField("Error", ContainSubstring("HTTP 503: come back later"))))

		chat.down.Store(false)
		Eventually(s.deliveries("new")).Should(ConsistOf(HaveField("Delivered", true)))
		Consistently(chat.received, "1s").Should(ConsistOf(And(ContainSubstring("new failed"), ContainSubstring("磁盘已满 ＜!channel>"))))
	})

	It("announces a decision that ends its task at once", func() {
		s, chat := newSpace(), &inbox{}
		s.object("Agent", "default", `{notifications: [{name: chat, events: [Decided], webhook: {url: %q}}]}`, serve(chat))
		s.object("AgentTask", "asks", `{plan: [{id: which, type: Ask, message: Which}]}`)
		s.asks("asks", "which")
		s.plugin(0, "", "deny", "asks", "-m", "Not at night")
		Eventually(chat.received).Should(ConsistOf(And(ContainSubstring(`"decision":"Deny"`), ContainSubstring("Not at night"))))
	})
})
