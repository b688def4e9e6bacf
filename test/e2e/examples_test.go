package e2e_test

import (
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/harness"
)

// typed runs the kubectl commands of an example's README, from the repository's root.
func (s space) typed(commands ...string) {
	GinkgoHelper()
	for _, command := range commands {
		args := strings.Fields(command)
		for i, arg := range args {
			args[i] = strings.NewReplacer("config/", harness.Path("config")+"/", "examples/", harness.Path("examples")+"/").Replace(arg)
		}
		_, err := harness.Kubectl(ctx, "", append(args, "--namespace", s.name)...)
		Expect(err).NotTo(HaveOccurred())
	}
}

// applyEdited applies an example with the one edit that its README asks for.
func (s space) applyEdited(path, old, replacement string) {
	GinkgoHelper()
	manifests, err := os.ReadFile(harness.Path(path))
	Expect(string(manifests), err).To(ContainSubstring(old))
	s.apply(strings.Replace(string(manifests), old, replacement, 1))
}

var _ = Describe("The example of", Label("examples"), func() {
	It("operations rolls back a broken release, and leaves a healthy one alone", func() {
		s := newSpace()
		s.typed("apply -f config/tools/read.yaml -f config/tools/change.yaml -f config/tools/files.yaml",
			"apply -f examples/operations/web.yaml", "rollout status deployment/web --timeout=2m",
			"set env deployment/web PORT=80800", "apply -f examples/operations/runbook.yaml")
		step := s.asks("mend-web", "undo")
		Expect(step.Request.Preview).To(ContainSubstring(`spec.template.spec.containers[web].env[PORT].value: "80800" -> "8080"`))
		s.grant("mend-web", step)
		Expect(s.ends("mend-web", reins.PhaseSucceeded).Status.Result).To(MatchRegexp(`(?s)^# web was rolled back.*## Evidence.*UNHEALTHY`))
		s.rolledOut("web")

		s.typed("delete agenttask mend-web", "apply -f examples/operations/runbook.yaml")
		Expect(s.ends("mend-web", reins.PhaseSucceeded).Status.Result).To(Equal("web is healthy."))
	})

	It("data processing reports on a CSV file", func() {
		s := newSpace()
		s.typed("apply -f config/tools/data.yaml -f config/tools/files.yaml",
			"create configmap orders --from-file=examples/data/orders.csv", "apply -f examples/data/revenue.yaml")
		Expect(s.ends("revenue", reins.PhaseSucceeded).Status.Result).To(HavePrefix("# Revenue by region\n\nSouth leads with 20080. Refunds: 1.\n"))
	})

	It("documents brings the right passage to the model", func() {
		s := newSpace()
		model := &harness.Model{Script: harness.Replies(
			`{"steps": [{"id": "find", "type": "ToolCall", "tool": "search-documents", "args": {"query": "How long are database backups kept?"}}]}`,
			harness.Stop("{{ steps.find.stdout }}"))}
		s.typed("apply -f config/tools/documents.yaml", "create configmap reins-documents --from-file=examples/documents/handbook",
			"create secret generic model --from-literal=apiKey=scripted")
		s.applyEdited("examples/documents/question.yaml", "name: your-model", "name: scripted\n    baseURL: "+serve(model)+"/v1")
		Expect(s.ends("backups", reins.PhaseSucceeded).Status.Result).To(MatchRegexp(`^database.md:\d+ ## Backups\n.*kept for 35 days`))
		Expect(model.Requests()[1].User).To(ContainSubstring("kept for 35 days"))
	})
})
