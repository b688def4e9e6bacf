package chaos_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/harness"
)

const tasksAtOnce = 4

func setting(name, fallback string) int {
	value, err := strconv.Atoi(cmp.Or(os.Getenv(name), fallback))
	Expect(err).NotTo(HaveOccurred(), name)
	return value
}

// storm is the load, the faults and the people of one run.
type storm struct {
	*rig
	replicas []*replica
	person   *harness.Cluster

	mu     sync.Mutex
	random *rand.Rand
	// keys are those of all steps that were ever planned, and approved those that a person said yes to.
	keys     []string
	approved map[string]bool
	decided  map[string]time.Time
	struck   map[string]int
}

var _ = It("keeps its promises under random faults, with a shared Agent that also delegates", Label("storm"), func() {
	steps, seed := setting("CHAOS_STEPS", "500"), setting("CHAOS_SEED", "1")
	Expect(client.IgnoreAlreadyExists(cluster.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: reins.SharedNamespace}}))).To(Succeed())
	s := &storm{
		rig: newRigAt(reins.SharedNamespace), random: rand.New(rand.NewPCG(uint64(seed), 0)),
		approved: map[string]bool{}, decided: map[string]time.Time{}, struck: map[string]int{},
	}
	s.replicas = []*replica{s.startReplica(), s.startReplica()}
	var err error
	s.person, err = cluster.As("on-call", "system:masters")
	Expect(err).NotTo(HaveOccurred())
	model := httptest.NewServer(&harness.Model{Script: s.think})
	DeferCleanup(model.Listener.Close)
	kubectl("label", "namespace", s.namespace, reins.LabelAgent+"=chaos")
	s.apply("Agent", "chaos", `{tools: [once, gated], delegates: [{name: chaos}], model: {name: scripted, baseURL: %q, timeout: 3s}}`, model.URL)

	began, created := time.Now(), 0
	drive := func(more func() bool) {
		Eventually(func(g Gomega) {
			var tasks reins.AgentTaskList
			g.Expect(cluster.List(ctx, &tasks, client.InNamespace(s.namespace), client.MatchingFieldsSelector{Selector: unfinished})).To(Succeed())
			for i := range tasks.Items {
				s.attend(&tasks.Items[i])
			}
			wanted := more()
			if wanted && len(tasks.Items) < tasksAtOnce {
				created++
				if created%4 == 2 {
					s.apply("AgentTask", fmt.Sprint("t", created), `{plan: [{id: ask, type: Delegate, agent: chaos, message: Work.}, {id: end, type: Stop}]}`)
				} else if created%2 == 0 {
					s.apply("AgentTask", fmt.Sprint("t", created), `{input: Work.}`)
				} else {
					s.apply("AgentTask", fmt.Sprint("t", created), `{input: Work., plan: %s}`, s.diamond())
				}
			}
			g.Expect(wanted).To(BeFalse(), "too few steps have run")
			g.Expect(tasks.Items).To(BeEmpty(), "tasks are stuck")
		}, 5*time.Minute+time.Duration(steps)*4*time.Second, 300*time.Millisecond).Should(Succeed())
	}
	faults := s.faults()
	calm, stopFaults := context.WithCancel(ctx)
	var faulting sync.WaitGroup
	faulting.Go(func() { s.strike(calm, faults, func() bool { return s.counted() < steps*4/5 }) })
	DeferCleanup(func() { stopFaults(); faulting.Wait() })
	drive(func() bool { return s.counted() < steps || !s.hasStruck(faults) })
	stopFaults()
	faulting.Wait()

	outcomes := s.audit()
	s.expectNoJobs()
	for _, m := range s.replicas {
		Eventually(page).WithArguments(m.profiles, "/debug/pprof/goroutine?debug=1").
			Should(And(ContainSubstring("goroutine profile"), Not(MatchRegexp(`internal/manager/sandbox|makeCalls|remotecommand`))))
	}
	AddReportEntry("Survived", fmt.Sprintf("seed %d: %d steps ran once in %d tasks and %s\nsteps: %v\nfaults: %v",
		seed, s.counted(), created, time.Since(began).Round(time.Second), outcomes, s.struck))
})

var unfinished = fields.ParseSelectorOrDie("status.phase!=Succeeded,status.phase!=Failed,status.phase!=Cancelled")

func (s *storm) roll(sides int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.random.IntN(sides)
}

func (s *storm) note(fault string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.struck[fault]++
}

func (s *storm) counted() (steps int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range s.keys {
		steps += min(s.witness.Hits("/"+key), 1)
	}
	return steps
}

// diamond plans five steps that have never been planned before.
func (s *storm) diamond() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var steps []string
	for _, step := range [][3]string{{"a", "once", ""}, {"b", "once", `"a"`}, {"c", "once", `"a"`}, {"d", "once", `"b", "c"`}, {"e", "gated", ""}} {
		key := fmt.Sprint(step[1], len(s.keys))
		s.keys = append(s.keys, key)
		steps = append(steps, fmt.Sprintf(`{"id": %q, "type": "ToolCall", "tool": %q, "args": {"key": %q}, "dependsOn": [%s]}`, step[0], step[1], key, step[2]))
	}
	return "[" + strings.Join(steps, ",") + "]"
}

func (s *storm) think(request harness.ModelRequest) harness.ModelReply {
	misbehaviours := []struct {
		name  string
		reply harness.ModelReply
	}{
		{"model 429", harness.ModelReply{Status: 429, Text: `{"error": {"message": "slow down"}}`}},
		{"model 500", harness.ModelReply{Status: 500, Text: "<html>"}},
		{"model rubbish", harness.ModelReply{Text: `{"steps": [{"id": "`}},
		{"model silence", harness.ModelReply{Delay: time.Minute}},
	}
	// The first requests try each of them, so that a short run does too.
	roll := s.roll(4 * len(misbehaviours))
	if request.Number <= len(misbehaviours) {
		roll = request.Number - 1
	}
	if roll < len(misbehaviours) {
		s.note(misbehaviours[roll].name)
		return misbehaviours[roll].reply
	}
	if strings.Contains(request.User, "# Round 1") {
		return harness.ModelReply{Text: harness.Stop("Done.")}
	}
	return harness.ModelReply{Text: s.diamond()}
}

func keyOf(step *reins.StepStatus) string {
	var args struct{ Key string }
	Expect(json.Unmarshal(step.Args.Raw, &args)).To(Succeed())
	return args.Key
}

// attend decides what waits for a person. It never has a step run again.
func (s *storm) attend(task *reins.AgentTask) {
	for _, step := range task.Status.Steps {
		if !step.NeedsPerson() || time.Since(s.decided[step.Digest]) < 20*time.Second {
			continue
		}
		decision, key := reins.DecisionMarkFailed, keyOf(&step)
		if step.Request.Kind == reins.RequestApproval {
			if !s.approved[key] && s.witness.Hits("/"+key) > 0 {
				StopTrying(key + " ran before it was approved").Now()
			}
			decision = reins.DecisionDeny
			if s.approved[key] || s.roll(4) > 0 {
				decision, s.approved[key] = reins.DecisionApprove, true
			}
		}
		if s.person.Create(ctx, &reins.Approval{
			ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, GenerateName: task.Name + "-"},
			Spec:       reins.ApprovalSpec{Task: task.Name, Step: step.ID, Tool: step.Tool, Digest: step.Digest, Decision: decision, By: "on-call"},
		}) == nil {
			s.decided[step.Digest] = time.Now()
		}
	}
}

// audit holds the record against the witness, and counts the steps by how they ended.
func (s *storm) audit() map[string]int {
	for _, key := range s.keys {
		Expect(s.witness.Hits("/"+key)).To(BeNumerically("<=", 1), "%s ran twice", key)
		if strings.HasPrefix(key, "gated") && !s.approved[key] {
			Expect(s.witness.Hits("/"+key)).To(BeZero(), "%s ran unapproved", key)
		}
	}
	var tasks reins.AgentTaskList
	Eventually(cluster.List).WithArguments(ctx, &tasks, client.InNamespace(s.namespace)).Should(Succeed())
	outcomes := map[string]int{}
	for _, task := range tasks.Items {
		for _, step := range task.Status.Steps {
			if step.Type == reins.StepDelegate {
				children := slices.DeleteFunc(slices.Clone(tasks.Items), func(other reins.AgentTask) bool { return other.Spec.Parent == nil || other.Spec.Parent.UID != task.UID })
				Expect(children).To(HaveExactElements(HaveField("UID", step.Child.UID)), task.Name)
				Expect(step.Succeeded()).To(Equal(children[0].Status.Phase == reins.PhaseSucceeded), task.Name)
				outcomes["Delegated"]++
			}
			if step.Tool == "" {
				continue
			}
			key := keyOf(&step)
			outcomes[cmp.Or(step.Error, &reins.Cause{Reason: string(step.Phase)}).Reason]++
			if step.Succeeded() {
				Expect(s.witness.Hits("/"+key)).To(Equal(1), "%s succeeded falsely", key)
				Expect(step.Result.Stdout).To(Equal(key + "\n"))
			} else if step.Attempts == 0 {
				Expect(s.witness.Hits("/"+key)).To(BeZero(), "%s ran, and is recorded as not having run", key)
			}
		}
	}
	Expect(outcomes).To(HaveKey("Delegated"))
	return outcomes
}
