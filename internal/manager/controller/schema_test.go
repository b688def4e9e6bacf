package controller_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The schema", func() {
	const tool = `{description: x, risk: Low, command: [echo], `
	DescribeTable("refuses", func(kind, name, spec, cause string) {
		Expect(apply(kind, name, spec)).To(MatchError(ContainSubstring(cause)))
	},
		Entry("an empty task", "AgentTask", "t", `{}`, "an input or a plan"),
		Entry("an input past its limit", "AgentTask", "t", `{input: `+strings.Repeat("x", 70000)+`}`, "Too long"),
		Entry("a call of no tool", "AgentTask", "t", `{plan: [{id: a, type: ToolCall}]}`, "needs a tool"),
		Entry("a condition on a call", "AgentTask", "t", `{plan: [{id: a, type: ToolCall, tool: x, when: "true"}]}`, "depend on a Condition"),
		Entry("one id twice", "AgentTask", "t", `{plan: [{id: a, type: Stop}, {id: a, type: Stop}]}`, "duplicate"),
		Entry("a duration with no unit", "AgentTask", "t", `{input: x, limits: {timeout: "30"}}`, "such as 30s"),
		Entry("a workspace below zero", "AgentTask", "t", `{input: x, workspace: {size: -1Gi}}`, "must be above zero"),
		Entry("a workspace of nothing", "AgentTask", "t", `{input: x, workspace: {size: 0}}`, "must be above zero"),
		Entry("a Tool with no risk", "Tool", "t", `{description: x, command: [echo]}`, "risk"),
		Entry("High risk with no approval", "Tool", "t", `{description: x, risk: High, approval: Never, command: [echo]}`, "always needs approval"),
		Entry("a template for a program", "Tool", "t", `{description: x, risk: Low, command: ["{{ args.x }}"]}`, "cannot be a template"),
		Entry("a command and a script", "Tool", "t", tool+`script: x}`, "exactly one"),
		Entry("a name that models refuse", "Tool", "my.tool", tool+`}`, "begin with a letter"),
		Entry("a built-in name", "Tool", "finish", tool+`}`, "built-in"),
		Entry("a volume over the runner", "Tool", "t", tool+`sandbox: {volumes: [{mountPath: /reins/bin, configMap: x}]}}`, "belongs to the sandbox"),
		Entry("a password in a model's URL", "Agent", "a", `{model: {name: m, baseURL: "https://u:p@models.example"}}`, "no password"),
		Entry("thresholds in the wrong order", "Agent", "a", `{context: {compactAtPercent: 20}}`, "must be below"),
	)

	It("takes any workspace size above zero", func() {
		for i, size := range []string{"1Gi", "0.5Gi", "1000000", "1e9"} {
			Expect(apply("AgentTask", fmt.Sprint("t", i), `{input: x, workspace: {size: `+size+`}}`)).To(Succeed())
		}
	})

	It("lets only cancel change on a task", func() {
		const plan = `plan: [{id: a, type: ToolCall, tool: x, args: {deep: {n: 1}}}]`
		Expect(apply("AgentTask", "t", `{`+plan+`}`)).To(Succeed())
		for _, edit := range []string{strings.Replace(plan, "n: 1", "n: 2", 1), plan + ", input: more", plan + ", agent: root", plan + ", limits: {maxSteps: 1}", "input: x"} {
			Expect(apply("AgentTask", "t", `{`+edit+`}`)).To(MatchError(ContainSubstring("a task with a new name")), edit)
		}
		Expect(apply("AgentTask", "t", `{cancel: true, `+plan+`}`)).To(Succeed())
	})
})
