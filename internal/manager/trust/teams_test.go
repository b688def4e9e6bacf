package trust

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const bridge = "system:serviceaccount:reins-system:reins-slack"

func annotated(notes, spec string) *unstructured.Unstructured {
	return parse(fmt.Sprintf("{apiVersion: reins.dev/v1alpha1, kind: AgentTask, metadata: {generateName: signed-, namespace: default, annotations: %s}, spec: %s}", notes, spec))
}

var _ = Describe("Teams and names", Ordered, func() {
	BeforeAll(func() {
		all := []string{"*"}
		grant("colleague", rbacv1.PolicyRule{APIGroups: all, Resources: all, Verbs: all})
		grant(bridge, rbacv1.PolicyRule{APIGroups: all, Resources: []string{"approvals", "agenttasks"}, Verbs: []string{"create"}})
	})
	decision := func(fields string) string {
		return "{task: t, step: s, tool: mine, decision: Approve, digest: '" + digest + "', " + fields + "}"
	}

	DescribeTable("a new object", func(user, kind, spec, refusal string) {
		expectRefusal(as(user).Create(ctx, object(kind, "new", spec), client.DryRunAll), refusal)
	},
		Entry("approves a change elsewhere", "root", "Approval", decision("by: root, targetNamespace: billing"), "changes namespace billing"),
		Entry("approves a change anywhere", "root", "Approval", decision("by: root, targetNamespace: '*'"), "in all of them"),
		Entry("approves a change where its author may", "root", "Approval", decision("by: root, targetNamespace: default"), ""),
		Entry("claims to be the bridge's", "root", "Approval", decision("by: colleague, via: root"), "Slack bridge alone"),
		Entry("is the bridge's", bridge, "Approval", decision("by: colleague, via: '"+bridge+"'"), ""),
		Entry("hides that it is the bridge's", bridge, "Approval", decision("by: colleague"), "Slack bridge alone"),
		Entry("delegates to another team", "root", "Agent", "{delegates: [{name: db, namespace: data}]}", "use on Agent db in namespace data"),
		Entry("delegates under another name", writer, "Agent", "{delegates: [{name: mine, agent: theirs}]}", "use on Agent theirs"),
		Entry("delegates to what its author may use", writer, "Agent", "{delegates: [{name: helper, agent: mine}]}", ""),
		Entry("claims a parent", "root", "AgentTask", "{input: x, parent: {namespace: a, name: b, step: c, depth: 1, team: a}}", "only the manager sets a task's parent"),
		Entry("has a Trigger claim a parent", "root", "Trigger", "{schedule: {cron: '@daily'}, task: {input: x, parent: {namespace: a, name: b, step: c, depth: 1, team: a}}}", "parent"),
		Entry("plants a Memory", "root", "Memory", "{task: t, incident: i, title: t, time: '2027-01-01T00:00:00Z'}", "only the manager writes"),
	)

	It("takes a name on a task only from its owner, at the moment that it stands for", func() {
		expectRefusal(as("root").Create(ctx, annotated("{reins.dev/started-by: colleague}", "{input: x}")), "started-by")
		task := annotated("{reins.dev/started-by: root}", "{input: x}")
		expectRefusal(as("root").Create(ctx, task), "")
		for _, tc := range [][2]string{
			{"{metadata: {annotations: {reins.dev/started-by: colleague}}}", "started-by"},
			{"{metadata: {annotations: {reins.dev/cancelled-by: colleague}}}", "together with spec.cancel"},
			{"{metadata: {annotations: {reins.dev/cancelled-by: root}}, spec: {cancel: true}}", "cancelled-by"},
			{"{metadata: {annotations: {reins.dev/cancelled-by: colleague}}, spec: {cancel: true}}", ""},
			{"{metadata: {annotations: {reins.dev/verdict: Right, reins.dev/verdict-by: root}}}", "verdict-by"},
			{"{metadata: {annotations: {reins.dev/verdict: Fine, reins.dev/verdict-by: colleague}}}", "Right or Wrong"},
			{"{metadata: {annotations: {reins.dev/verdict: Right, reins.dev/verdict-by: colleague}}}", ""},
			{"{metadata: {labels: {reins.dev/routed: x}}}", "only the manager sets the labels"},
		} {
			expectRefusal(as("colleague").Patch(ctx, task, merge(tc[0])), tc[1])
		}
		expectRefusal(as("root").Patch(ctx, task, merge("{metadata: {annotations: {reins.dev/verdict-comment: put in their mouth}}}")), "verdict-by")
	})

	It("lets a namespace's own administrator leave a shared Agent, but not choose one", func() {
		namespace := func() client.Object { return parse("{apiVersion: v1, kind: Namespace, metadata: {name: default}}") }
		enrol := merge("{metadata: {labels: {reins.dev/agent: admin}}}")
		expectRefusal(as("root").Patch(ctx, namespace(), enrol), "use on Agent admin in reins-shared")
		expectRefusal(as("root").Status().Patch(ctx, namespace(), enrol), "use on Agent admin in reins-shared")
		Expect(admin.Patch(ctx, namespace(), enrol)).To(Succeed())
		expectRefusal(as("root").Patch(ctx, namespace(), merge("{metadata: {labels: {reins.dev/agent: null}}}")), "")
	})
})
