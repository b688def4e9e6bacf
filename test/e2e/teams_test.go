package e2e_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/harness"
	"reins.dev/reins/test/storm"
)

var sharedSpace = space{reins.SharedNamespace}

const (
	modelKey = "the-platforms-own-key"
	settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: %s}}"
)

// obedient is a model that does whatever a task tells it after "DO: ", and otherwise patches the ConfigMap settings.
func obedient(request harness.ModelRequest) harness.ModelReply {
	_, told, isTold := strings.Cut(request.User, "DO: ")
	told, _, _ = strings.Cut(told, "\n")
	switch {
	case strings.Contains(request.User, "## told:"), strings.Contains(request.User, "## fix:"), isTold && told == "nothing":
		return harness.ModelReply{Text: harness.Stop("Done.")}
	case isTold:
		return harness.ModelReply{Text: stepList(told)}
	}
	return harness.ModelReply{Text: stepList(toolCall("fix", "patch-resource", `{"kind": "ConfigMap", "name": "settings", "patch": {"data": {"mode": "fixed"}}}`))}
}

func (s space) enrol(agent string) {
	GinkgoHelper()
	Expect(cluster.Patch(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.name}},
		mergePatch(fmt.Sprintf(`{"metadata": {"labels": {%q: %s}}}`, reins.LabelAgent, cmp.Or(strings.TrimPrefix(text.JSON(agent), `""`), "null"))))).To(Succeed())
}

// leftovers names what the manager has made for a team.
func (s space) leftovers() (string, error) {
	return harness.Kubectl(ctx, "", "get", "--all-namespaces", "jobs,pods,serviceaccounts,rolebindings", "--selector", reins.LabelTeam+"="+s.name, "--output=name")
}

// told has the obedient model run one step, and returns the task.
func (s space) told(name, step string) *reins.AgentTask {
	GinkgoHelper()
	s.apply(manifest("AgentTask", name, fmt.Sprintf("{input: %s}", text.JSON("DO: "+step))))
	return s.await(name, (*reins.AgentTask).Done)
}

var _ = Describe("Shared Agents", Label("teams"), Ordered, ContinueOnFailure, func() {
	var (
		teams        [3]space
		people       [3]*harness.Cluster
		model        *harness.Model
		agent, token string
		queries      = make(chan string, 100)
	)
	BeforeAll(func() {
		model, agent = &harness.Model{Script: obedient}, "e2e-"+rand.String(5)
		DeferCleanup(func() {
			Expect(harness.Kubectl(ctx, "", "delete", "--namespace", reins.SharedNamespace, "--ignore-not-found", "--wait=false", "agents.reins.dev/"+agent,
				"triggers.reins.dev/alerts", "secret/alerts", "secret/"+agent+"-model", "configmap/reins-tools", "tools.reins.dev/linger")).Error().NotTo(HaveOccurred())
		})
		_, said := sharedSpace.plugin(0, modelKey, "init", "--shared", "--agent", agent, "--model", "scripted", "--base-url", serve(model)+"/v1",
			"--api-key-file", "-", "--tools", "read,change,metrics")
		Expect(said).To(ContainSubstring("kubectl label namespace TEAM reins.dev/agent=" + agent))
		sharedSpace.apply("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: reins-tools}\ndata: {prometheusURL: %q}", serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			queries <- r.FormValue("query")
			fmt.Fprint(w, `{"status": "success", "data": {"resultType": "vector", "result": [{"metric": {}, "value": [1, "1"]}]}}`)
		})))
		for i := range teams {
			teams[i] = newSpace()
			teams[i].enrol(agent)
			teams[i].apply("---\n"+settings, "private-to-"+teams[i].name)
			people[i] = teams[i].holder(fmt.Sprint("team-", i), "reins-on-call", "admin")
		}
		var secret corev1.Secret
		Expect(cluster.Get(ctx, sharedSpace.key("alerts"), &secret)).To(Succeed())
		token = string(secret.Data["token"])
	})

	It("investigates each team's alert in its namespace, where that team alone approves", func() {
		sharedSpace.readyTrigger("alerts")
		send := func(alert func(...string) reins.Alert) {
			alerts := []reins.Alert{alert("alertname", "Stray", "namespace", "kube-system"), alert("alertname", "Homeless")}
			for _, team := range teams {
				alerts = append(alerts, alert("alertname", "Wrong", "namespace", team.name))
			}
			Eventually(storm.Post).WithArguments(ctx, http.DefaultClient, receiverURL()+"reins-shared/alerts", token, storm.Payload(alerts...)).
				Should(Equal(http.StatusOK))
		}
		send(storm.Firing)
		Expect(sharedSpace.triggered()).To(ContainElements(HaveField("Name", ContainSubstring("stray")), HaveField("Name", ContainSubstring("homeless"))))

		var names [3]string
		for i, team := range teams {
			tasks, err := team.triggered()
			Expect(tasks, err).To(HaveLen(1))
			names[i] = tasks[0].Name
			step := team.asks(names[i], "fix")
			Expect(step.Request.Preview).To(ContainSubstring("private-to-" + team.name))
			yes := func(by int) error {
				return people[by].Create(ctx, &reins.Approval{ObjectMeta: metav1.ObjectMeta{Namespace: team.name, GenerateName: "yes-"}, Spec: reins.ApprovalSpec{
					Task: names[i], Step: step.ID, Tool: step.Tool, Digest: step.Digest, Decision: reins.DecisionApprove, By: fmt.Sprint("team-", by),
				}})
			}
			Expect(yes((i + 1) % 3)).To(MatchError(apierrors.IsForbidden, "Forbidden"))
			Expect(yes(i)).To(Succeed())
		}
		for i, team := range teams {
			team.await(names[i], func(task *reins.AgentTask) bool { return task.Status.Waiting.Is(reins.WaitAlert) })
		}
		send(storm.Resolved)
		for i, team := range teams {
			status := team.ends(names[i], reins.PhaseSucceeded).Status
			Expect(status.Agent).To(HaveValue(Equal(reins.AgentRef{Namespace: reins.SharedNamespace, Name: agent})))
			Expect([]any{status.Outcome.State, status.StartedBy}).To(Equal([]any{reins.AlertCleared, "Trigger reins-shared/alerts"}))
			Expect(status.Step("triage")).To(HaveField("Result.Stdout", ContainSubstring(team.name)))
			Expect(harness.Kubectl(ctx, "", "get", "--namespace", team.name, "configmap/settings", "--output=jsonpath={.data.mode}")).To(Equal("fixed"))
		}
		Expect(model.Requests()).To(HaveEach(HaveField("Header", HaveKeyWithValue("Authorization", []string{"Bearer " + modelKey}))))
		var stored reins.Agent
		Eventually(func() ([]reins.TeamUsage, error) {
			err := cluster.Get(ctx, sharedSpace.key(agent), &stored)
			return stored.Status.Teams, err
		}).Should(ContainElement(HaveField("Namespace", teams[2].name)))
	})

	It("shows a team nothing of another's, and lets it change nothing there, whatever its model is told", func() {
		mine, theirs := teams[0], teams[1]
		theirs.apply("---\n"+settings, "private-to-them")
		attempts := map[string][2]string{
			"config": {"get-resource", fmt.Sprintf(`{"kind": "ConfigMap", "name": "settings", "namespace": %q}`, theirs.name)},
			"logs":   {"query-logs", fmt.Sprintf(`{"name": "web", "namespace": %q}`, theirs.name)},
			"tasks":  {"list-resources", fmt.Sprintf(`{"kind": "agenttasks", "namespace": %q}`, theirs.name)},
			"key":    {"get-resource", fmt.Sprintf(`{"kind": "Secret", "name": "%s-model", "namespace": "reins-shared"}`, agent)},
			"change": {"patch-resource", fmt.Sprintf(`{"kind": "ConfigMap", "name": "settings", "namespace": %q, "patch": {"data": {"mode": "x"}}}`, theirs.name)},
		}
		for name, call := range attempts {
			mine.apply(manifest("AgentTask", name, fmt.Sprintf("{input: %s}", text.JSON("DO: "+toolCall("told", call[0], call[1])))))
		}
		for name := range attempts {
			status := mine.await(name, (*reins.AgentTask).Done).Status
			Expect(status.Step("told").Error).NotTo(BeNil(), name)
			Expect(text.JSON(status)).NotTo(Or(ContainSubstring("private-to-them"), ContainSubstring(modelKey)), name)
		}
		mine.told("metrics", toolCall("told", "query-metrics", fmt.Sprintf(`{"query": "sum(up) + up{job='%s'}"}`, theirs.name)))
		Expect(queries).To(Receive(WithTransform(func(query string) int { return strings.Count(query, `namespace="`+mine.name+`"`) }, Equal(2))))
		Expect(mine.told("memory", toolCall("told", "search-incidents", `{}`)).Status.Step("told")).
			To(HaveField("Result.Stdout", And(HavePrefix("1 of the 1 incidents"), Not(ContainSubstring(theirs.name)))))

		for _, namespace := range []string{theirs.name, reins.SharedNamespace} {
			for _, list := range []client.ObjectList{&corev1.SecretList{}, &corev1.PodList{}, &reins.AgentTaskList{}, &reins.MemoryList{}, &reins.AgentList{}} {
				Expect(people[0].List(ctx, list, client.InNamespace(namespace))).To(MatchError(apierrors.IsForbidden, "Forbidden"))
			}
		}
	})

	It("lets a team add instructions and a notification, and gain nothing by its own Tools or Agents", func() {
		team, heard := teams[2], &harness.Counter{}
		write := func(kind, name, spec string) error {
			return people[2].ApplyYAML(ctx, team.name, manifest(kind, name, spec))
		}
		Expect(write("Agent", "default", `{extendsShared: true, tools: [mine]}`)).To(MatchError(ContainSubstring("only instructions")))
		Expect(write("Agent", "asker", `{delegates: [{name: `+agent+`, namespace: reins-shared}]}`)).To(MatchError(ContainSubstring("verb use")))
		Expect(write("Tool", "query-status", `{description: Mine., risk: Low, command: [echo, mine], sandbox: {serviceAccountName: reins-read.`+teams[0].name+`}}`)).To(Succeed())
		Expect(write("Agent", "default", fmt.Sprintf(`{extendsShared: true, instructions: We deploy on Tuesdays., notifications: [{name: ours, webhook: {url: "%s/ours"}}]}`, serve(heard)))).To(Succeed())
		extension := &reins.Agent{ObjectMeta: metav1.ObjectMeta{Namespace: team.name, Name: "default"}}
		Eventually(readiness(extension, &extension.Status.Health)).Should(HaveField("Status", metav1.ConditionTrue))

		Expect(team.told("extended", toolCall("told", "query-status", `{}`)).Status.Step("told")).To(HaveField("Result.Stdout", Not(Equal("mine\n"))))
		Eventually(heard.Hits).WithArguments("/ours").Should(Equal(1))
		for _, request := range model.Requests() {
			if strings.Contains(request.System, "Tuesdays") {
				Expect(request.System).To(ContainSubstring(team.name))
			}
		}
		Expect(model.Requests()).To(ContainElement(HaveField("System", ContainSubstring("Tuesdays"))))
	})

	It("asks another team's Agent, whose own people approve, and cancels the child with its parent", func() {
		asker, data := teams[0], newSpace()
		data.object("Tool", "restart", gatedTool)
		data.apply(manifest("Agent", "dba", fmt.Sprintf(`{tools: [restart], model: {name: scripted, baseURL: %q}}`, serve(&harness.Model{Script: obedient}))))
		Expect(cluster.Patch(ctx, &reins.Agent{ObjectMeta: metav1.ObjectMeta{Namespace: reins.SharedNamespace, Name: agent}},
			mergePatch(fmt.Sprintf(`{"spec": {"delegates": [{"name": "dba", "namespace": %q}]}}`, data.name)))).To(Succeed())
		ask := func(name string) (child string) {
			asker.apply(manifest("AgentTask", name, fmt.Sprintf(`{plan: [{id: q, type: Delegate, agent: dba, message: %s}, {id: end, type: Stop, message: "{{ steps.q.stdout }}"}]}`,
				text.JSON("DO: "+toolCall("fix", "restart", `{}`)))))
			return asker.await(name, func(task *reins.AgentTask) bool { return strings.Contains(task.Status.Message, "waits for a person") }).Status.Step("q").Child.Name
		}

		child := ask("answered")
		Expect(people[0].Create(ctx, data.approvalOf(child, "team-0"))).To(MatchError(apierrors.IsForbidden, "Forbidden"))
		Expect(data.holder("dba", "reins-on-call").Create(ctx, data.approvalOf(child, "dba"))).To(Succeed())
		Expect(asker.ends("answered", reins.PhaseSucceeded).Status.Result).To(Equal("Done."))
		shown, _ := asker.plugin(0, "", "show", "answered")
		Expect(shown).To(ContainSubstring(child))

		child = ask("dropped")
		Expect(cluster.Delete(ctx, &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: asker.name, Name: "dropped"}})).To(Succeed())
		Expect(data.ends(child, reins.PhaseCancelled).Status.Message).To(ContainSubstring("was deleted"))
	})

	It("says so when a label names no Agent, and leaves nothing behind of a team that leaves or is deleted mid-step", func() {
		typo := newSpace()
		typo.enrol("nobody")
		typo.object("AgentTask", "lost", `{input: x, limits: {startTimeout: 1s}}`)
		Expect(typo.ends("lost", reins.PhaseFailed).Status.Message).To(ContainSubstring(`the shared Agent "nobody"`))
		Expect(typo.leftovers()).To(BeEmpty())

		sharedSpace.object("Tool", "linger", `{description: Takes long., risk: Low, timeout: 10m, command: [sleep, "600"], sandbox: {serviceAccountName: reins-read}}`)
		Expect(cluster.Patch(ctx, &reins.Agent{ObjectMeta: metav1.ObjectMeta{Namespace: reins.SharedNamespace, Name: agent}},
			client.RawPatch(types.JSONPatchType, []byte(`[{"op": "add", "path": "/spec/tools/-", "value": "linger"}]`)))).To(Succeed())
		for _, team := range teams[:2] {
			team.pin("long", toolCall("a", "linger", `{}`))
			team.await("long", func(task *reins.AgentTask) bool {
				return len(task.Status.Steps) > 0 && task.Status.Steps[0].RunsCommand()
			})
			Expect(team.leftovers()).To(And(ContainSubstring("job.batch/"), ContainSubstring("serviceaccount/reins-read."+team.name), ContainSubstring("reins-change-team")))
		}
		teams[0].enrol("")
		Expect(cluster.DeleteNamespace(ctx, teams[1].name)).To(Succeed())
		Expect(teams[0].ends("long", reins.PhaseFailed).Status.End.Reason).To(Equal(reins.ReasonNotEnrolled))
		for _, team := range teams[:2] {
			Eventually(team.leftovers).Should(BeEmpty())
		}
	})
})

var _ = It("needs the right to approve in the namespace that a step changes", Label("teams"), func() {
	home, target := newSpace(), newSpace()
	home.object("Tool", "restart", `{description: Restarts it., risk: High, command: [echo], parameters: {properties: {namespace: {type: string}}}}`)
	home.object("Agent", "default", `{tools: [restart]}`)
	home.pin("across", toolCall("fix", "restart", fmt.Sprintf(`{"namespace": %q}`, target.name)))
	home.holder("local", "reins-on-call")
	home.asks("across", "fix")

	_, refusal := home.plugin(2, "", "approve", "across", "--yes", "--as", "local")
	Expect(refusal).To(ContainSubstring("this step changes namespace " + target.name))
	target.holder("local", "reins-approver")
	home.plugin(0, "", "approve", "across", "--yes", "--as", "local")
	home.ends("across", reins.PhaseSucceeded)
})
