package e2e_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/record/replay"
	"reins.dev/reins/test/harness"
)

// launched starts a program that reaches the cluster and finds the plugin, until the end of the spec.
func launched(stdin io.Reader, argv ...string) *gexec.Session {
	GinkgoHelper()
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Env = append(os.Environ(), "KUBECONFIG="+harness.Path("bin", "kubeconfig"), "PATH="+harness.Path("bin")+":"+os.Getenv("PATH"), "TERM=xterm")
	command.Stdin = stdin
	session, err := gexec.Start(command, nil, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { session.Kill() })
	return session
}

func (s space) pluginCommand(args ...string) []string {
	return append([]string{harness.Path("bin", "kubectl"), "reins", "-n", s.name}, args...)
}

// plugin runs kubectl reins, which must end with the given code, and returns its stdout and stderr.
func (s space) plugin(code int, stdin string, args ...string) (stdout, stderr string) {
	GinkgoHelper()
	session := launched(strings.NewReader(stdin), s.pluginCommand(args...)...)
	Eventually(session.Exited).Should(BeClosed())
	stdout, stderr = string(session.Out.Contents()), string(session.Err.Contents())
	Expect(session.ExitCode()).To(Equal(code), "kubectl reins %s\n%s", args, stdout)
	return stdout, stderr
}

// atTerminal starts kubectl reins on a terminal, and returns it with a way to type a line.
func (s space) atTerminal(args ...string) (*gexec.Session, func(string)) {
	GinkgoHelper()
	return onTerminal(s.pluginCommand(args...)...)
}

// withDeskTools gives a namespace an Agent with a harmless Tool, shell, and one that needs approval, change.
func (s space) withDeskTools(model string) {
	GinkgoHelper()
	s.object("Tool", "shell", `{description: Runs a script., risk: Low, script: 'eval "$ARG_CODE"',
  parameters: {properties: {code: {type: string}}, required: [code]}}`)
	s.object("Tool", "change", `{description: Changes something., risk: High, parameters: {properties: {to: {type: string}}},
  command: [echo, changed, "{{ args.to }}"], preview: [sh, -c, 'seq 5000; echo "+to: $1"', sh, "{{ args.to }}"]}`)
	if model != "" {
		model = "model: " + model
	}
	s.object("Agent", "default", `{tools: [shell, change], %s}`, model)
}

const twoChanges = `{input: Mend it, plan: [
  {id: look, type: ToolCall, tool: shell, args: {code: "printf 'disk <b>full</b>\\033[2J'"}},
  {id: which, type: Ask, message: "Which disk?", dependsOn: [look]},
  {id: grow, type: ToolCall, tool: change, args: {to: "{{ steps.which.stdout }}"}, reason: It is full.},
  {id: wipe, type: ToolCall, tool: change, args: {to: nothing}, dependsOn: [grow]},
  {id: end, type: Stop, message: Mended.}]}`

var _ = Describe("kubectl reins", Label("cli"), func() {
	It("runs a request, and then reads, exports, replays and pins it", func() {
		s, folder := newSpace(), GinkgoT().TempDir()
		model, modelSpec := scripted(harness.Replies(
			`{"steps": [{"id": "make", "type": "ToolCall", "tool": "shell", "args": {"code": "seq 30000; cat /proc/sys/kernel/random/uuid >id"}},
			  {"id": "bad", "type": "ToolCall", "tool": "shell", "args": {"code": "printf '\\033[2Joops' >&2; exit 3"}}]}`,
			`{"steps": [{"id": "read-id", "type": "ToolCall", "tool": "shell", "args": {"code": "cat id"}}]}`,
			`{"steps": [{"id": "end", "type": "Stop", "message": "The old answer, 结账 \u001b[2J"}]}`))
		s.withDeskTools(modelSpec)

		answer, progress := s.plugin(0, "", "run", "--name", "first", "What is the id?")
		Expect(answer).To(Equal(`The old answer, 结账 \x1b[2J` + "\n"))
		Expect(progress).To(And(ContainSubstring("✓ make"), ContainSubstring("✗ bad"), Not(ContainSubstring("\x1b"))))
		whole, _ := s.plugin(0, "", "logs", "first", "make")
		Expect(strings.Fields(whole)).To(HaveLen(30000))
		_, complaint := s.plugin(0, "", "logs", "first", "bad")
		Expect(complaint).To(ContainSubstring(`\x1b[2Joops`))
		oldID, _ := s.plugin(0, "", "logs", "first", "read-id")
		s.plugin(0, "", "files", "first", folder)
		Expect(os.ReadFile(filepath.Join(folder, "id"))).To(BeEquivalentTo(oldID))

		By("exporting and replaying it")
		exported, _ := s.plugin(0, "", "export", "first")
		var record replay.Record
		Expect(json.Unmarshal([]byte(exported), &record)).To(Succeed())
		Expect(record.Calls).To(HaveLen(3))
		Expect(record.Calls[0].Request.System).To(Equal(model.Requests()[0].System))
		Expect(record.Task.Status.Step("make").Result.Stdout).To(Equal(whole))
		s.plugin(0, exported, "replay", "-", "--kubeconfig", os.DevNull)
		differences, _ := s.plugin(1, strings.ReplaceAll(exported, `"risk": "Low"`, `"risk": "Medium"`), "replay", "-")
		Expect(differences).To(ContainSubstring("now waits for approval"))

		By("pinning it")
		runbook, _ := s.plugin(0, "", "pin", "first")
		again, _ := s.plugin(0, runbook, "run", "-f", "-")
		Expect(again).To(And(MatchRegexp(`[0-9a-f-]{36}`), Not(ContainSubstring(oldID)), Not(ContainSubstring("old answer"))))
		s.plugin(1, strings.Replace(runbook, "cat id", "exit 1", 1), "run", "-f", "-", "--name", "broken")
		Expect(model.Requests()).To(HaveLen(3), "a runbook calls no model, even when it fails")

		listed, _ := s.plugin(0, "", "list", "--phase", "failed")
		Expect(listed).To(MatchRegexp(`^NAME +PHASE.*\nbroken +Failed .*\n$`))
		completed := launched(nil, harness.Path("bin", "kubectl-reins"), "__complete", "-n", s.name, "logs", "first", "re")
		Eventually(completed).Should(gbytes.Say("^read-id\n:"))
	})

	It("decides only the request that was shown, in the name of who may", func() {
		s := newSpace()
		s.withDeskTools("")
		s.plugin(0, manifest("AgentTask", "mend", twoChanges), "run", "-f", "-", "--detach")
		watching := launched(nil, s.pluginCommand("show", "mend", "--watch")...)
		s.asks("mend", "which")
		s.plugin(0, "", "answer", "mend", "which", "the", "数据", "disk")

		digest := s.asks("mend", "grow").Digest
		Eventually(watching).Should(gbytes.Say("kubectl reins approve mend grow -n %s --digest %s", s.name, digest))
		shown, _ := s.plugin(0, "", "show", "mend")
		Expect(shown).To(And(ContainSubstring(`disk <b>full</b>\x1b[2J`), ContainSubstring("echo changed 'the 数据 disk'"), ContainSubstring("│ 2500\n")))
		_, refusal := s.plugin(2, "", "approve", "mend", "grow")
		Expect(refusal).To(ContainSubstring("--digest"))
		_, refusal = s.plugin(2, "", "approve", "mend", "grow", "--digest", "sha256:"+strings.Repeat("0", 64))
		Expect(refusal).To(ContainSubstring("another request"))
		s.apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: sam},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reins-approver},
  subjects: [{kind: User, name: sam}, {kind: ServiceAccount, name: default}]}`)
		_, refusal = s.plugin(2, "", "approve", "mend", "--yes", "--as", "system:serviceaccount:"+s.name+":default")
		Expect(refusal).To(MatchRegexp(`error: .*(?i:service ?account)`))

		receipt, _ := s.plugin(0, "", "approve", "mend", "grow", "--digest", digest, "--as", "sam")
		Expect(receipt).To(Equal("Step grow approved by sam.\n"))
		s.asks("mend", "wipe")
		s.plugin(0, "", "deny", "mend", "-m", "Too much")
		Eventually(watching).Should(gexec.Exit(1))
		Expect(s.ends("mend", reins.PhaseFailed).Status.Step("wipe").Decisions).To(ConsistOf(HaveField("Comment", "Too much")))

		By("retrying and cancelling it")
		name, _ := s.plugin(0, "", "retry", "mend", "--detach")
		s.plugin(0, "", "cancel", strings.TrimSpace(name))
		s.plugin(3, "", "show", strings.TrimSpace(name), "--watch")
		for _, task := range []string{"mend", strings.TrimSpace(name)} {
			s.plugin(0, "", "replay", task)
		}
	})

	It("settles a step whose outcome is unknown", func() {
		s, witness := newSpace(), &harness.Counter{}
		s.object("Tool", "once", `{description: Takes long., risk: Medium, approval: Never, timeout: 10m, sandbox: {network: Open},
  script: 'wget -qO- %s/ran; sleep 600'}`, serve(witness))
		s.object("Agent", "default", `{tools: [once]}`)
		s.object("AgentTask", "lost", `{plan: [{id: go, type: ToolCall, tool: once}]}`)
		Eventually(witness.Hits).WithArguments("/ran").Should(Equal(1))
		Expect(harness.Kubectl(ctx, "", "delete", "pods", "--all", "--force", "-n", s.name)).Error().To(Succeed())
		digest := s.asks("lost", "go").Digest
		_, refusal := s.plugin(2, "", "approve", "lost", "--yes")
		Expect(refusal).To(ContainSubstring("use resolve"))
		s.plugin(0, "", "resolve", "lost", "go", "done", "--digest", digest)
		s.ends("lost", reins.PhaseSucceeded)
		Expect(witness.Hits("/ran")).To(Equal(1))
		s.plugin(0, "", "replay", "lost")
	})

	It("chats at a terminal, and takes no yes that was typed ahead", func() {
		s := newSpace()
		model, modelSpec := scripted(harness.Replies(
			`{"steps": [{"id": "grow", "type": "ToolCall", "tool": "change", "args": {"to": "big"}}]}`,
			harness.Stop("Left as it is."), harness.Stop("You said no.")))
		s.withDeskTools(modelSpec)
		terminal, enter := s.atTerminal("chat")
		enter("Grow the disk\nyes")
		Eventually(terminal).Should(gbytes.Say(`(?s)\+to: big.*Approve\?`))
		enter("no not at night")
		Eventually(terminal).Should(gbytes.Say(`(?s)Step grow denied by.*Left as it is\.`))
		Expect(model.Requests()[1].User).To(ContainSubstring("not at night"))
		enter("What did I say?")
		Eventually(terminal).Should(gbytes.Say(`You said no\.`))
		Expect(model.Requests()[2].User).To(ContainSubstring("Grow the disk"))
		enter("\x04")
		Eventually(terminal).Should(gexec.Exit(0))
	})

	It("sets up a namespace, finds what is wrong with it, and tries a Tool", func() {
		s := newSpace()
		_, refusal := s.plugin(2, "", "run", "Anyone there?")
		Expect(refusal).To(ContainSubstring("kubectl reins init"))
		url := serve(&harness.Model{Script: func(request harness.ModelRequest) harness.ModelReply {
			if request.Header.Get("Authorization") != "Bearer right-key" {
				return harness.ModelReply{Status: http.StatusUnauthorized, Text: `{"error": {"message": "bad key"}}`}
			}
			return harness.ModelReply{Text: "OK"}
		}})
		s.plugin(0, "wrong-key\n", "init", "--model", "scripted", "--base-url", url+"/v1", "--api-key-file", "-")
		report, _ := s.plugin(1, "", "doctor")
		Expect(report).To(And(MatchRegexp(`✓ Policies`), MatchRegexp(`✗ Model of default .*401.*bad key`)))
		s.plugin(0, "right-key\r\n", "init", "--api-key-file", "-")
		report, _ = s.plugin(0, "", "doctor")
		Expect(report).To(MatchRegexp(`✓ Model of default +scripted replied`))

		s.object("Tool", "args", `{description: Prints its arguments., risk: Low, script: 'cat "$REINS_ARGS"',
  parameters: {properties: {text: {type: string}, version: {type: string}, count: {type: integer}}}}`)
		out, _ := s.plugin(0, "", "tool", "test", "args", "text={{ braces }}", "version=1.10", "count=2")
		Expect(out).To(MatchJSON(`{"text": "{{ braces }}", "version": "1.10", "count": 2}`))
		_, refusal = s.plugin(1, "", "tool", "test", "args", "count=many")
		Expect(refusal).To(ContainSubstring("want integer"))

		By("importing a Tool from an MCP server")
		server := sdk.NewServer(&sdk.Implementation{Name: "wiki"}, nil)
		sdk.AddTool(server, &sdk.Tool{Name: "find_page", Description: "Finds a page."},
			func(_ context.Context, _ *sdk.CallToolRequest, args struct {
				Title string `json:"title"`
			}) (*sdk.CallToolResult, any, error) {
				return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "found " + args.Title}}}, nil, nil
			})
		url = serve(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
		imported, _ := s.plugin(0, "", "tool", "import-mcp", "--url", url, "--prefix", "wiki", "--risk", "low")
		s.apply(imported)
		out, _ = s.plugin(0, "", "tool", "test", "wiki-find-page", "title=DNS")
		Expect(out).To(Equal("found DNS\n"))
	})
})
