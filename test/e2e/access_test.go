package e2e_test

import (
	"fmt"
	"os"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/manager/trust"
	"reins.dev/reins/test/harness"
)

const managerAccount = "system:serviceaccount:" + harness.SystemNamespace + ":" + harness.ManagerName

// gatedTool needs approval, and gatedPlan calls it.
const (
	gatedTool = `{description: Restarts it., risk: High, command: [echo, restarted]}`
	gatedPlan = `[{id: fix, type: ToolCall, tool: restart}]`
)

// holder returns the cluster as a user who holds the given ClusterRoles in the space.
func (s space) holder(user string, roles ...string) *harness.Cluster {
	GinkgoHelper()
	for _, role := range roles {
		s.apply(`---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[1]s-%[2]s},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[2]s}, subjects: [{kind: User, name: %[1]s}]}`, user, role)
	}
	as, err := cluster.As(user)
	Expect(err).NotTo(HaveOccurred())
	Eventually(as.List).WithArguments(ctx, &reins.AgentTaskList{}, client.InNamespace(s.name)).Should(Succeed())
	return as
}

// may asks RBAC whether a user has a verb on a resource in the space.
func (s space) may(user, verb, group, resource string) bool {
	GinkgoHelper()
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user, ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: s.name, Verb: verb, Group: group, Resource: resource},
	}}
	Expect(cluster.Create(ctx, review)).To(Succeed())
	return review.Status.Allowed
}

// approvalOf is a yes to the step fix of a task.
func (s space) approvalOf(task, by string) *reins.Approval {
	GinkgoHelper()
	return &reins.Approval{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.name, GenerateName: task + "-"},
		Spec: reins.ApprovalSpec{
			Task: task, Step: "fix", Tool: "restart", Digest: s.asks(task, "fix").Digest, Decision: reins.DecisionApprove, By: by,
		},
	}
}

// readiness returns a function that reads an object again, and gives its Ready condition.
func readiness(object client.Object, health *reins.Health) func() (metav1.Condition, error) {
	return func() (metav1.Condition, error) {
		err := cluster.Get(ctx, client.ObjectKeyFromObject(object), object)
		return health.Ready(), err
	}
}

func mergePatch(json string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(json)) }

var _ = Describe("Access", Label("access"), func() {
	var s space
	BeforeEach(func() {
		s = newSpace()
		s.object("Tool", "restart", gatedTool)
		s.object("Agent", "default", `{tools: [restart]}`)
	})

	It("runs a step only on the word of someone who may approve it", func() {
		s.apply(`---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: writes-all},
  rules: [{apiGroups: [reins.dev], resources: ["*"], verbs: [get, list, create, update, patch, delete]}]}`)
		s.apply(`---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: writes-all},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: writes-all}, subjects: [{kind: User, name: bob}]}`)
		bob, uma, alice := s.holder("bob"), s.holder("uma", "reins-user"), s.holder("alice", "reins-approver")
		Expect(uma.ApplyYAML(ctx, s.name, manifest("AgentTask", "t", "{plan: "+gatedPlan+"}"))).To(Succeed())

		By("refusing a decision without the verb, or in another's name")
		Expect(uma.Create(ctx, s.approvalOf("t", "uma"))).To(MatchError(ContainSubstring(`cannot create resource "approvals"`)))
		Expect(bob.Create(ctx, s.approvalOf("t", "bob"))).To(MatchError(ContainSubstring("approve on Tool restart")))
		Expect(alice.Create(ctx, s.approvalOf("t", "carol"))).To(MatchError(ContainSubstring("your own user name")))

		By("refusing a forged status, even from the administrator")
		task := &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "t"}}
		forged := client.RawPatch(types.JSONPatchType, []byte(`[{"op":"add","path":"/status/steps/0/request/granted","value":true}]`))
		for _, forger := range []*harness.Cluster{bob, cluster} {
			Expect(forger.Status().Patch(ctx, task, forged)).To(MatchError(ContainSubstring("only the manager writes status")))
		}

		By("refusing a borrowed Agent, Tool, Secret or identity")
		for borrowed, refusal := range map[string]string{
			manifest("AgentTask", "b", "{input: hi}"):                                            "use on Agent default",
			manifest("Trigger", "b", "{schedule: {cron: '@daily'}, task: {input: hi}}"):          "use on Agent default",
			manifest("Agent", "b", "{tools: [restart]}"):                                         "use on Tool restart",
			manifest("Agent", "b", "{model: {name: m, apiKeySecretRef: {name: model, key: k}}}"): "read Secret model",
			manifest("Tool", "b", gatedTool):                                                     "the right to create Jobs",
		} {
			Expect(bob.ApplyYAML(ctx, s.name, borrowed)).To(MatchError(ContainSubstring(refusal)))
		}

		Expect(s.asks("t", "fix").Attempts).To(BeZero())
		Expect(alice.Create(ctx, s.approvalOf("t", "alice"))).To(Succeed())
		Expect(s.ends("t", reins.PhaseSucceeded).Status.Step("fix").Decisions).To(ConsistOf(HaveField("By", "alice")))

		By("letting the garbage collector remove what only the manager may write")
		manager, err := cluster.As(managerAccount)
		Expect(err).NotTo(HaveOccurred())
		Expect(cluster.Get(ctx, s.key("t"), task)).To(Succeed())
		stored := &reins.Artifact{ObjectMeta: task.ChildMeta("output"), Spec: reins.ArtifactSpec{Task: "t", Data: []byte("x")}}
		Expect(manager.Create(ctx, stored)).To(Succeed())
		Expect(bob.Delete(ctx, stored)).To(MatchError(ContainSubstring("delete the task")))
		Expect(uma.Delete(ctx, task, client.PropagationPolicy(metav1.DeletePropagationForeground))).To(Succeed())
		for _, object := range []client.Object{stored, task} {
			Eventually(cluster.Get).WithArguments(ctx, client.ObjectKeyFromObject(object), object).Should(MatchError(ContainSubstring("not found")))
		}
	})

	It("gives approve to no built-in role, and keeps the manager narrow", func() {
		s.holder("root", "admin")
		s.holder("ed", "edit")
		s.holder("vi", "view")
		Expect(s.may("root", "create", "reins.dev", "tools")).To(BeTrue())
		Expect(s.may("ed", "use", "reins.dev", "agents")).To(BeTrue())
		Expect(s.may("ed", "update", "reins.dev", "tools")).To(BeFalse())
		Expect(s.may("vi", "create", "reins.dev", "agenttasks")).To(BeFalse())
		for _, user := range []string{"root", "ed", "vi", managerAccount} {
			Expect(s.may(user, "approve", "reins.dev", "tools")).To(BeFalse(), user)
			Expect(s.may(user, "create", "reins.dev", "approvals")).To(BeFalse(), user)
		}
		Expect(s.may(managerAccount, "get", "", "secrets")).To(BeTrue())
		Expect(s.may(managerAccount, "list", "", "secrets") || s.may(managerAccount, "watch", "", "secrets")).To(BeFalse())
	})

	It("honours no Approval made while the policies were gone", Serial, Label("disruptive"), func() {
		s.object("AgentTask", "t", "{plan: %s}", gatedPlan)
		alice, guard := s.holder("alice", "reins-approver"), trust.NewGuard(cluster, cluster)
		forged := s.approvalOf("t", "carol")
		restore := func() {
			policy, err := os.ReadFile(harness.Path("config/policy/approvals.yaml"))
			Expect(err).NotTo(HaveOccurred())
			s.apply(string(policy))
			Expect(cluster.Patch(ctx, approvalsBinding(), mergePatch(`{"metadata":{"labels":{"app.kubernetes.io/name":"reins"}}}`))).To(Succeed())
			Eventually(func() (string, error) {
				return guard.Vouch(ctx, &reins.Approval{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, CreationTimestamp: metav1.Now()}})
			}).Should(BeEmpty())
		}
		DeferCleanup(restore)

		Expect(cluster.Delete(ctx, approvalsBinding())).To(Succeed())
		Eventually(guard.Check).WithArguments(ctx, s.name).Should(MatchError(trust.ErrNotInForce))
		Expect(alice.Create(ctx, forged)).To(Succeed())
		Eventually(readiness(forged, &forged.Status.Health)).Should(HaveField("Message", ContainSubstring("reins-approvals is not in force")))

		restore()
		Consistently(func() int32 { return s.asks("t", "fix").Attempts }, time.Second).Should(BeZero())
		Expect(alice.Create(ctx, s.approvalOf("t", "alice"))).To(Succeed())
		Expect(s.ends("t", reins.PhaseSucceeded).Status.Step("fix").Decisions).To(ConsistOf(HaveField("By", "alice")))
	})
})

func approvalsBinding() client.Object {
	return &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: metav1.ObjectMeta{Name: "reins-approvals"}}
}

// secretWith makes a Secret with one key.
func (s space) secretWith(name, key, value string) {
	GinkgoHelper()
	s.apply(fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: %s}\nstringData: {%s: %q}", name, key, value))
}
