package browser_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/browser"
)

const twoRequests = `{input: Scale the shop, plan: [
  {id: web, type: ToolCall, tool: scale, args: {to: web=3}}, {id: db, type: ToolCall, tool: scale, args: {to: db=0}}]}`

func buttonOf(step string) string { return fmt.Sprintf(`[data-request^="%s/"] [value=Approve]`, step) }

// written creates a task whose status no manager touches.
func written(name string, spec reins.AgentTaskSpec, fill func(*reins.AgentTask)) *reins.AgentTask {
	GinkgoHelper()
	task := &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: unmanaged, Name: name}, Spec: spec}
	Expect(cluster.Create(ctx, task)).To(Succeed())
	fill(task)
	Expect(asManager.Status().Update(ctx, task)).To(Succeed())
	return task
}

func waitingStep(since time.Time) reins.StepStatus {
	asked := metav1.NewMicroTime(since)
	return reins.StepStatus{
		Step: reins.Step{ID: "raise-limit", Type: reins.StepToolCall, Tool: "scale"}, Round: 2, Phase: reins.PhaseWaitingHuman,
		Digest: "sha256:" + text.Hash(since), Waiting: &reins.Wait{For: reins.WaitPerson},
		Request: &reins.Request{Kind: reins.RequestApproval, Serial: 1, Time: asked, Expires: metav1.NewMicroTime(since.Add(24 * time.Hour))},
	}
}

// incident is a task about an alert, whose first step printed 6,001 lines.
func incident(name string, finish func(*reins.AgentTaskStatus, []reins.Evidence)) {
	GinkgoHelper()
	const quote = "OOMKilled: container checkout went over its limit of 64Mi"
	written(name, reins.AgentTaskSpec{Input: "Why is checkout failing?", Alerts: []reins.Alert{{
		Labels:      map[string]reins.AlertText{"alertname": "CheckoutDown", "severity": "critical"},
		Annotations: map[string]reins.AlertText{"summary": "Checkout has no ready pod.", "runbook_url": "https://wiki.example/checkout"},
	}}}, func(task *reins.AgentTask) {
		whole := strings.Repeat("GET /cart 200\n", 3000) + quote + strings.Repeat("\nGET /cart 503", 3000)
		content := artifact.New(task.UID, "output", text.JSON(reins.Result{Stdout: whole}))
		Expect(artifact.NewStore(asManager).Put(ctx, task, content)).To(Succeed())
		now := new(metav1.NowMicro())
		task.Status = reins.AgentTaskStatus{
			StartTime: now, StartedBy: "trigger/pages", Agent: &reins.AgentRef{Namespace: reins.SharedNamespace, Name: "sre"},
			Outcome: &reins.AlertOutcome{State: reins.AlertFiring}, Steps: []reins.StepStatus{{
				Step: reins.Step{ID: "logs", Type: reins.StepToolCall, Tool: "query-logs"}, Round: 1, Phase: reins.PhaseSucceeded, StartTime: now, CompletionTime: now,
				Result: &reins.Result{Stdout: text.Excerpt(whole, 2048), Artifact: content.Name},
			}},
		}
		finish(&task.Status, []reins.Evidence{{Step: "logs", Quote: quote}})
	})
}

func asking(status *reins.AgentTaskStatus, evidence []reins.Evidence) {
	step := waitingStep(time.Now())
	step.TargetNamespace, step.Reason = "payments", "The container needs more memory."
	step.Request.Risk, step.Request.Evidence, step.Request.Command = reins.RiskHigh, evidence, []string{"reins-tool", "patch-resource", "deployment", "checkout"}
	step.Request.Preview, step.Request.PreviewDigest = "   limits:\n-    memory: 64Mi\n+    memory: 256Mi", "p"
	status.Phase, status.Message, status.Steps = reins.PhaseWaitingHuman, "raise-limit waits for approval", append(status.Steps, step)
}

func answered(status *reins.AgentTaskStatus, evidence []reins.Evidence) {
	asking(status, evidence)
	fix := &status.Steps[1]
	fix.Phase, fix.Waiting, fix.StartTime, fix.CompletionTime, fix.Request.Granted = reins.PhaseSucceeded, nil, &fix.Request.Time, new(metav1.NowMicro()), true
	fix.Decisions = []reins.DecisionRecord{{Serial: 1, Decision: reins.DecisionApprove, By: "kim", Time: metav1.Now()}}
	status.Phase, status.Conclusion, status.Evidence = reins.PhaseRunning, reins.ConclusionCauseFound, evidence
	status.End, status.Message = &reins.Cause{Reason: reins.ReasonStopped}, "Waiting for the alert to clear"
	status.Waiting = &reins.Wait{For: reins.WaitAlert, Until: new(metav1.NewMicroTime(time.Now().Add(time.Hour)))}
	status.Result = "**Checkout runs out of memory.**\n\nPod | Node | Restarts | Last reason | Image\n-|-|-|-|-\n" +
		"checkout-7d9f8b6c5d-x2x7q | worker-eu-west-1a-0042 | 17 | OOMKilled | registry.example/shop/checkout:2027.1.4"
	status.Feedback = []reins.Feedback{{Verdict: reins.VerdictRight, By: "kim", Comment: "It was the limit.", Time: metav1.Now()}}
	status.Steps = append(status.Steps,
		reins.StepStatus{
			Step: reins.Step{ID: "ask-db", Type: reins.StepDelegate, Agent: "db", Message: "Is the database well?"}, Round: 2, Phase: reins.PhaseSucceeded,
			CompletionTime: status.StartTime, Child: &reins.Child{TaskRef: reins.TaskRef{Namespace: "database", Name: "is-it-well", UID: "1"}},
		},
		reins.StepStatus{Step: reins.Step{ID: "end", Type: reins.StepStop}, Round: 3, Phase: reins.PhaseSucceeded, CompletionTime: status.StartTime})
}

var _ = Describe("The page", func() {
	It("keeps a request in place when it is decided elsewhere, so that a click cannot land on the next", func() {
		object(shop, "AgentTask", "both", twoRequests)
		asks(shop, "both", "web")
		asks(shop, "both", "db")
		sam := visit("sam", "tasks/shop/both")
		sam.Do(chromedp.SendKeys(`[data-request^="web/"] textarea`, "half a thought"))
		place, err := chromedp.Run(sam.Tab, chromedp.Evaluate[struct{ X, Y float64 }](fmt.Sprintf("document.querySelector(%q).getBoundingClientRect().toJSON()", buttonOf("web"))))
		Expect(err).NotTo(HaveOccurred())

		connect("kim").decide("both", "web", reins.DecisionDeny, "Not now")
		sam.Shows(".closed .remark", "no longer open: denied by kim: Not now")
		sam.Settled()
		sam.snap("decided-elsewhere")
		Expect(sam.Eval(fmt.Sprintf("document.elementFromPoint(%v, %v).matches(%q)", place.X+9, place.Y+9, buttonOf("web")+":disabled"))).To(Equal("true"))
		sam.Do(chromedp.MouseClickXY(place.X+9, place.Y+9))
		Expect(sam.Each(".closed textarea", "value")).To(Equal("half a thought"))

		sam.Click(`[data-request^="db/"] [value=Deny]`)
		sam.Shows("#receipt", "Step db denied by sam")
		Expect(await(shop, "both", (*reins.AgentTask).Done).Status.Step("db").Decisions).To(ConsistOf(HaveField("Decision", reins.DecisionDeny)))
	})

	It("tells of a decision made elsewhere, and not of one's own when its update comes after the receipt", func() {
		object(shop, "AgentTask", "late", twoRequests)
		asks(shop, "late", "web")
		asks(shop, "late", "db")
		sam := visit("sam", "tasks/shop/late")
		sam.Settled()
		Expect(sam.Eval("source.close()")).Error().NotTo(HaveOccurred())
		sam.Click(`[data-request^="db/"] [value=Deny]`)
		sam.Shows("#receipt", "Step db denied by sam")
		Expect(sam.Eval("connect()")).Error().NotTo(HaveOccurred())
		sam.Shows(".closed .remark", "denied by sam")
		Expect(sam.Each("#receipt", "textContent")).NotTo(ContainSubstring("no longer open"))

		connect("kim").decide("late", "web", reins.DecisionDeny, "Not now")
		sam.Shows("#receipt", "Step web: This request is no longer open: denied by kim")
	})

	It("keeps a request that is replaced, and takes no click at the moment that the new one appears", func() {
		object(shop, "Tool", "moves", `{description: Changes., risk: High, command: [old]}`)
		object(shop, "Agent", "mover", `{tools: [moves]}`)
		object(shop, "AgentTask", "move", `{agent: mover, plan: [{id: go, type: ToolCall, tool: moves}]}`)
		asks(shop, "move", "go")
		sam := visit("sam", "tasks/shop/move")
		sam.Settled()
		Expect(sam.Eval(`new MutationObserver((_, observer) => {
			const button = document.querySelector('[data-request="go/2"] [value=Approve]');
			if (!button) return;
			observer.disconnect();
			button.click();
			window.sent = document.documentElement.matches(".sending");
		}).observe(document.body, {childList: true, subtree: true})`)).Error().To(Succeed())
		object(shop, "Tool", "moves", `{description: Changes., risk: High, command: [new]}`)
		sam.Shows(".closed .remark", "replaced by a new request")
		Eventually(sam.Eval).WithArguments("window.sent").Should(Equal("false"))
		Expect(sam.Each(".request .asks pre", "textContent")).To(Equal("old|new"))
	})

	It("offers each person only what they can use, and keeps a decided request with its preview and deciders", func() {
		object(shop, "AgentTask", "pair", `{agent: pair, plan: [{id: web, type: ToolCall, tool: drop, args: {to: web=3}}]}`)
		asks(shop, "pair", "web")
		val := visit("val", "tasks/shop/pair")
		val.Shows(".remark", "you need the verb create on approvals in namespace shop")
		Expect(val.Each("main button", "textContent")).To(BeEmpty())
		val.open("")
		Expect(val.Each("#ask", "id")).To(BeEmpty())

		kim := visit("kim", "tasks/shop/pair")
		Expect(kim.Each("main button", "textContent")).To(Equal("Approve|Deny"))
		kim.Click(buttonOf("web"))
		kim.Shows(".remark", "You have approved this")
		Expect(kim.Each("main button", "textContent")).To(Equal("Deny"))
		connect("sam").decide("pair", "web", reins.DecisionApprove, "")
		await(shop, "pair", (*reins.AgentTask).Done)
		kim.open("tasks/shop/pair")
		kim.Shows("#past summary", "approved by kim; approved by sam")
		kim.Shows("#past pre", "web=3")
		kim.Shows("#past time", time.Now().UTC().Format("2006-"))
	})

	It("asks in the chosen namespace, follows up, judges and runs again", func() {
		sam := visit("sam", "")
		sam.Do(chromedp.SendKeys("#question", "为什么 checkout 失败?"), chromedp.SetValue("#agent", "staging/default"), chromedp.SendKeys("#question", kb.Enter))
		sam.Shows("#summary h1", "为什么 checkout 失败?")
		sam.Shows("#summary .namespace", staging)
		sam.Shows("#answer strong", "Scripted:")
		sam.Shows("#answer", "<img src=x> in /var/log/*/app*.log")
		name, err := sam.Each("#summary code", "textContent")
		Expect(err).NotTo(HaveOccurred())

		sam.Do(chromedp.SendKeys("#judge textarea", "It was DNS"))
		for _, question := range []string{"Since when?", "Are you sure?"} {
			sam.Settled()
			sam.Do(chromedp.KeyEvent(kb.Escape))
			sam.Shortcut("a")
			sam.Do(chromedp.KeyEvent(question + kb.Enter))
			sam.Shows("#conversation article", question)
		}
		Eventually(sam.Each).WithArguments("#conversation strong", "textContent").Should(Equal("Scripted:|Scripted:"))
		sam.Click("[value=Wrong]")
		sam.Shows("#verdicts", "marked wrong by sam: It was DNS")
		sam.Shows("#summary", "by sam")
		sam.snap("conversation")

		Expect(sam.Eval("window.confirm = () => true")).Error().To(Succeed())
		sam.Click("#again button")
		Eventually(sam.Each).WithArguments("#summary code", "textContent").Should(And(HavePrefix("checkout-"), Not(Equal(name))))
	})

	It("cancels, pins, and shows a Tool's output in an answer as it is", func() {
		object(shop, "AgentTask", "both", twoRequests)
		object(shop, "AgentTask", "raw", `{plan: [{id: see, type: ToolCall, tool: look, args: {at: "a **b** [c](d)"}}, {id: end, type: Stop, message: "# {{ steps.see.stdout }}"}]}`)
		sam := visit("sam", "tasks/shop/both")
		sam.Shows(browser.OpenRequest, "db=0")
		Expect(sam.Eval("window.confirm = () => true")).Error().To(Succeed())
		sam.Click("#cancel button")
		sam.Shows("#summary", "Cancelled by sam")
		sam.Shows(".closed .remark", "closed when the task ended (Cancelled)")

		sam.open("tasks/shop/raw")
		sam.Shows("#answer pre", `# {"at":"a **b** [c](d)"}`)
		sam.Click("#pin")
		sam.Shows("body > pre", "name: raw-pinned")
		runbook, err := sam.Each("body > pre", "textContent")
		Expect(err).NotTo(HaveOccurred())
		Expect(cluster.ApplyYAML(ctx, shop, runbook)).To(Succeed())
		Expect(await(shop, "raw-pinned", (*reins.AgentTask).Done).Status.Result).To(ContainSubstring("a **b**"))
	})

	It("counts hidden lines, links evidence to its line, and names the namespace that a step changes", func() {
		incident("oom", asking)
		sam := visit("sam", "tasks/records/oom")
		sam.Shows(".found", "[... 5993 more lines ...]")
		sam.Shows(".asks .namespace", unmanaged)
		sam.Shows(".asks .target", "another namespace: payments")
		sam.Shows(".evidence a", "logs, line 3001")
		sam.Click(".evidence a")
		sam.Shows("#quoted", "OOMKilled")
		Eventually(sam.Eval).WithArguments(`(({top}) => top > 0 && top < innerHeight)(quoted.getBoundingClientRect())`).Should(Equal("true"))
	})

	It("lists all that waits, the longest first, and leads the keys to the match of a search", func() {
		var order []string
		for i := range 15 {
			order = append(order, fmt.Sprintf("records wait-%02d", i*7%15))
			written(strings.Fields(order[i])[1], reins.AgentTaskSpec{Input: "Well?"}, func(task *reins.AgentTask) {
				task.Status.Phase, task.Status.Steps = reins.PhaseWaitingHuman, []reins.StepStatus{waitingStep(time.Now().Add(time.Duration(i-20) * time.Hour))}
			})
		}
		written("found", reins.AgentTaskSpec{Input: "Warum ist die Straße gesperrt?"}, func(task *reins.AgentTask) { task.Status.Result = "因为内存不足。" })
		sam := visit("sam", "")
		Expect(sam.Each("#inbox strong", "textContent")).To(Equal(strings.Join(order, "|")))
		for _, keys := range []string{"STRASSE" + kb.Escape + "j" + kb.Enter, "内存" + kb.Enter} {
			sam.open("")
			sam.Shortcut("/")
			sam.Do(chromedp.KeyEvent(keys))
			sam.Shows("#summary h1", "Straße")
		}
	})

	It("says when the cluster is slow, the task is deleted or the server is gone, and keeps what was typed", func() {
		object(shop, "AgentTask", "both", twoRequests)
		task := asks(shop, "both", "web")
		sam := visit("sam", "tasks/shop/both")
		sam.Do(chromedp.SendKeys("#question", "Is it safe"))
		sam.hung.Store(true)
		sam.Shows("#stale", "API server did not answer in time")
		sam.hung.Store(false)
		Eventually(sam.Each).WithArguments("#stale", "id").Should(BeEmpty())

		Expect(cluster.Delete(ctx, task)).To(Succeed())
		sam.Shows("#frozen", "This task has been deleted.")
		Eventually(cluster.Get).WithArguments(ctx, client.ObjectKeyFromObject(task), task).ShouldNot(Succeed())
		object(shop, "AgentTask", "both", `{plan: [{id: web, type: ToolCall, tool: scale, args: {to: web=0}}]}`)
		sam.Shows("#frozen", "another has its name now")
		Expect(sam.Eval("connect()")).Error().To(Succeed())
		sam.Click("#follow-up button")
		sam.Shows("#receipt", "has been deleted")
		Expect(sam.Each("main", "textContent")).NotTo(ContainSubstring("web=0"))

		sam.stop()
		sam.Shows("#offline:not([hidden])", "open the new address")
		Expect(sam.Each("#question", "value")).To(Equal("Is it safe"))
	})

	It("shows an answer while its alert is awaited, and only the name of a child that the person may not read", func() {
		incident("oom", answered)
		Expect(cluster.Grant(ctx, unmanaged, "lee", "viewer")).To(Succeed())
		lee := visitIn(unmanaged, "lee", "tasks/records/oom")
		lee.Shows("#answer", "Checkout runs out of memory.")
		lee.Shows("#past .diff", "+    memory: 256Mi")
		lee.Shows("#summary", "sre (shared)")
		lee.Shows("#alert", "still firing; the task waits until")
		lee.Shows("#family .depth-1", "database is-it-wellyou may not read this task")
		cleared := client.RawPatch(types.MergePatchType, []byte(`{"status":{"outcome":{"state":"Cleared","clearedTime":"2027-01-04T03:12:00Z"}}}`))
		Expect(asManager.Status().Patch(ctx, &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: unmanaged, Name: "oom"}}, cleared)).To(Succeed())
		lee.Shows("#alert", "cleared at 2027-01-04 03:12:00 UTC")
	})

	It("fits 390 px, in both themes, with no link or name cut off", func() {
		const long = "checkout-down-critical-in-the-european-storefront-7f3a9c"
		incident(long, asking)
		incident("oom", answered)
		sam := visit("sam", "")
		// Only what scrolls may reach past the edge, and nothing may hide part of a link or a name.
		const cutOff = `[...document.querySelectorAll("body, a, b, strong, button, .namespace")].filter((element) => {
			if (element.closest(".graph") || !element.checkVisibility()) return false;
			const right = element.getBoundingClientRect().right;
			for (let box = element; box; box = box.parentElement) {
				const hides = getComputedStyle(box).overflowX === "hidden";
				if (hides && (right > box.getBoundingClientRect().right + 1 || box === element && box.scrollWidth > box.clientWidth)) return true;
			}
			return right > 390 || document.documentElement.scrollWidth > 390;
		}).map((element) => element.outerHTML.slice(0, 80))`
		backgrounds := map[string]bool{}
		for range 2 {
			sam.Do(chromedp.Click("#theme"))
			for name, path := range map[string]string{"list": "", "request": "tasks/records/" + long, "answer": "tasks/records/oom"} {
				sam.open(path)
				theme, err := sam.Eval("localStorage.theme")
				Expect(err).NotTo(HaveOccurred())
				background, err := sam.Eval("getComputedStyle(document.body).backgroundColor")
				Expect(err).NotTo(HaveOccurred())
				backgrounds[background] = true
				sam.Do(chromedp.EmulateViewport(1280, 900))
				sam.Settled()
				sam.snap(name + "-" + theme)
				sam.Do(chromedp.EmulateViewport(390, 800))
				sam.snap(name + "-" + theme + "-390")
				Expect(sam.Eval(cutOff)).To(BeEmpty(), name)
			}
		}
		Expect(backgrounds).To(HaveLen(2))
		sam.open("tasks/records/oom")
		Expect(sam.Eval(`((table) => table.scrollWidth > table.clientWidth && getComputedStyle(table).overflowX)(document.querySelector("#answer table"))`)).To(Equal("auto"))
	})
})
