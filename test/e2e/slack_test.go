package e2e_test

import (
	"fmt"
	"net/http/httputil"
	"net/url"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/chat"
	"reins.dev/reins/test/harness"
)

// The bridge's other specs need no nodes, and are in internal/people/slack.
var _ = Describe("The Slack bridge", Label("slack"), func() {
	It("runs from the chart, and lets a member who has linked their account approve a step", func() {
		s, workspace := newSpace(), chat.Start()
		DeferCleanup(workspace.Stop)
		s.object("Tool", "grow", `{description: Grows a disk., risk: High, command: [echo, grown], preview: [echo, "+size: 2Gi"]}`)
		s.object("Agent", "default", `{tools: [grow]}`)
		s.apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: team},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reins-on-call}, subjects: [{kind: Group, name: team}]}`)
		var manager appsv1.Deployment
		Expect(cluster.Get(ctx, client.ObjectKey{Namespace: harness.SystemNamespace, Name: harness.ManagerName}, &manager)).To(Succeed())
		api := serve(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: workspace.ServerAddr}))
		manifests, err := chat.Manifests(ctx, fmt.Sprintf(`{"apiURL": "%s/", "channels": [{"id": "CSHOP", "namespaces": [%q]}]}`, api, s.name),
			"--set", "images.manager="+manager.Spec.Template.Spec.Containers[0].Image)
		Expect(err).NotTo(HaveOccurred())
		manifests += fmt.Sprintf(`
---
{apiVersion: v1, kind: Secret, metadata: {name: reins-slack, namespace: %s}, stringData: {bot-token: %s, app-token: app}}`, harness.SystemNamespace, s.name)
		DeferCleanup(func() { Expect(harness.Kubectl(ctx, manifests, "delete", "-f", "-")).Error().To(Succeed()) })
		s.apply(manifests)

		said := func(words string) (found chat.Message) {
			GinkgoHelper()
			Eventually(workspace.Messages).Should(ContainElement(HaveField("Text()", ContainSubstring(words)), &found))
			return found
		}
		s.object("AgentTask", "grow", `{plan: [{id: fix, type: ToolCall, tool: grow}, {id: end, type: Stop, message: "{{ steps.fix.stdout }}"}]}`)
		request := said("Preview\n+size: 2Gi")
		Expect(workspace.Deliver(workspace.Click("USAM", request, "Approve", ""))).To(Succeed())
		code := regexp.MustCompile(`kubectl reins link (\S+)`).FindStringSubmatch(said("not linked").Text())[1]
		s.plugin(0, "", "link", code, "--yes", "--as", "sam", "--as-group", "team")

		Expect(workspace.Deliver(workspace.Click("USAM", request, "Approve", ""))).To(Succeed())
		said("Answer\ngrown")
		Expect(s.ends("grow", reins.PhaseSucceeded).Status.Step("fix")).To(And(HaveField("Attempts", BeEquivalentTo(1)),
			HaveField("Decisions", ConsistOf(And(HaveField("By", "sam"), HaveField("Via", HaveSuffix(":reins-slack")))))))
		Expect(workspace.Deliver(workspace.Say("USAM", "CSHOP", "", "@Reins unlink"))).To(Succeed())
		said("no longer linked")
	})
})
