package e2e_test

import (
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/browser"
)

// The page's other specs need no nodes, and are in test/browser.
var _ = Describe("kubectl reins ui", Label("web"), func() {
	It("shows live what waits, and takes decisions by keyboard and mouse", func() {
		s := newSpace()
		s.withDeskTools("")
		server := launched(nil, s.pluginCommand("ui")...)
		Eventually(server).Should(gbytes.Say(`^http://127\.0\.0\.1:\d+/\w+/\n`))
		page := browser.NewTab(ctx)
		page.Do(chromedp.Navigate(strings.TrimSpace(string(server.Out.Contents()))))
		page.Shows("main", "No tasks yet")

		s.object("AgentTask", "mend", twoChanges)
		page.Shows("#inbox", "mend")
		page.Do(chromedp.KeyEvent("j"), chromedp.KeyEvent(kb.Enter))
		page.Shows(".asks", "Which disk?")
		page.Shows(".found", `disk <b>full</b>\x1b[2J`)

		By("answering with the keyboard alone, while the page changes")
		page.Shortcut("j")
		page.Do(chromedp.KeyEvent("data "))
		s.object("AgentTask", "other", `{plan: [{id: q, type: Ask, message: "Well?"}]}`)
		page.Shows("#waiting", "2 need you")
		page.Settled()
		page.Do(chromedp.KeyEvent("disk"), chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter))
		page.Shows(browser.OpenRequest, "echo changed 'data disk'")
		page.Shows(browser.OpenRequest+" .diff", "\n2500\n")

		page.Click(browser.OpenRequest + " [value=Approve]")
		page.Shows(browser.OpenRequest, "Step wipe needs approval")
		page.Do(chromedp.SendKeys(browser.OpenRequest+" textarea", "Too much"))
		page.Click(browser.OpenRequest + " [value=Deny]")
		page.Shows("#receipt", "Step wipe denied by")
		task := s.ends("mend", reins.PhaseFailed)
		Expect(task.Status.Step("grow").Result.Stdout).To(Equal("changed data disk\n"))
		Expect(task.Status.Step("wipe").Decisions).To(ConsistOf(HaveField("Decision", reins.DecisionDeny)))

		page.Shows("#answer", "Too much")
		Expect(page.Eval(`document.querySelectorAll(".graph .node").length + " " + document.querySelectorAll(".track .person").length`)).To(Equal("5 3"))
		page.Do(chromedp.Click(`.graph a[href="#step-grow"] rect`))
		page.Shows("details[open]", "changed data disk")
		server.Interrupt()
		page.Shows("#offline:not([hidden])", "out of date")
	})
})
