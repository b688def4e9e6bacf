package browser_test

import (
	"net/http/httptest"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/manager/controller"
	"reins.dev/reins/internal/record/archive/bucket"
	"reins.dev/reins/test/harness"
	"reins.dev/reins/test/simulated"
)

var _ = Describe("The page's archive", func() {
	It("says so when there is none", func() {
		visit("sam", "?archive").Shows("#tasks", "this cluster has no archive")
	})

	It("finds a deleted task, and offers only what can be done with a copy", func() {
		seaweed, err := harness.StartSeaweed(ctx)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(seaweed.Stop)
		proxy := httptest.NewServer(seaweed)
		DeferCleanup(proxy.Close)
		options := controller.ArchiveOptions{Keep: time.Hour}
		options.Bucket, err = bucket.Open(proxy.URL+"/"+harness.SeaweedBucket, "", seaweed.Keys)
		Expect(err).NotTo(HaveOccurred())
		archiving, err := simulated.StartAggregating(GinkgoT().TempDir())
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(archiving.Stop)
		usual := cluster
		cluster = archiving
		DeferCleanup(func() { cluster = usual })
		ports, err := harness.FreePorts(1)
		Expect(err).NotTo(HaveOccurred())
		stop, err := cluster.StartArchiving(ctx, options, ports[0])
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(stop)

		object("default", "Tool", "look", `{description: Looks., risk: Low, command: [echo]}`)
		object("default", "Agent", "default", `{tools: [look]}`)
		object("default", "AgentTask", "old", `{input: Warum die Straße, plan: [{id: see, type: ToolCall, tool: look}, {id: end, type: Stop, message: Darum.}]}`)
		task := await("default", "old", (*reins.AgentTask).Done)
		admin := visit("", "tasks/default/old")
		admin.Shows("#answer", "Darum.")
		Eventually(func() (int, error) {
			_, total, err := admin.ArchivedRows(ctx, "", 0, nil)
			return total, err
		}).WithTimeout(time.Minute).Should(Equal(1))
		Expect(cluster.Delete(ctx, task)).To(Succeed())
		admin.Shows("#note", "This is the archive's copy.")
		Expect(admin.Each("main button, #pin", "textContent")).To(Equal("Run again|Pin as runbook"))

		admin.open("")
		admin.Click("#other-list")
		admin.Shows("#tasks tbody", "old@")
		admin.Settled()
		admin.Shortcut("/")
		admin.Do(chromedp.KeyEvent("strasse" + kb.Enter))
		admin.Shows("#answer", "Darum.")
	})
})
