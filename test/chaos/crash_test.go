package chaos_test

import (
	"context"
	"fmt"
	"regexp"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	reins "reins.dev/reins/api/v1alpha1"
)

var _ = It("runs a step exactly once, wherever between its Job and its result the manager is killed", Label("crash"), func() {
	const (
		createJob   = `^POST \S+/jobs `
		release     = `^PUT \S+/status .*"podUID"`
		attach      = `/attach `
		storeResult = `^PUT \S+/status .*"exitCode"`
		deleteJob   = `^DELETE \S+/jobs/`
	)
	r := newRig()
	r.apply("Agent", "default", `{tools: [once]}`)
	manager := r.startReplica("--leader-elect=false")
	for i, point := range []struct {
		stage   stage
		request string
	}{
		{before, createJob},
		{answered, createJob},
		{before, release},
		{answered, release},
		{before, attach},
		{answered, attach},
		{after, attach},
		{before, storeResult},
		{answered, storeResult},
		{before, deleteJob},
	} {
		By(fmt.Sprint("killing it ", point.stage, " ", point.request))
		var killed atomic.Bool
		matches := regexp.MustCompile(point.request).MatchString
		r.intercept.Store(new(func(at stage, request string) bool {
			if at != point.stage || !matches(request) || killed.Swap(true) {
				return false
			}
			manager.kill()
			return true
		}))
		name := fmt.Sprint("point-", i)
		r.apply("AgentTask", name, `{plan: [{id: a, type: ToolCall, tool: once, args: {key: %s}}]}`, name)
		waiting, cancel := context.WithTimeout(ctx, 2*time.Minute)
		task, err := cluster.AwaitTask(waiting, r.namespace, name, (*reins.AgentTask).Done)
		cancel()
		Expect(err).NotTo(HaveOccurred())
		Eventually(killed.Load).Should(BeTrue())
		Expect(task.Status.Step("a")).To(And(HaveField("Phase", reins.PhaseSucceeded), HaveField("Result.Stdout", name+"\n")))
		Eventually(kubectl).WithArguments("-n", r.namespace, "get", "jobs", "-o", "name").Should(BeEmpty())
		Expect(r.witness.Hits("/" + name)).To(Equal(1))
	}
	r.expectNoJobs()
})
