package e2e_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	reins "reins.dev/reins/api/v1alpha1"
)

// tab is a page in Chromium.
type tab struct{ context.Context }

func newTab() tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	bounded, stop := context.WithTimeout(ctx, 2*patience)
	browser, closeBrowser := chromedp.NewExecAllocator(bounded, options...)
	page, closePage := chromedp.NewContext(browser)
	DeferCleanup(func() {
		closePage()
		closeBrowser()
		stop()
	})
	return tab{page}
}

func (t tab) do(actions ...chromedp.Action[chromedp.Void]) {
	GinkgoHelper()
	Expect(chromedp.Do(t, actions...)).To(Succeed())
}

// shortcut presses a key as a keyboard does. KeyEvent would type its letter even where the page prevents that.
func (t tab) shortcut(key string) {
	GinkgoHelper()
	Expect(chromedp.Call(t, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kb.KeyDown, Key: key, Text: key})).Error().To(Succeed())
}

func (t tab) eval(expression string) (string, error) {
	return chromedp.Run(t, chromedp.Evaluate[string]("String("+expression+")"))
}

// shows waits until an element has a text in it.
func (t tab) shows(selector, text string) {
	GinkgoHelper()
	Eventually(t.eval).WithArguments(fmt.Sprintf("document.querySelector(%q)?.textContent", selector)).Should(ContainSubstring(text))
}

// settled waits until the page takes decisions.
func (t tab) settled() {
	GinkgoHelper()
	Eventually(t.eval).WithArguments(`document.documentElement.matches(".settling, .sending")`).Should(Equal("false"))
}

var _ = Describe("kubectl reins ui", Label("web"), func() {
	It("shows live what waits, and takes decisions by keyboard and mouse", func() {
		s := newSpace()
		s.withDeskTools("")
		server := launched(nil, s.pluginCommand("ui")...)
		Eventually(server).Should(gbytes.Say(`^http://127\.0\.0\.1:\d+/\w+/\n`))
		page, address := newTab(), strings.TrimSpace(string(server.Out.Contents()))
		page.do(chromedp.Navigate(address))
		page.shows("main", "No tasks yet")

		s.object("AgentTask", "mend", twoChanges)
		page.shows("#inbox", "mend")
		page.shortcut("/")
		page.do(chromedp.KeyEvent("zzz"))
		page.shows("#tasks", "No task matches")
		page.do(chromedp.KeyEvent(kb.Escape), chromedp.KeyEvent("j"), chromedp.KeyEvent(kb.Enter))
		page.shows(".asks", "Which disk?")
		page.shows(".found", `disk <b>full</b>\x1b[2J`)

		By("answering with the keyboard alone, while the page changes")
		page.settled()
		page.shortcut("j")
		page.do(chromedp.KeyEvent(kb.Escape))
		page.shortcut("j")
		Expect(page.eval(`!!document.activeElement.closest("details")`)).To(Equal("true"))
		page.shortcut("k")
		page.do(chromedp.KeyEvent("data "))
		s.object("AgentTask", "other", `{plan: [{id: q, type: Ask, message: "Well?"}, {id: end, type: Stop, message: "{{ steps.q.stdout }}"}]}`)
		page.shows("#waiting", "2 need you")
		page.do(chromedp.KeyEvent("disk"), chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter))
		page.shows(".asks", "echo changed 'data disk'")
		page.shows(".asks .diff", "\n2500\n")

		By("clicking at the moment that another request takes the place of this one")
		page.settled()
		Expect(page.eval(`!!new MutationObserver((_, observer) => {
			if (!document.querySelector('[name=step][value=wipe]')) return;
			observer.disconnect();
			document.querySelector('[value=Approve]').click();
			window.clicked = true;
		}).observe(document.body, {childList: true, subtree: true})`)).To(Equal("false"))
		page.do(chromedp.Click("button[value=Approve]"))
		Eventually(page.eval).WithArguments("window.clicked").Should(Equal("true"))
		page.settled()
		page.do(chromedp.SendKeys("textarea", "Too much"), chromedp.Click("button[value=Deny]"))
		page.shows("#receipt", "Step wipe denied by")
		task := s.ends("mend", reins.PhaseFailed)
		Expect(task.Status.Step("grow").Result.Stdout).To(Equal("changed data disk\n"))
		Expect(task.Status.Step("wipe").Decisions).To(ConsistOf(HaveField("Decision", reins.DecisionDeny)))

		page.shows("#answer", "Too much")
		Expect(page.eval(`document.querySelectorAll(".graph .node").length + " " + document.querySelectorAll(".track .person").length`)).To(Equal("5 3"))
		page.do(chromedp.Click(`.graph a[href="#step-grow"] rect`))
		page.shows("details[open]", "changed data disk")

		By("reading an answer in Markdown")
		s.plugin(0, "", "answer", "other", "q", "**Done:** <img src=x onerror=alert(1)>")
		page.do(chromedp.Navigate(address + "tasks/" + s.name + "/other"))
		page.shows("#answer strong", "Done:")
		page.shows("#answer", "<img src=x onerror=alert(1)>")

		By("switching the theme, and losing the server")
		const background = "getComputedStyle(document.body).backgroundColor"
		before, err := page.eval(background)
		Expect(err).NotTo(HaveOccurred())
		page.do(chromedp.Click("#theme"))
		Expect(page.eval(background)).NotTo(Equal(before))
		server.Interrupt()
		page.shows("#offline:not([hidden])", "out of date")
	})
})
