package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
)

var _ = Describe("Schedules", Label("schedule"), func() {
	var s space
	schedule := func() reins.ScheduleStatus { return s.readyTrigger("tick").Status.Schedule }
	BeforeEach(func() {
		s = newSpace()
		s.object("Agent", "default", `{}`)
	})

	It("runs, prunes only its own tasks, and stops when suspended", func() {
		const task = `{plan: [{id: end, type: Stop, message: Tock.}]}`
		const spec = `{schedule: {cron: "@every 1s", timeZone: Asia/Shanghai}, historyLimit: 1, suspend: %t, task: ` + task + `}`
		s.object("AgentTask", "by-hand", task)
		s.object("Trigger", "tick", spec, false)
		Eventually(schedule).ShouldNot(HaveField("LastTask", ""))
		first := schedule().LastTask
		Eventually(s.triggered).ShouldNot(ContainElement(HaveField("Name", first)))

		s.object("Trigger", "tick", spec, true)
		Eventually(schedule).Should(HaveField("LastSkip", ContainSubstring("suspended")))
		Eventually(s.triggered).Should(ConsistOf(And(HaveField("Name", schedule().LastTask), HaveField("Status.Result", "Tock."))))
		s.ends("by-hand", reins.PhaseSucceeded)
	})

	It("skips a run while the last has not ended", func() {
		s.object("Trigger", "tick", `{schedule: {cron: "@every 1s"}, task: {plan: [{id: q, type: Ask, message: "Go on?"}]}}`)
		Eventually(schedule).Should(HaveField("LastSkip", ContainSubstring("had not ended")))
		Expect(s.triggered()).To(HaveLen(1))
	})

	It("says what is wrong with a Trigger", func() {
		trigger := &reins.Trigger{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "tick"}}
		for spec, message := range map[string]string{
			`{schedule: {cron: "61 * * * *"}, task: {input: hi}}`:                                "schedule.cron",
			`{schedule: {cron: "@yearly"}, task: {input: hi, agent: gone}}`:                      `Agent "gone" does not exist`,
			`{schedule: {cron: "@yearly"}, task: {plan: [{id: a, type: ToolCall, tool: typo}]}}`: `task.plan: step "a"`,
			`{alertmanager: {tokenSecretRef: {name: gone, key: token}}, task: {input: hi}}`:      `Secret "gone" does not exist`,
		} {
			s.object("Trigger", "tick", spec)
			Eventually(readiness(trigger, &trigger.Status.Health)).
				Should(And(HaveField("Status", metav1.ConditionFalse), HaveField("Message", ContainSubstring(message))))
		}
	})
})
