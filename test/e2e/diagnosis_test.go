package e2e_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/triage"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/eval/scenario"
	"reins.dev/reins/test/harness"
)

// triageOf stages a scenario, and returns what find-problems makes of its question.
func triageOf(sc scenario.Scenario) string {
	GinkgoHelper()
	site, err := scenario.Build(ctx, cluster, sc)
	defer func() { Expect(site.Clear(ctx)).To(Succeed()) }()
	Expect(err).NotTo(HaveOccurred())
	s := space{site.Namespace}
	s.object("Agent", "default", "{tools: [%s]}", triage.Tool)
	s.startPlan("look", toolStep("look", triage.Tool, text.JSON(map[string]string{"about": sc.Input})))
	return s.toolOutputs("look")["look"]
}

var _ = Describe("Diagnosis", Label("diagnosis"), func() {
	// Some scenarios take host ports or add webhooks, and each starts several pods.
	It("has the cause among the first three findings in nine scenarios of ten, with no model", Serial, func() {
		var scenarios []scenario.Scenario
		for _, group := range scenario.Groups {
			for _, sc := range group.Scenarios {
				if sc.Cause != nil || sc.Conclusions != nil {
					scenarios = append(scenarios, sc)
				}
			}
		}
		outputs := make([]string, len(scenarios))
		var group errgroup.Group
		group.SetLimit(6)
		for i, sc := range scenarios {
			group.Go(func() error {
				defer GinkgoRecover()
				outputs[i] = triageOf(sc)
				return nil
			})
		}
		Expect(group.Wait()).To(Succeed())
		var missed []string
		faults := 0
		for i, sc := range scenarios {
			if sc.Cause == nil {
				Expect(outputs[i]).To(MatchRegexp("No problem was found|Nothing is failing"), sc.Name)
			} else if faults++; !sc.ShowsCause(outputs[i]) {
				missed = append(missed, sc.Name)
			}
		}
		AddReportEntry("causes", fmt.Sprintf("%d of %d shown; missed: %v", faults-len(missed), faults, missed))
		Expect(len(missed)).To(BeNumerically("<=", faults/10), "missed: %v", missed)
	})

	It("looks across namespaces, and says what it could not read", func() {
		s, other, closed := newSpace(), newSpace(), newSpace()
		const settings = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {MODE: %s}}\n"
		api := scenario.App{Name: "far-api", Script: "exec httpd -f -p 8080 -h /etc"}
		other.apply(api.WithService(8080) + "---\n{apiVersion: v1, kind: Service, metadata: {name: astray}, spec: {selector: {app: far-api}, ports: [{port: 9090}]}}\n")
		s.apply(scenario.App{Name: "near"}.YAML()+settings, "old")
		s.toolbox("read", "cluster")
		other.rolledOut("far-api")
		s.rolledOut("near")
		check := func(task string, checks map[string][3]string) {
			GinkgoHelper()
			var steps []reins.Step
			for id, c := range checks {
				steps = append(steps, toolStep(id, c[0], strings.NewReplacer("OTHER", other.name, "CLOSED", closed.name).Replace(c[1])))
			}
			s.startPlan(task, steps...)
			outputs := s.toolOutputs(task)
			for id, c := range checks {
				Expect(outputs[id]).To(MatchRegexp("(?s)^"+strings.ReplaceAll(c[2], "OTHER", other.name)), id)
			}
		}
		check("own-role", map[string][3]string{
			"closed":   {"find-problems", `{"namespace": "CLOSED"}`, `exit 1: .*forbidden`},
			"star":     {"query-status", `{"namespace": "*"}`, `ok: \(Only namespace \S+ was read.*Deployment near in namespace \S+ 1/1 ready`},
			"gaps":     {"find-problems", `{"name": "near"}`, `ok: .*No problem was found.*This Tool does not look at other namespaces, or at cluster-wide objects such as nodes \(the Tool set named cluster does\)\.`},
			"cluster":  {"find-cluster-problems", `{}`, `ok: Nodes: 1/1 ready`},
			"nodes":    {"list-cluster-resources", `{"kind": "nodes", "count": true}`, `ok: 1 nodes in the cluster\.`},
			"workload": {"get-cluster-resource", `{"kind": "deployment", "name": "near"}`, `exit 1: .*go on without it`},
			"no-usage": {"query-usage", `{}`, `exit 1: this cluster has no metrics-server`},
		})

		binding := &rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: "view-" + s.name}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "view"},
			Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: s.name, Name: "reins-read"}},
		}
		Expect(cluster.Create(ctx, binding)).To(Succeed())
		DeferCleanup(func() { Expect(cluster.Delete(ctx, binding)).To(Succeed()) })
		s.typed("set env deployment/near COLOUR=blue", `patch configmap settings --patch {"data":{"MODE":"new"}}`)
		s.rolledOut("near")
		check("view", map[string][3]string{
			"absent":    {"query-status", `{"namespace": "no-such"}`, `exit 1: no namespace "no-such"`},
			"elsewhere": {"query-logs", `{"name": "far-api"}`, `exit 1: .*it is in namespace OTHER\n`},
			"star":      {"run-diagnostic", `{"name": "far-api", "namespace": "*"}`, `ok: Deployment far-api: 1/1 ready`},
			"about":     {"find-problems", `{"about": "Is far-api well?"}`, `ok: In namespace OTHER:\nDeployment far-api: 1/1 ready`},
			"fields": {"list-resources", `{"kind": "deploy", "namespace": "*", "filter": "far-api", "labels": true, "fields": "spec.template.spec.containers[*].image,spec.template.spec.containers[0].env"}`,
				`ok: NAMESPACE \| NAME .*\nOTHER \| far-api \| busybox:1.35 \| .*\[masked\].*\n\(1 of \d+ deployments`},
			"count":   {"list-resources", `{"kind": "svc", "namespace": "OTHER", "count": true, "fields": "spec.type"}`, `ok: 2 services in namespace OTHER:\n2: ClusterIP\n$`},
			"changed": {"what-changed", `{}`, `ok: .*Deployment near was rolled to revision 2.*COLOUR`},
			"edited":  {"what-changed", `{"since": "1h"}`, `ok: .*ConfigMap settings was (edited by kubectl-patch, which sets data.MODE|created)`},
			"reaches": {"check-connection", `{"from": "near", "to": "far-api.OTHER"}`, `ok: The objects show nothing.*DNS: far-api.OTHER.svc is 10\..*TCP to Service far-api at \S+ connected`},
			"astray":  {"check-connection", `{"from": "near", "to": "astray.OTHER:9090"}`, `ok: .*TCP to pod far-api\S+ at \S+:9090: FAILED, connection refused`},
			"short":   {"check-connection", `{"from": "near", "to": "far-api"}`, `ok: Obstacles:\n  there is no Service far-api; it is in namespace OTHER`},
			"outside": {"check-connection", `{"to": "status.example.com"}`, `exit 1: .*is no Service of this cluster`},
		})
	})

	It("triages for an Agent that init makes, and shows only the evidence that is true", func() {
		s := newSpace()
		s.apply(scenario.App{Name: "mailer", Container: "envFrom: [{configMapRef: {name: smtp}}]"}.YAML())
		model := &harness.Model{Script: harness.Replies(`{"steps": [{"type": "Stop", "conclusion": "CauseFound", "message": "Create smtp.",
			"evidence": [{"step": "triage", "quote": "configmap \"smtp\" not found"}, {"step": "triage", "quote": "made up"}]}]}`)}
		_, err := harness.Kubectl(ctx, "", "reins", "init", "-n", s.name, "--model", "scripted", "--base-url", serve(model)+"/v1")
		Expect(err).NotTo(HaveOccurred())
		Eventually(harness.Kubectl).WithArguments(ctx, "", "get", "pods", "-n", s.name).Should(ContainSubstring("CreateContainerConfigError"))

		Expect(harness.Kubectl(ctx, "", "reins", "run", "-n", s.name, "Why does mailer not start?")).To(And(
			MatchRegexp(`(?s)Create smtp\..*Conclusion: Cause found.*triage: configmap "smtp" not found`), Not(ContainSubstring("made up"))))
		Expect(model.Requests()).To(HaveExactElements(HaveField("User", ContainSubstring("1. Deployment mailer"))))
	})
})
