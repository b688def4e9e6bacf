package e2e_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/harness"
)

// admits has an admission policy refuse the space's pods unless they meet an expression, and waits until it does.
func (s space) admits(expression string) {
	GinkgoHelper()
	s.apply(`---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: %[1]s}, spec: {
  matchConstraints: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}},
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]},
  validations: [{expression: %[2]q, message: against house rules}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: %[1]s}, spec: {policyName: %[1]s, validationActions: [Deny]}}`,
		s.name, strings.Join(strings.Fields(expression), " "))
	DeferCleanup(func() {
		Expect(harness.Kubectl(ctx, "", "delete", "validatingadmissionpolicybinding/"+s.name, "validatingadmissionpolicy/"+s.name)).Error().NotTo(HaveOccurred())
	})
	Eventually(cluster.ApplyYAML).WithArguments(ctx, s.name, `---
{apiVersion: v1, kind: Pod, metadata: {name: plain}, spec: {securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}},
  containers: [{name: a, image: a, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}}`, client.DryRunAll).
		Should(MatchError(ContainSubstring("house rules")))
}

var _ = Describe("A managed cluster", Label("clusters"), func() {
	// The policy stands in for OpenShift's restricted-v2, a label policy, and the injectors of Istio and Linkerd.
	It("runs steps within OpenShift's ranges, under a label policy, and out of a mesh", func() {
		s := newSpace()
		Expect(cluster.Patch(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.name}}, mergePatch(`{"metadata": {"annotations": {
			"openshift.io/sa.scc.uid-range": "1000680000/10000", "openshift.io/sa.scc.supplemental-groups": "1000680000/10000"}}}`))).To(Succeed())
		s.admits(`[object.spec.securityContext.?runAsUser, object.spec.securityContext.?fsGroup].all(id, id.orValue(1000680000) / 10000 == 100068) &&
			object.metadata.?labels[?'app.kubernetes.io/name'].hasValue() && object.metadata.?labels[?'cost-centre'].hasValue() &&
			object.metadata.?labels[?'sidecar.istio.io/inject'].orValue('') == 'false' && object.metadata.?annotations[?'linkerd.io/inject'].orValue('') == 'disabled'`)
		for name, image := range map[string]string{"own": "busybox:1.35", "plain": ""} {
			s.object("Tool", name, `{description: Says who., risk: Low, script: "touch /workspace/%s /tmp/x; id -u", sandbox: {image: %q, labels: {cost-centre: sre}}}`, name, image)
		}
		s.object("Agent", "default", `{tools: [own, plain]}`)
		s.object("AgentTask", "who", `{workspace: {size: 1Mi, storageClassName: %s}, plan: %s}`, s.volume(), stepList(toolCall("a", "own", `{}`), toolCall("b", "plain", `{}`)))
		Expect(s.ends("who", reins.PhaseSucceeded).Status.Steps).To(HaveEach(HaveField("Result.Stdout", "1000680000\n")))
	})

	It("fits the built-in Tools to a LimitRange", func() {
		s := newSpace()
		s.apply(`---
{apiVersion: v1, kind: LimitRange, metadata: {name: limits}, spec: {limits: [
  {type: Container, min: {cpu: 50m, memory: 32Mi}, max: {cpu: 500m}, maxLimitRequestRatio: {memory: 4}}]}}`)
		s.plugin(0, "", "init")
		s.pin("fitted", toolCall("a", "query-status", `{}`))
		s.ends("fitted", reins.PhaseSucceeded)
	})

	It("has doctor start each kind of pod, and say what to mend", func() {
		s, witness := newSpace(), &harness.Counter{}
		s.plugin(0, "", "init", "--tools", "read,metrics")
		s.object("Tool", "fine", `{description: x, risk: High, command: [wget, "-O-", "%s/ran"], sandbox: {network: Open}}`, serve(witness))
		healthy, _ := s.plugin(0, "", "doctor")
		Expect(healthy).To(MatchRegexp(`Pod of fine +it starts`))

		s.object("Tool", "keyless", `{description: x, risk: Low, command: [env], sandbox: {env: [{name: KEY, valueFrom: {secretKeyRef: {name: absent, key: k}}}]}}`)
		s.object("Tool", "imageless", `{description: x, risk: Low, command: [env], sandbox: {image: "reins.invalid/absent:1", imagePullPolicy: Never}}`)
		s.object("Tool", "refused", `{description: x, risk: Low, command: [env], sandbox: {serviceAccountName: absent}}`)
		s.object("Tool", "typo", `{description: x, risk: Low, command: [wegt]}`)
		Expect(cluster.Patch(ctx, &reins.Tool{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "query-logs"}},
			mergePatch(`{"spec": {"command": ["reins-tool", "query-lgos"]}}`))).To(Succeed())
		report, _ := s.plugin(1, "", "doctor")
		GinkgoWriter.Print(report)
		for _, line := range []string{
			`Pod of keyless .*secret "absent" not found.*Create what is missing`, `Pod of imageless .*cannot pull.*pull secret`, `Pod of refused .*serviceaccount "absent" not found`,
			`Command of typo +its image has no program "wegt"`, `Command of query-logs .*query-lgos`,
		} {
			Expect(report).To(MatchRegexp(line))
		}
		Expect(witness.Hits("/ran")).To(BeZero())
		s.hasNoJobs()
	})
})
