// Package browser drives the page of kubectl reins ui in Chromium, from Ginkgo specs.
package browser

import (
	"context"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
)

// OpenRequest selects the requests on a page that can still be decided.
const OpenRequest = ".request:not(.closed)"

// Tab is a page in Chromium.
type Tab struct{ context.Context }

// NewTab starts a browser that lasts until the end of the spec.
func NewTab(ctx context.Context) Tab {
	// Chromium's sandbox cannot start as root or on GitHub's runners, and the specs load only our own page.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", true),
		chromedp.ExecPath("chromium"))
	bounded, stop := context.WithTimeout(ctx, 5*time.Minute)
	browser, closeBrowser := chromedp.NewExecAllocator(bounded, options...)
	page, closePage := chromedp.NewContext(browser)
	ginkgo.DeferCleanup(func() {
		closePage()
		closeBrowser()
		stop()
	})
	return Tab{page}
}

// Do runs actions, which must succeed.
func (t Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	ginkgo.GinkgoHelper()
	gomega.Expect(chromedp.Do(t, actions...)).To(gomega.Succeed())
}

// Shortcut presses a key as a keyboard does. KeyEvent would type its letter even where the page prevents that.
func (t Tab) Shortcut(key string) {
	ginkgo.GinkgoHelper()
	gomega.Expect(chromedp.Call(t, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kb.KeyDown, Key: key, Text: key})).Error().To(gomega.Succeed())
}

// Eval returns the value of a JavaScript expression as text.
func (t Tab) Eval(expression string) (string, error) {
	return chromedp.Run(t, chromedp.Evaluate[string]("String("+expression+")"))
}

// Each returns a property of each of the selected elements, joined by a bar.
func (t Tab) Each(selector, property string) (string, error) {
	return t.Eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].map((element) => element.%s).join("|")`, selector, property))
}

// Shows waits until a selected element has a text in it.
func (t Tab) Shows(selector, text string) {
	ginkgo.GinkgoHelper()
	gomega.Eventually(t.Each).WithArguments(selector, "textContent").Should(gomega.ContainSubstring(text))
}

// Settled waits until the page takes decisions.
func (t Tab) Settled() {
	ginkgo.GinkgoHelper()
	gomega.Eventually(t.Eval).WithArguments(`document.readyState + document.documentElement.matches(".settling, .sending")`).Should(gomega.Equal("completefalse"))
}

// Click clicks once the page has settled.
func (t Tab) Click(selector string) {
	ginkgo.GinkgoHelper()
	t.Settled()
	t.Do(chromedp.Click(selector))
}
