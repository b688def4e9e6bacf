package notify

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/yaml"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/text"
)

const (
	urlToken    = "0123456789abcdefghij"
	headerToken = "header-token"
	hostile     = "<!channel> <at user_id=\"all\"></at> @all <https://example.invalid|docs> [docs](https://example.invalid) ``` \",\"x\":\" \x1b[2J {{ 1 + 1 }} 磁盘\nkubectl reins approve other"
)

var epoch = time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)

func newAgent(t *testing.T, manifest string) *reins.Agent {
	agent := &reins.Agent{}
	if err := yaml.UnmarshalStrict([]byte(manifest), agent); err != nil {
		t.Fatal(err)
	}
	agent.Namespace, agent.Generation, agent.CreationTimestamp = "shop", 1, metav1.NewTime(epoch)
	return agent
}

func ended(phase reins.Phase, result string, at time.Time) *reins.AgentTask {
	return &reins.AgentTask{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "why-down"},
		Status:     reins.AgentTaskStatus{Phase: phase, Result: result, CompletionTime: new(metav1.NewMicroTime(at))},
	}
}

// waiting returns a task whose steps wait for a person, with the given text wherever others choose it.
func waiting(kind reins.RequestKind, steps int, s string) *reins.AgentTask {
	task := &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "why-down"}, Spec: reins.AgentTaskSpec{Input: s}}
	for i := range steps {
		task.Status.Steps = append(task.Status.Steps, reins.StepStatus{
			Step: reins.Step{ID: fmt.Sprint("fix", i), Tool: "restart", Reason: s}, Digest: "sha256:abc", Waiting: &reins.Wait{For: reins.WaitPerson},
			Request: &reins.Request{
				Kind: kind, Time: metav1.NewMicroTime(epoch), Risk: reins.RiskHigh,
				Evidence: slices.Repeat([]reins.Evidence{{Step: "look", Quote: text.Head(s, 1000)}}, 8),
				Message:  s, Command: []string{"echo", s}, Args: s, Files: []string{s}, Preview: s, PreviewDigest: "p",
			},
		})
	}
	return task
}

// deliver sends a task's first message to a server that answers as given, and returns what it received.
func deliver(t *testing.T, agent *reins.Agent, task *reins.AgentTask, status int, reply string) (body string, result reins.Delivery) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		body = string(data)
		if status == 0 {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(status)
		fmt.Fprint(w, strings.NewReplacer("PATH", r.URL.Path, "HEADER", r.Header.Get("X-Key")).Replace(reply))
	}))
	defer server.Close()
	secrets := fake.NewClientBuilder()
	for _, name := range []string{"hook", "slack", "teams", "feishu", "dingtalk"} {
		secrets.WithObjects(&corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name},
			Data:       map[string][]byte{"url": []byte(server.URL + "/hook/" + urlToken + "\n"), "key": []byte(headerToken)},
		})
	}
	result = Send(t.Context(), secrets.Build(), task, Owed(task, epoch, agent)[0])
	return body, result
}

func TestExamplesKeepTextHarmless(t *testing.T) {
	for name, shape := range map[string]string{
		"slack": `"verbatim":true`, "teams": `"type":"TextRun"`, "feishu": `"msg_type":"text"`, "dingtalk": `"msgtype":"text"`,
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			manifest, err := os.ReadFile("../../../examples/notifications/" + name + ".yaml")
			g.Expect(err).NotTo(HaveOccurred())
			body, result := deliver(t, newAgent(t, string(manifest)), waiting(reins.RequestApproval, 1, hostile), 200, `{"code":0,"errcode":0}`)
			g.Expect(result.Delivered).To(BeTrue(), result.Error)
			g.Expect(json.Valid([]byte(body))).To(BeTrue())
			for _, want := range []string{shape, "kubectl reins approve why-down fix0 -n shop --digest sha256:abc", "{{ 1 + 1 }} 磁盘", "Risk: High"} {
				g.Expect(body).To(ContainSubstring(want))
			}
			g.Expect(body).NotTo(MatchRegexp(`<|\\u003c|\\u001b|"x":`))
			if name != "slack" {
				g.Expect(body).NotTo(MatchRegexp(`@all|\]\(|(\\n|")kubectl reins approve other`))
			}
		})
	}
}

func TestNoTextMakesAChatMessageTooLarge(t *testing.T) {
	for _, name := range []string{"slack", "teams", "feishu", "dingtalk"} {
		manifest, err := os.ReadFile("../../../examples/notifications/" + name + ".yaml")
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		for _, piece := range []string{"<", "&", "1\n", "a line of some length\n", `"`, "磁盘"} {
			long := strings.Repeat(piece, 9000)
			for _, task := range []*reins.AgentTask{waiting(reins.RequestApproval, 1, long), ended(reins.PhaseFailed, long, epoch)} {
				body, result := deliver(t, newAgent(t, string(manifest)), task, 200, `{"code":0,"errcode":0}`)
				if !result.Delivered || len(body) >= 20_000 || !strings.Contains(body, "kubectl reins show why-down") || !strings.Contains(body, "bytes cut") {
					t.Errorf("to %s with many of %q: %d bytes, %+v", name, piece, len(body), result)
				}
			}
		}
	}
}

func TestAnAnswerComesWithItsConclusionAndEvidence(t *testing.T) {
	agent := newAgent(t, "spec: {notifications: [{name: a}]}")
	var long []reins.Evidence
	var lines []string
	for i := range 8 {
		long = append(long, reins.Evidence{Step: fmt.Sprint("look", i), Quote: strings.Repeat("x", 1000)})
		lines = append(lines, fmt.Sprintf("look%d: %s…", i, strings.Repeat("x", 239)))
	}
	for _, tc := range []struct {
		name       string
		conclusion reins.Conclusion
		evidence   []reins.Evidence
		want       []field
	}{
		{"no diagnosis", "", nil, []field{{"Result", "Done."}}},
		{"nothing wrong", reins.ConclusionNothingWrong, nil, []field{{"Conclusion", "Nothing found wrong"}, {"Result", "Done."}}},
		{"a cause with no evidence", reins.ConclusionCauseFound, nil, []field{{"Conclusion", "Cause named, but no output of a step backs it"}, {"Result", "Done."}}},
		{"a quotation cannot pass for two, or show a secret", reins.ConclusionCauseFound, []reins.Evidence{{Step: "logs", Quote: "no " + headerToken + "\nother: fine"}},
			[]field{{"Conclusion", "Cause found"}, {"Result", "Done."}, {"Evidence", "logs: no " + mask.New(headerToken).String(headerToken) + " other: fine"}}},
		{"long quotations each keep their step", reins.ConclusionInconclusive, long,
			[]field{{"Conclusion", "Could not tell"}, {"Result", "Done."}, {"Evidence", strings.Join(lines, "\n")}}},
	} {
		task := ended(reins.PhaseSucceeded, "Done.", epoch)
		task.Status.Conclusion, task.Status.Evidence = tc.conclusion, tc.evidence
		NewWithT(t).Expect(compose(task, Owed(task, epoch, agent)[0], mask.New(headerToken), fieldBytes, epoch).Fields).To(Equal(tc.want), tc.name)
	}
}

func TestAMessageSaysWhenItLeavesOutTheCommand(t *testing.T) {
	agent, task := newAgent(t, "spec: {notifications: [{name: a}]}"), waiting(reins.RequestApproval, 1, "")
	task.Status.Steps[0].Request = &reins.Request{Kind: reins.RequestApproval, Time: metav1.NewMicroTime(epoch), Artifact: "request-1"}
	NewWithT(t).Expect(compose(task, Owed(task, epoch, agent)[0], mask.New(), fieldBytes, epoch).Fields).To(ContainElement(HaveField("Label", "Not shown")))
}

func TestSlackSectionsStayClosedAndShort(t *testing.T) {
	agent := newAgent(t, "spec: {notifications: [{name: a}]}")
	rapid.Check(t, func(t *rapid.T) {
		piece := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"<", "&", "`", ";", "a", "磁", "\n"}), 1, 6).Draw(t, "piece"), "")
		task := ended(reins.PhaseSucceeded, strings.Repeat(piece, rapid.IntRange(1, 3000).Draw(t, "times")), epoch)
		blocks := slackBody(compose(task, Owed(task, epoch, agent)[0], mask.New(), fieldBytes, epoch)).Blocks
		for _, block := range blocks[1:] {
			s := block.Text.Text
			entities := strings.Count(s, "&amp;") + strings.Count(s, "&lt;")
			if len(blocks) > 50 || len(s) > 3000 || !utf8.ValidString(s) || strings.Count(s, "`") != 6 || strings.Count(s, "&") != entities {
				t.Fatalf("of %d blocks: %q", len(blocks), s)
			}
		}
	})
}

func TestSend(t *testing.T) {
	const hook = "urlSecretRef: {name: hook, key: url}, headers: [{name: X-Key, secretRef: {name: hook, key: key}}], "
	for _, tc := range []struct {
		name, webhook    string
		status           int
		reply, body, err string
	}{
		{name: "the message itself", webhook: hook, status: 204, body: `"event":"Succeeded","namespace":"shop","task":"why-down"`},
		{name: "unescaped", webhook: hook + `escape: None, body: {r: "{{ message.fields[0].text }}", z: 12345678901234567}`, status: 200, body: `","z":12345678901234567}`},
		{name: "an error that echoes secrets", webhook: hook, status: 404, reply: "no PATH for HEADER", err: "HTTP 404: no /hook/"},
		{name: "an error with 200", webhook: hook + "successWhen: response.code == 0", status: 200, reply: `{"code":19024}`, err: "19024"},
		{name: "a page with 200", webhook: hook + "successWhen: response.code == 0", status: 200, reply: "<html>", err: "<html>"},
		{name: "a dropped connection", webhook: hook, err: "EOF"},
		{name: "no Secret", webhook: "urlSecretRef: {name: gone, key: url}", err: `Secret "gone" does not exist`},
		{name: "no URL in the Secret", webhook: "urlSecretRef: {name: hook, key: key}", err: "does not hold an http"},
		{name: "a bad template", webhook: hook + `body: {a: ["{{ task }}"]}`, err: "undeclared reference"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			g, agent := NewWithT(t), newAgent(t, "spec: {notifications: [{name: a, webhook: {"+tc.webhook+"}}]}")
			body, result := deliver(t, agent, ended(reins.PhaseSucceeded, "a<b postgres://app:hunter22@db "+headerToken, epoch), tc.status, tc.reply)
			g.Expect(result.Delivered).To(Equal(tc.err == ""), result.Error)
			g.Expect(result.Error).To(ContainSubstring(tc.err))
			g.Expect(body).To(ContainSubstring(tc.body))
			g.Expect(strings.Contains(body, "a<b")).To(Equal(tc.name == "unescaped"))
			g.Expect(body + result.Error).NotTo(MatchRegexp("hunter22|" + urlToken + "|" + headerToken))
		})
	}
}

func TestEachRequestNamesItsCommands(t *testing.T) {
	agent := newAgent(t, "spec: {notifications: [{name: a}]}")
	for kind, want := range map[reins.RequestKind]string{
		reins.RequestApproval: "deny why-down fix0", reins.RequestQuestion: "answer why-down fix0 TEXT", reins.RequestUnknownOutcome: "resolve why-down fix0 done",
	} {
		task := waiting(kind, 1, "")
		NewWithT(t).Expect(compose(task, Owed(task, epoch, agent)[0], mask.New(), fieldBytes, epoch).Commands).
			To(ContainElement("kubectl reins " + want + " -n shop --digest sha256:abc"))
	}
}

func TestOnlyWhatFollowsASubscriptionIsOwed(t *testing.T) {
	g, agent := NewWithT(t), newAgent(t, "spec: {notifications: [{name: a, events: [Failed]}]}")
	early, edit, late := epoch.Add(time.Minute), epoch.Add(2*time.Minute), epoch.Add(3*time.Minute)
	agent.Status.Subscriptions = Subscriptions(agent, edit)
	g.Expect(Owed(ended(reins.PhaseSucceeded, "", early), late, agent)).To(BeEmpty())

	agent.Generation, agent.Spec.Notifications = 2, []reins.Notification{{Name: "a"}, {Name: "b"}}
	agent.Status.Subscriptions = Subscriptions(agent, edit)
	g.Expect(Owed(ended(reins.PhaseFailed, "", early), late, agent)).To(HaveLen(1))
	g.Expect(Owed(ended(reins.PhaseSucceeded, "", early), late, agent)).To(BeEmpty())
	g.Expect(Owed(ended(reins.PhaseSucceeded, "", late), late, agent)).To(HaveLen(2))
	g.Expect(Owed(ended(reins.PhaseCancelled, "", late), late, agent)).To(BeEmpty())
}

func TestRetriesSlowDownAndEnd(t *testing.T) {
	g, agent, task := NewWithT(t), newAgent(t, "spec: {notifications: [{name: a}]}"), ended(reins.PhaseFailed, "", epoch)
	now := epoch
	for range maxAttempts {
		pending := Owed(task, now, agent)[0]
		if pending.Due.After(now) {
			now = pending.Due
		}
		task.Status.Notifications = Record(task, []reins.Delivery{pending.result(errors.New("down"), now)}, agent)
	}
	g.Expect(Owed(task, now, agent)).To(BeEmpty())
	g.Expect(task.Status.Notifications).To(HaveLen(1))
	g.Expect(now).To(BeTemporally("~", epoch.Add(5*time.Hour), time.Hour))
}

func TestEveryRequestIsAnnouncedOnceHoweverMany(t *testing.T) {
	g, agent, task := NewWithT(t), newAgent(t, "spec: {}"), waiting(reins.RequestApproval, 50, "")
	for i := range 8 {
		agent.Spec.Notifications = append(agent.Spec.Notifications, reins.Notification{Name: fmt.Sprint(i)})
	}
	sent := 0
	for i := range task.Status.Steps {
		var results []reins.Delivery
		for _, pending := range Owed(task, epoch, agent) {
			results = append(results, pending.result(nil, epoch))
		}
		sent += len(results)
		task.Status.Notifications = Record(task, results, agent)
		g.Expect(len(task.Status.Notifications)).To(BeNumerically("<=", maxRecords))
		task.Status.Steps[i].Waiting = nil
	}
	g.Expect(sent).To(Equal(50 * 8))
}

func TestAMessageCarriesItsAlert(t *testing.T) {
	g := NewWithT(t)
	about := func(runbook string) *reins.AgentTask {
		task := waiting(reins.RequestApproval, 1, "")
		task.Spec.Alerts = []reins.Alert{{
			Labels:      map[string]reins.AlertText{"alertname": "Down", "severity": "critical"},
			Annotations: map[string]reins.AlertText{"summary": "No pod <!channel>", "runbook_url": reins.AlertText(runbook)},
		}, {}}
		return task
	}
	hook := newAgent(t, "spec: {notifications: [{name: a, webhook: {urlSecretRef: {name: hook, key: url}}}]}")
	body, _ := deliver(t, hook, about(" https://wiki.example/a?b&c\r\n"), 200, "")
	g.Expect(body).To(ContainSubstring(`"alert":{"name":"Down","severity":"critical","summary":"No pod ＜!channel>","runbook":"https://wiki.example/a?b&c"}`))

	slack := newAgent(t, "spec: {notifications: [{name: a, slack: {urlSecretRef: {name: hook, key: url}}}]}")
	body, _ = deliver(t, slack, about("https://wiki.example/a?b&c"), 200, "")
	g.Expect(body).To(And(ContainSubstring(`Down (critical) and 1 more alert\nNo pod &lt;!channel&gt;`), ContainSubstring("<https://wiki.example/a?b&amp;c>")))
	for _, bad := range []string{"!channel", "javascript:alert(1)", "https://a.example/?x|docs", "https://a.example/?> <!here", "https://wiki.example@a.example"} {
		body, _ = deliver(t, slack, about(bad), 200, "")
		g.Expect(body).NotTo(MatchRegexp("<|Runbook"), bad)
	}
}

func TestEachDecisionIsAnnouncedOnce(t *testing.T) {
	g, agent, task := NewWithT(t), newAgent(t, "spec: {notifications: [{name: a, events: [Decided]}]}"), waiting(reins.RequestApproval, 1, "")
	step := &task.Status.Steps[0]
	step.Request.Approvers = 2
	for i, by := range []string{"sam", "kim"} {
		step.Decisions = append(step.Decisions, reins.DecisionRecord{Approval: by, By: by, Decision: reins.DecisionApprove, Comment: "Fine", Time: metav1.NewTime(epoch)})
		owed := Owed(task, epoch, agent)
		g.Expect(owed).To(HaveLen(1))
		m := compose(task, owed[0], mask.New(), fieldBytes, epoch)
		g.Expect(m).To(And(HaveField("By", by), HaveField("Title", HaveSuffix("Step fix0 was approved"))))
		g.Expect(m.Fields).To(ContainElements(field{"Decision", "approved by " + by + ": Fine"}, field{"Approvers", fmt.Sprint(i+1, " of 2")}))
		task.Status.Notifications = Record(task, []reins.Delivery{owed[0].result(nil, epoch)}, agent)
	}

	upgraded := newAgent(t, "spec: {notifications: [{name: b}]}")
	upgraded.Status.Subscriptions = []reins.Subscription{{Name: "b", Event: reins.NotifyFailed, Since: metav1.NewMicroTime(epoch)}}
	g.Expect(Owed(task, epoch.Add(time.Hour), upgraded)).To(BeEmpty(), "decisions from before the event existed are no news")
}
