package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/tidwall/gjson"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/builtin"
	"reins.dev/reins/internal/people/link"
	"reins.dev/reins/internal/record/replay"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/harness"
	"reins.dev/reins/test/simulated"
)

func TestOnAnAPIServer(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The plugin")
}

var _ = Describe("The plugin", Ordered, ContinueOnFailure, func() {
	var (
		ctx                   = context.Background()
		cluster               *simulated.Cluster
		kubeconfig, namespace string
	)
	BeforeAll(func() {
		var err error
		cluster, err = simulated.Start()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(cluster.Stop)
		kubeconfig = filepath.Join(GinkgoT().TempDir(), "kubeconfig")
		config := cluster.Config
		Expect(clientcmd.WriteToFile(api.Config{
			Clusters:  map[string]*api.Cluster{"test": {Server: config.Host, CertificateAuthorityData: config.CAData}},
			AuthInfos: map[string]*api.AuthInfo{"test": {ClientCertificateData: config.CertData, ClientKeyData: config.KeyData}},
			Contexts:  map[string]*api.Context{"test": {Cluster: "test", AuthInfo: "test"}}, CurrentContext: "test",
		}, kubeconfig)).To(Succeed())
		stop, err := cluster.StartManager(manager.Options{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(stop)
	})
	BeforeEach(func() { namespace = "shop-" + rand.String(5) })

	plugin := func(code int, line string) (stdout, stderr string) {
		GinkgoHelper()
		streams, _, out, errOut := genericiooptions.NewTestIOStreams()
		args := append([]string{"--kubeconfig", kubeconfig, "--cache-dir", GinkgoT().TempDir(), "-n", namespace}, strings.Fields(line)...)
		Expect(Run(ctx, args, streams)).To(Equal(code), "%s\n%s%s", line, out, errOut)
		return out.String(), errOut.String()
	}
	named := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: namespace, Name: name} }
	read := func(object client.Object) client.Object {
		GinkgoHelper()
		Expect(cluster.Get(ctx, client.ObjectKeyFromObject(object), object)).To(Succeed())
		return object
	}
	tool := func(name string) reins.ToolSpec { return read(&reins.Tool{ObjectMeta: named(name)}).(*reins.Tool).Spec }
	edit := func(name, spec string) {
		GinkgoHelper()
		Expect(cluster.Patch(ctx, &reins.Tool{ObjectMeta: named(name)}, client.RawPatch(types.MergePatchType, []byte(`{"spec":`+spec+`}`)))).To(Succeed())
	}
	// doctor fails on this server, which has neither the policies nor the manager's Deployment.
	doctor := func(flags string) (checks []check) {
		GinkgoHelper()
		out, _ := plugin(1, "doctor -o json "+flags)
		Expect(json.Unmarshal([]byte(out), &checks)).To(Succeed())
		return checks
	}
	readSet := func(result reins.Phase, detail string) OmegaMatcher {
		return ContainElement(And(HaveField("Subject", "Built-in set read"), HaveField("Result", result), HaveField("Detail", MatchRegexp(detail))))
	}
	// installOlder installs the set read as a version would have whose Tools and Role were different, and which lacked one Tool.
	installOlder := func(recorded bool, owner string) {
		GinkgoHelper()
		plugin(0, "init --tools files")
		objects, err := loadSets([]string{"read"}, namespace)
		Expect(err).NotTo(HaveOccurred())
		for _, object := range objects {
			switch object := object.(type) {
			case *reins.Tool:
				object.Spec.Description = "Older."
			case *rbacv1.Role:
				object.Rules = object.Rules[:2]
			}
			if recorded {
				builtin.Stamp(object, object, "v0.0.0-0")
			}
			if object.GetName() != "query-events" {
				Expect(cluster.Create(ctx, object, client.FieldOwner(owner))).To(Succeed())
			}
		}
	}

	It("prints in a dry run what a real run would leave", func() {
		manifests, _ := plugin(0, "init --dry-run")
		Expect(cluster.ApplyYAML(ctx, "", manifests)).To(Succeed())
		plugin(0, "init --tools read,change,metrics --model some-model")
		edit("query-logs", `{"timeout": "77s"}`)
		before := read(&reins.Agent{ObjectMeta: named("default")}).(*reins.Agent)
		for _, flags := range []string{"", "--tools read"} {
			manifests, _ = plugin(0, "init --dry-run "+flags)
			Expect(manifests).NotTo(MatchRegexp(`(?m)^ *(status|uid|resourceVersion|managedFields):`))
			Expect(cluster.ApplyYAML(ctx, "", manifests)).To(Succeed())
			Expect(read(&reins.Agent{ObjectMeta: named("default")})).To(HaveField("Spec", before.Spec))
			Expect(tool("query-logs").Timeout).To(BeEquivalentTo("77s"))
		}
	})

	It("prints manifests with no cluster, and says what they are for", func() {
		manifests, note := plugin(0, "init --dry-run --server https://127.0.0.1:1")
		Expect(manifests).To(ContainSubstring("kind: Agent"))
		Expect(note).To(ContainSubstring("no Agent or Tools yet"))
	})

	It("says at once what is wrong with a Tool", func() {
		plugin(0, "init --tools files")
		Expect(cluster.ApplyYAML(ctx, namespace, `{apiVersion: reins.dev/v1alpha1, kind: Tool, metadata: {name: scale},
  spec: {description: Scales., risk: Low, command: [echo], parameters: {properties: {factor: {type: float}}}}}`)).To(Succeed())
		began := time.Now()
		_, fault := plugin(1, "tool test scale factor=1.5")
		Expect(fault).To(ContainSubstring(`properties.factor.type is "float": use number`))
		Expect(time.Since(began)).To(BeNumerically("<", 30*time.Second))
	})

	It("finds every set up to date after init", func() {
		plugin(0, "init --tools "+strings.Join(toolSets(), ","))
		var sets []check
		Expect(doctor("")).To(ContainElement(HaveField("Subject", HavePrefix("Built-in")), &sets))
		Expect(sets).To(And(HaveLen(len(toolSets())), HaveEach(HaveField("Detail", "up to date"))))
		out, _ := plugin(0, "init --upgrade")
		Expect(out).To(BeEmpty())
	})

	DescribeTable("renews built-in Tools, and keeps edits", func(recorded bool, owner string) {
		installOlder(recorded, owner)
		edit("query-logs", `{"lock": "mine"}`)
		Expect(doctor("")).To(readSet(reins.PhaseFailed, `edited: tool/query-logs; outdated: .*role/reins-read.*not installed: query-events.*init --upgrade`))
		manifests, _ := plugin(0, "init --upgrade --dry-run")
		Expect(manifests).To(And(ContainSubstring("lock: mine"), Not(ContainSubstring("Older."))))
		Expect(tool("query-logs").Description).To(Equal("Older."))

		_, note := plugin(0, "init --upgrade")
		Expect(note).To(ContainSubstring("also has query-events"))
		Expect(tool("query-logs")).To(And(HaveField("Lock", "mine"), Not(HaveField("Description", "Older."))))
		plugin(0, "init --upgrade --tools read")
		Expect(doctor("")).To(readSet(reins.PhaseSucceeded, `^edited: tool/query-logs$`))
	}, Entry("by their record", true, "kubectl"), Entry("by who wrote each field, as version 0.1.0 left them", false, "Go-http-client"))

	DescribeTable("shows a conflict, and changes that Tool only when told how", func(choice string, matchesYours OmegaMatcher) {
		installOlder(true, builtin.FieldManager)
		edit("query-logs", `{"description": "Mine."}`)
		out, conflict := plugin(1, "init --upgrade")
		Expect(conflict).To(MatchRegexp(`tool/query-logs is not renewed.*\n  spec.description\n    yours: "Mine."\n    new:   "\w`))
		Expect(out).To(And(ContainSubstring("tool/query-status renewed"), Not(ContainSubstring("query-logs"))))
		plugin(0, "init --upgrade --conflicts "+choice)
		plugin(0, "init --upgrade")
		Expect(tool("query-logs").Description).To(matchesYours)
	}, Entry("keep", keepYours, Equal("Mine.")), Entry("replace", takeNew, Not(BeElementOf("Mine.", "Older."))))

	It("takes nothing for outdated that someone else installed", func() {
		installOlder(false, "kubectl")
		Expect(doctor("")).To(readSet(reins.PhaseSkipped, `^outdated or edited: tool/`))
		plugin(1, "init --upgrade")
		Expect(tool("query-logs").Description).To(Equal("Older."))
	})

	It("checks every namespace with -A", func() {
		plugin(0, "init --tools files")
		other := namespace
		namespace += "-b"
		plugin(0, "init --tools files")
		agentIn := func(namespace string) OmegaMatcher {
			return ContainElement(And(HaveField("Namespace", namespace), HaveField("Subject", "Agent default"), HaveField("Result", reins.PhaseSucceeded)))
		}
		Expect(doctor("--no-calls")).To(And(agentIn(namespace), Not(agentIn(other))))
		Expect(doctor("--no-calls -A")).To(And(agentIn(namespace), agentIn(other)))
		out, _ := plugin(1, "doctor --no-calls -A")
		Expect(out).To(ContainSubstring("\nNamespace " + other + "\n"))
	})

	It("selects tasks and exports one, whether or not the server can select by their fields", func() {
		plugin(0, "init --tools files")
		Expect(cluster.ApplyYAML(ctx, namespace, `---
{apiVersion: reins.dev/v1alpha1, kind: AgentTask, metadata: {name: asks}, spec: {plan: [{id: which, type: Ask, message: Which}]}}
---
{apiVersion: reins.dev/v1alpha1, kind: AgentTask, metadata: {name: ends}, spec: {session: s, plan: [{id: end, type: Stop}]}}`)).To(Succeed())
		plugin(0, "show ends --watch")
		Eventually(func() string {
			out, _ := plugin(0, "list --waiting -o name")
			return out
		}).WithTimeout(time.Minute).Should(Equal("asks\n"))
		out, _ := plugin(0, "list --session s")
		Expect(out).To(And(MatchRegexp(`ends +Succeeded`), Not(ContainSubstring("asks"))))
		out, _ = plugin(0, "list --phase succeeded -o yaml")
		Expect(out).To(And(ContainSubstring("name: ends"), Not(ContainSubstring("name: asks"))))

		asks := read(&reins.AgentTask{ObjectMeta: named("asks")}).(*reins.AgentTask)
		Expect(cluster.Create(ctx, &reins.Approval{ObjectMeta: named("answer"), Spec: reins.ApprovalSpec{
			Task: "asks", Step: "which", Digest: asks.Status.Steps[0].Digest, Decision: reins.DecisionAnswer, By: "sam", Comment: "This one.",
		}})).To(Succeed())
		for task, approvals := range map[string]int{"asks": 1, "ends": 0} {
			var record replay.Record
			out, _ = plugin(0, "export "+task)
			Expect(json.Unmarshal([]byte(out), &record)).To(Succeed())
			Expect(record.Approvals).To(HaveLen(approvals))
		}
	})

	It("signs what a person starts, asks and cancels, and replaces a name that was copied", func() {
		plugin(0, "init --tools files")
		file := filepath.Join(GinkgoT().TempDir(), "task.yaml")
		Expect(os.WriteFile(file, []byte(`{apiVersion: reins.dev/v1alpha1, kind: AgentTask, spec: {plan: [{id: which, type: Ask, message: Which}]},
  metadata: {name: asks, annotations: {reins.dev/started-by: kim, reins.dev/verdict-by: kim}}}`), 0o600)).To(Succeed())
		const sam = " --as sam --as-group system:masters"
		plugin(0, "run -d -f "+file+sam)
		_, refusal := plugin(2, "feedback asks right")
		Expect(refusal).To(ContainSubstring("no answer to judge yet"))
		name, _ := plugin(0, "ask -d asks Is it safe?"+sam)
		Expect(read(&reins.AgentTask{ObjectMeta: named(strings.TrimSpace(name))})).To(HaveField("Spec.About", "asks"))
		plugin(0, "cancel asks"+sam)
		plugin(0, "cancel asks")
		Expect(read(&reins.AgentTask{ObjectMeta: named("asks")}).GetAnnotations()).
			To(Equal(map[string]string{reins.AnnotationStartedBy: "sam", reins.AnnotationCancelledBy: "sam"}))
	})

	It("refuses a missing Agent only where it cannot be a shared one", func() {
		plugin(0, "init --tools files --agent own")
		plugin(2, "run -d Why?")
		Expect(cluster.ApplyYAML(ctx, namespace, `{apiVersion: v1, kind: Namespace, metadata: {name: `+namespace+`, labels: {reins.dev/agent: sre}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: all}, rules: [{apiGroups: [reins.dev], resources: ["*"], verbs: ["*"]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: all},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: all}, subjects: [{kind: User, name: sam}]}`)).To(Succeed())
		for flags, code := range map[string]int{"": 0, "--agent sre": 0, "--agent own": 0, "--agent other": 2, "--agent other --as sam": 0} {
			plugin(code, "run -d Why? "+flags)
		}
	})

	It("serves an assistant over MCP, which can start, follow and read but not decide", func() {
		plugin(0, "init --tools files")
		Expect(cluster.ApplyYAML(ctx, namespace, `{apiVersion: reins.dev/v1alpha1, kind: Tool, metadata: {name: echo}, spec: {description: Echoes., risk: Low,
  command: [echo], parameters: {properties: {text: {type: string}}}}}
---
{apiVersion: reins.dev/v1alpha1, kind: Tool, metadata: {name: drop}, spec: {description: Drops., risk: High, command: [drop, orders]}}`)).To(Succeed())
		long := strings.Repeat("结账 ", 4000)
		model, err := cluster.Serve(&harness.Model{Script: harness.Replies(
			`{"steps": [{"id": "look", "type": "ToolCall", "tool": "echo", "args": {"text": "`+long+`"}}]}`,
			`{"steps": [{"id": "fix", "type": "ToolCall", "tool": "drop", "reason": "It is full."}]}`, harness.Stop("Not at all."))})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(model.Close)
		Expect(cluster.ApplyYAML(ctx, namespace, `{apiVersion: reins.dev/v1alpha1, kind: Agent, metadata: {name: sre},
  spec: {tools: [echo, drop], model: {name: scripted, contextWindow: 200000, baseURL: "`+model.URL+`"}}}`)).To(Succeed())

		near, far := net.Pipe()
		warnings, ended := gbytes.NewBuffer(), make(chan int, 1)
		go func() {
			ended <- Run(ctx, []string{"mcp", "--kubeconfig", kubeconfig, "-n", namespace}, genericiooptions.IOStreams{In: far, Out: far, ErrOut: warnings})
		}()
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(ctx, &mcp.IOTransport{Reader: near, Writer: near}, nil)
		Expect(err).NotTo(HaveOccurred())
		Expect(warnings).To(gbytes.Say("identity of its own"))
		Expect(session.ListTools(ctx, nil)).To(HaveField("Tools", HaveEach(HaveField("Name", MatchRegexp("^(start|ask|wait|get|list)_")))))
		Expect(session.ListTools(ctx, nil)).To(HaveField("Tools", HaveEach(HaveField("InputSchema", WithTransform(text.JSON, Not(ContainSubstring(`"null"`)))))))
		call := func(tool, arguments string, values ...any) gjson.Result {
			GinkgoHelper()
			result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(fmt.Sprintf(arguments, values...))})
			Expect(err).NotTo(HaveOccurred())
			if said := result.Content[0].(*mcp.TextContent).Text; !result.IsError {
				return gjson.Parse(said)
			}
			return gjson.Result{Type: gjson.String, Str: result.Content[0].(*mcp.TextContent).Text}
		}

		Expect(call("start_task", `{"question": "Why?", "agent": "nobody"}`).Str).To(ContainSubstring("no Agent named nobody"))
		Expect(call("start_task", `{"question": " "}`).Str).To(ContainSubstring("empty"))
		started := call("start_task", `{"question": "为什么 is the disk full?", "agent": "sre"}`)
		name := started.Get("task").Str
		Expect(started.Get("requests.0").Str).To(ContainSubstring("Reason given: It is full.\nCommand: drop orders"))
		Expect(started.Raw).To(And(ContainSubstring("kubectl reins show "+name), Not(ContainSubstring("sha256:"))))
		Expect(call("wait_for_task", `{"task": %q, "waitSeconds": 1}`, name).Get("phase").Str).To(Equal("WaitingHuman"))
		Expect(call("ask_about_task", `{"task": %q, "question": "Is it safe?"}`, name).Get("answer").Str).To(Equal("Not at all."))
		first := call("get_step_output", `{"task": %q, "step": "look"}`, name)
		Expect(first.Get("nextOffset").Int()).To(BeNumerically(">", 0), first.String())
		rest := call("get_step_output", `{"task": %q, "step": "look", "offset": %d}`, name, first.Get("nextOffset").Int())
		Expect(first.Get("text").Str + rest.Get("text").Str).To(Equal(`{"text":"` + long + `"}`))
		Expect(call("list_tasks", `{"search": "为什么"}`).Get("[tasks.#.task,agents]").Raw).To(MatchJSON(fmt.Sprintf(`[[%q], ["default", "sre"]]`, name)))
		plugin(0, "cancel "+name)
		Expect(call("wait_for_task", `{"task": %q}`, name).Get("phase").Str).To(Equal("Cancelled"))
		_ = session.Close()
		Eventually(ended).WithTimeout(time.Minute).Should(Receive(BeZero()))
	})

	It("records a verdict, and links a Slack account only when told to", func() {
		plugin(0, "init --tools files")
		Expect(cluster.ApplyYAML(ctx, namespace, `{apiVersion: reins.dev/v1alpha1, kind: AgentTask, metadata: {name: why}, spec: {plan: [{id: end, type: Stop, message: DNS.}]}}`)).To(Succeed())
		plugin(0, "show why --watch")
		for _, verdict := range []string{"right -m First", "WRONG -m 不对"} {
			receipt, _ := plugin(0, "feedback why "+verdict)
			Expect(receipt).To(MatchRegexp(`^Task why marked \w+ by admin.\n$`))
		}
		shown, _ := plugin(0, "show why")
		Expect(shown).To(And(MatchRegexp(`Verdict +marked wrong by admin: 不对`), Not(ContainSubstring("First"))))

		command := "link " + link.Key("bot").Code("USAM", time.Now())
		_, refusal := plugin(2, command)
		Expect(refusal).To(And(ContainSubstring("member USAM will be able to ask and approve as admin"), ContainSubstring("give --yes")))
		plugin(0, command+" --yes")
		_, refusal = plugin(2, command+" --yes")
		Expect(refusal).To(ContainSubstring("has been used"))
	})

	It("prints its version, and the cluster's if it can", func() {
		plugin(0, "init --tools files")
		Expect(cluster.ApplyYAML(ctx, namespace, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: manager, labels: {app.kubernetes.io/name: reins}},
  spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: manager, image: "manager:1.2.3"}]}}}}`)).To(Succeed())
		out, _ := plugin(0, "version")
		Expect(out).To(MatchRegexp(`^Plugin: +\S+\nManager: +manager:1.2.3 \(shop-\w+/manager\)\nKubernetes: +v1\.\d+`))
		for flags, code := range map[string]int{"--client": 0, "": 2} {
			out, _ = plugin(code, "version --server https://127.0.0.1:1 "+flags)
			Expect(out).To(MatchRegexp(`^Plugin: +\S+\n$`))
		}
	})
})
