package e2e_test

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/harness"
)

// traceReceiver takes spans over OTLP/HTTP.
type traceReceiver struct {
	mutex sync.Mutex
	spans []*otlp.Span
}

func (t *traceReceiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request collector.ExportTraceServiceRequest
	body, err := io.ReadAll(r.Body)
	if err != nil || r.URL.Path != "/v1/traces" || proto.Unmarshal(body, &request) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, resource := range request.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			t.spans = append(t.spans, scope.GetSpans()...)
		}
	}
	w.Header().Set("Content-Type", "application/x-protobuf")
}

func (t *traceReceiver) of(task *reins.AgentTask) []*otlp.Span {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(t.spans), func(span *otlp.Span) bool {
		return hex.EncodeToString(span.GetTraceId()) != strings.ReplaceAll(string(task.UID), "-", "")
	})
}

func managerPods() []corev1.Pod {
	var pods corev1.PodList
	Expect(cluster.List(ctx, &pods, client.InNamespace(harness.SystemNamespace), client.MatchingLabels{"app.kubernetes.io/name": "reins"})).To(Succeed())
	return pods.Items
}

// restartManagerWith changes the manager's environment, and waits until no pod has the old one.
func restartManagerWith(variables ...string) {
	GinkgoHelper()
	old := managerPods()
	Expect(harness.Kubectl(ctx, "", append([]string{"set", "env", "-n", harness.SystemNamespace, "deploy/" + harness.ManagerName}, variables...)...)).Error().To(Succeed())
	for _, pod := range old {
		Eventually(managerPods).ShouldNot(ContainElement(HaveField("ObjectMeta.UID", pod.UID)))
	}
}

// scrapeLeader returns the metrics of the one manager that counts tasks.
func scrapeLeader() (string, error) {
	var leaders []string
	for _, pod := range managerPods() {
		body, err := cluster.Clientset.CoreV1().Pods(pod.Namespace).ProxyGet("http", pod.Name, "8080", "/metrics", nil).DoRaw(ctx)
		if err != nil {
			return "", err
		}
		if strings.Contains(string(body), "\nreins_tasks{") {
			leaders = append(leaders, string(body))
		}
	}
	if len(leaders) != 1 {
		return "", fmt.Errorf("%d managers count tasks", len(leaders))
	}
	return leaders[0], nil
}

type ruleFile struct {
	Groups []struct {
		Name  string           `json:"name"`
		Rules []map[string]any `json:"rules"`
	} `json:"groups"`
}

// monitoringRules returns the alert rules, and the dashboard's queries as more rules, in Prometheus's own format.
func monitoringRules() []byte {
	GinkgoHelper()
	var (
		resource  struct{ Spec ruleFile }
		dashboard struct {
			Panels []struct{ Targets []struct{ Expr string } }
		}
	)
	for file, into := range map[string]any{"rules.yaml": &resource, "dashboard.json": &dashboard} {
		data, err := os.ReadFile(harness.Path("config", "monitoring", file))
		Expect(err).NotTo(HaveOccurred())
		Expect(yaml.Unmarshal(data, into)).To(Succeed())
	}
	Expect(dashboard.Panels).NotTo(BeEmpty())
	group := &resource.Spec.Groups[0]
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			group.Rules = append(group.Rules, map[string]any{
				"record": fmt.Sprint("panel:", len(group.Rules)), "expr": strings.NewReplacer("$__rate_interval", "5m", "$__range", "6h").Replace(target.Expr),
			})
		}
	}
	rules, err := json.Marshal(resource.Spec)
	Expect(err).NotTo(HaveOccurred())
	return rules
}

var _ = Describe("Telemetry", Label("telemetry"), func() {
	It("makes one trace of a task across a restart, and every metric that the dashboard and the rules use", Serial, func() {
		receiver := &traceReceiver{}
		endpoint := serve(receiver)
		DeferCleanup(restartManagerWith, "OTEL_EXPORTER_OTLP_ENDPOINT-", "OTEL_BSP_SCHEDULE_DELAY-")
		// Spans are held for longer than the test lasts, so the first ones arrive only if a manager that stops sends them.
		restartManagerWith("OTEL_EXPORTER_OTLP_ENDPOINT="+endpoint, "OTEL_BSP_SCHEDULE_DELAY=600000")
		s := newSpace()
		_, model := scripted(harness.Replies(
			`{"steps": [{"id": "grow", "type": "ToolCall", "tool": "change", "args": {"to": "PRIVATE"}}]}`, harness.Stop("PRIVATE")))
		s.withDeskTools(model)
		s.object("AgentTask", "traced", `{input: PRIVATE}`)
		s.asks("traced", "grow")

		restartManagerWith("OTEL_BSP_SCHEDULE_DELAY=100")
		Eventually(scrapeLeader).Should(MatchRegexp(`reins_tasks{namespace="%s",phase="WaitingHuman"} [1-9]`, s.name))
		s.object("AgentTask", "failing", `{plan: [{id: end, type: Stop, outcome: Failed}]}`)
		s.plugin(0, "", "approve", "traced", "--yes")
		task := s.ends("traced", reins.PhaseSucceeded)

		Eventually(receiver.of).WithArguments(task).Should(ConsistOf(
			HaveField("Name", "chat scripted"), HaveField("Name", "wait Approval"), HaveField("Name", "execute_tool change"),
			HaveField("Name", "chat scripted"), HaveField("Name", "invoke_agent default")))
		spans := receiver.of(task)
		root := spans[len(spans)-1]
		Expect(spans[:len(spans)-1]).To(HaveEach(HaveField("ParentSpanId", root.GetSpanId())))
		Expect(fmt.Sprint(spans)).To(And(ContainSubstring("gen_ai.usage.input_tokens"), ContainSubstring(`"openai"`), Not(ContainSubstring("PRIVATE"))))

		scraped, err := scrapeLeader()
		Expect(err).NotTo(HaveOccurred())
		own := `namespace="` + s.name + `"`
		Expect(scraped).To(ContainSubstring(`reins_tasks_ended_total{` + own))
		withoutOwn := strings.NewReplacer(own+",", "", ","+own, "")
		scraped = withoutOwn.Replace(scraped)
		for _, series := range []string{
			`reins_tasks_ended_total{phase="Succeeded"}`, `reins_tokens_total{kind="input"}`, `reins_decisions_total{decision="Approve"}`,
			`reins_step_start_seconds_count{ahead="false"}`, `reins_jobs_total{outcome="created"}`,
		} {
			Expect(scraped).To(MatchRegexp(regexp.QuoteMeta(series) + ` [1-9]`))
		}
		// What ended tasks hold is reported from the next sweep on.
		Eventually(func() (missing []string, err error) {
			scraped, err := scrapeLeader()
			scraped = withoutOwn.Replace(scraped)
			for _, used := range regexp.MustCompile(`reins_\w+({\w+="\w+"})?`).FindAllString(strings.ReplaceAll(string(monitoringRules()), `\"`, `"`), -1) {
				name, _, _ := strings.Cut(used, `{ahead`)
				if !regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + `[{ ]`).MatchString(scraped) {
					missing = append(missing, used)
				}
			}
			return missing, err
		}).Should(BeEmpty(), "no manager reports these")
	})

	It("has queries that Prometheus takes, and rules that fire when they should", func() {
		folder := GinkgoT().TempDir()
		cases, err := os.ReadFile(harness.Path("config", "monitoring", "rules_test.yaml"))
		Expect(err).NotTo(HaveOccurred())
		Expect(os.WriteFile(filepath.Join(folder, "cases.yaml"), cases, 0o600)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(folder, "rules.json"), monitoringRules(), 0o600)).To(Succeed())
		Eventually(launched(nil, "promtool", "test", "rules", filepath.Join(folder, "cases.yaml"))).Should(gexec.Exit(0))
	})
})
