package ledger_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/manager/ledger"
)

var now = time.Date(2027, 1, 1, 23, 0, 0, 0, time.UTC)

type book struct {
	*ledger.Ledger
	woken []string
}

func newBook() *book {
	b := &book{}
	b.Ledger = ledger.New(func(task client.ObjectKey, _ int) { b.woken = append(b.woken, task.Name) })
	return b
}

func task(name string, spec reins.AgentTaskSpec) *reins.AgentTask {
	return &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: name, UID: types.UID(name)}, Spec: spec}
}

func TestTurns(t *testing.T) {
	one := &reins.Queue{Name: "pages", MaxRunning: 1}
	for _, tc := range []struct {
		name  string
		most  int32
		specs []reins.AgentTaskSpec
		// want has the tasks, named a, b, c..., in the groups that run together.
		want string
	}{
		{"by priority, then age", 2, []reins.AgentTaskSpec{{}, {}, {Priority: 5}, {Priority: -1}, {}}, "ac be d"},
		{"a session by age alone", 9, []reins.AgentTaskSpec{{Session: "s"}, {Session: "s"}, {Session: "s", Priority: 9}, {Session: "t"}}, "ad b c"},
		{"sessions of different Agents apart", 9, []reins.AgentTaskSpec{{Session: "s"}, {Session: "s", Agent: "other"}}, "ab"},
		{"a queue's own cap", 9, []reins.AgentTaskSpec{{Queue: one}, {Queue: one, Priority: 1}, {}}, "bc a"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			b := newBook()
			var open []*reins.AgentTask
			for i, spec := range tc.specs {
				open = append(open, task(string(rune('a'+i)), spec))
				b.Arrive(open[i])
			}
			var groups []string
			for len(open) > 0 && len(groups) < 9 {
				group := ""
				open = slices.DeleteFunc(open, func(task *reins.AgentTask) bool {
					runs := b.Queued(task, task.AgentRef(), &reins.AgentSpec{MaxConcurrentTasks: tc.most}) == ""
					if runs {
						group += task.Name
						NewWithT(t).Expect(b.woken).To(ContainElement(task.Name))
					}
					return runs
				})
				for _, name := range group {
					b.Leave(client.ObjectKey{Namespace: "ns", Name: string(name)}, false)
				}
				groups = append(groups, group)
			}
			NewWithT(t).Expect(strings.Join(groups, " ")).To(Equal(tc.want))
		})
	}
}

func TestARunningTaskCountsAfterARestartUnlessItWaitsForAPerson(t *testing.T) {
	g, b, agent := NewWithT(t), newBook(), &reins.AgentSpec{MaxConcurrentTasks: 1}
	running, queued := task("running", reins.AgentTaskSpec{}), task("queued", reins.AgentTaskSpec{Priority: 9})
	running.Status.StartTime = &metav1.MicroTime{}
	b.Arrive(queued)
	b.Arrive(running)
	g.Expect(b.Queued(queued, queued.AgentRef(), agent)).To(ContainSubstring("at most 1"))
	running.Status.PausedSince, running.Status.Steps = &metav1.MicroTime{}, []reins.StepStatus{{Waiting: &reins.Wait{For: reins.WaitPerson}}}
	b.Update(running, &engine.Decision{}, now)
	g.Expect(b.woken).To(Equal([]string{"queued"}))
	g.Expect(b.Queued(queued, queued.AgentRef(), agent)).To(BeEmpty())
}

func TestALockIsRebuiltFromStatusAndOutlastsItsTaskOnlyWhileAPodWorks(t *testing.T) {
	g, b := NewWithT(t), newBook()
	holder, rival := task("holder", reins.AgentTaskSpec{}), task("rival", reins.AgentTaskSpec{})
	holder.Status.Steps = []reins.StepStatus{{Lock: "web", Tries: []reins.Try{{Kind: reins.TryRun, Outcome: reins.TryRunning}}}}
	b.Arrive(holder)
	g.Expect(b.Claim(rival, []string{"ns/db", "ns/web"})).To(BeFalse())
	g.Expect(b.Locks(holder)).To(BeEmpty())
	g.Expect(b.Leave(client.ObjectKeyFromObject(holder), true)).To(BeTrue())
	g.Expect(b.Locks(rival)).To(Equal(map[string]string{"ns/web": "task holder"}))
	b.Update(rival, &engine.Decision{AwaitedLocks: []string{"ns/web"}}, now)
	g.Expect(b.Leave(client.ObjectKeyFromObject(holder), false)).To(BeFalse())
	g.Expect(b.woken).To(Equal([]string{"rival"}))
	g.Expect(b.Claim(rival, []string{"ns/db", "ns/web"})).To(BeTrue())
}

func TestTheDaysTokensCarryOnFromStatusUntilMidnight(t *testing.T) {
	g, b := NewWithT(t), newBook()
	agent := &reins.Agent{ObjectMeta: metav1.ObjectMeta{Namespace: reins.SharedNamespace}, Status: reins.AgentStatus{
		Today: reins.DailyUsage{Date: "2027-01-01", Tokens: 100}, Teams: []reins.TeamUsage{{Namespace: "shop", Tokens: 100}},
	}}
	b.Spend(agent, "shop", 20, now)
	b.Spend(agent, "search", 3, now)
	b.Report(agent, now)
	g.Expect(agent.Status.Today.Tokens).To(BeEquivalentTo(123))
	g.Expect(agent.Status.Teams).To(Equal([]reins.TeamUsage{{Namespace: "search", Tokens: 3}, {Namespace: "shop", Tokens: 120}}))
	all, ofTeam := b.Spent(agent, "shop", now.Add(2*time.Hour))
	g.Expect(all + ofTeam).To(BeZero())
}

func TestOneTeamsStormLeavesRoomForAnother(t *testing.T) {
	g, b := NewWithT(t), newBook()
	ref, agent := reins.AgentRef{Namespace: reins.SharedNamespace, Name: "default"}, &reins.AgentSpec{MaxConcurrentTasks: 3, PerTeam: reins.TeamLimits{MaxConcurrentTasks: 2}}
	ask := func(team, name string, priority int32) string {
		asked := task(name, reins.AgentTaskSpec{Priority: priority})
		asked.Namespace = team
		return b.Queued(asked, ref, agent)
	}
	g.Expect(ask("loud", "l1", 1000) + ask("loud", "l2", 1000)).To(BeEmpty())
	g.Expect(ask("loud", "l3", 1000)).To(ContainSubstring("at most 2 tasks at once for one team"))
	g.Expect(ask("quiet", "q1", 0)).To(BeEmpty())
	g.Expect(ask("late", "a1", 0)).To(HaveSuffix("at most 3 tasks at once"))

	b.woken = nil
	b.Leave(client.ObjectKey{Namespace: "loud", Name: "l1"}, false)
	g.Expect(b.woken).To(Equal([]string{"a1"}), "the team with nothing running goes first, whatever the priorities")
}

func TestALockHoldsAcrossNamespacesOnlyOnceItsStepIsApproved(t *testing.T) {
	for decision, isFree := range map[reins.Decision]bool{reins.DecisionApprove: false, "": true} {
		b, holder := newBook(), task("holder", reins.AgentTaskSpec{})
		holder.Namespace, holder.Status.Steps = "ops", []reins.StepStatus{{
			Lock: "web", TargetNamespace: "ns", Decisions: []reins.DecisionRecord{{Decision: decision}}, Tries: []reins.Try{{Kind: reins.TryRun, Outcome: reins.TryRunning}},
		}}
		b.Arrive(holder)
		NewWithT(t).Expect(b.Claim(task("rival", reins.AgentTaskSpec{}), []string{"ns/web"})).To(Equal(isFree))
	}
}
