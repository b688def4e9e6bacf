package engine_test

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/engine/standin"
	"reins.dev/reins/internal/engine/steps"
	"reins.dev/reins/internal/engine/supply"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/runner/frame"
)

// call writes a ToolCall for a plan.
func call(id, tool, text string, after ...string) string {
	return fmt.Sprintf(`{"id": %q, "type": "ToolCall", "tool": %q, "args": {"text": %q}, "dependsOn": %s}`,
		id, tool, text, strings.ReplaceAll(fmt.Sprintf("%q", after), " ", ","))
}

func pinned(steps ...string) string { return "{plan: [" + strings.Join(steps, ",") + "]}" }

// acting is a runner that does what its argument says.
func acting(invocation frame.Invocation) *frame.Result {
	verb, object, _ := strings.Cut(argument(invocation), " ")
	number, _ := strconv.Atoi(object)
	result := printing(invocation, "the same", frame.Output{Stdout: argument(invocation)})
	switch verb {
	case "exit":
		result.Command.ExitCode = int32(number)
	case "print":
		result.Command.Stdout, result.Command.Truncated = strings.Repeat("x", min(number, frame.MaxStdout)), number > frame.MaxStdout
	case "count":
		result.Command.Stdout = strconv.Itoa(len(object))
	case "json":
		result.Command.Stdout = object
	case "hang":
		result.Command.TimedOut = true
	case "gorge":
		result.Command.OutOfMemory = true
	case "vanish":
		return nil
	case "write":
		result.Files = []frame.File{{Path: object, Data: []byte(invocation.Step)}}
	case "fill":
		result.Files = []frame.File{{Path: object, Data: make([]byte, 3<<20)}}
	case "append":
		result.Files = []frame.File{{Path: object, Data: append(slices.Clone(invocation.Files[0].Data), invocation.Step...)}}
	case "scramble":
		result.Files = []frame.File{{Path: object, Data: bytes.Repeat([]byte(invocation.Step[len(invocation.Step)-1:]), 3<<20)}}
	case "remove":
		result.Files = []frame.File{{Path: object, Deleted: true}}
	case "list":
		result.Command.Stdout = ""
		for _, file := range invocation.Files {
			result.Command.Stdout += fmt.Sprintf("%s=%s;", file.Path, file.Data)
		}
	}
	return result
}

func TestPinnedPlans(t *testing.T) {
	says := func(message string) string { return fmt.Sprintf(`{id: end, type: Stop, message: %q}`, message) }
	for _, tc := range []struct {
		name, agent, task string
		reason, result    string
		// steps has, for some ids, the phase, the error's reason and the times run.
		steps map[string]string
	}{{
		name:   "output feeds the next step, once",
		task:   pinned(call("a", "echo", `{{ "{{" }} 1 + 1 }}`), call("get-b", "other", "<{{ steps.a.stdout }}>"), says("{{ steps.get-b.stdout }}")),
		reason: reins.ReasonCompleted, result: "<{{ 1 + 1 }}>",
	}, {
		name:   "JSON output is addressable",
		task:   pinned(call("a", "echo", `json {"pods": [{"restarts": 7}]}`), says("{{ steps.a.json.pods[0].restarts + 1 }}")),
		reason: reins.ReasonCompleted, result: "8",
	}, {
		name:   "alert text stays text",
		task:   `{alerts: [{labels: {app: "{{ 1 + 1 }}"}}], plan: [` + call("a", "echo", "{{ alert.labels.app }}") + "," + says("{{ steps.a.stdout }}") + `]}`,
		reason: reins.ReasonCompleted, result: "{{ 1 + 1 }}",
	}, {
		name:   "a false Condition skips its dependants",
		task:   pinned(`{id: c, type: Condition, when: "1 > 2"}`, call("a", "echo", "", "c"), call("b", "echo", "", "a")),
		reason: reins.ReasonCompleted, steps: map[string]string{"c": "Succeeded 0", "a": "Skipped 0", "b": "Skipped 0"},
	}, {
		name:   "a Stop cannot report success past a failure",
		task:   pinned(call("a", "echo", "exit 1"), call("b", "echo", "", "a"), call("c", "echo", ""), says("fine")),
		reason: reins.ReasonStepFailed, result: "exit code 1", steps: map[string]string{"a": "Failed ExitCode 1", "b": "Skipped 0", "c": "Succeeded 1"},
	}, {
		name:   "of two Stops, Failed wins",
		task:   pinned(says("fine"), `{id: bad, type: Stop, outcome: Failed, message: broken}`),
		reason: reins.ReasonStopped, result: "broken",
	}, {
		name:   "exit codes map to success and to retries, of idempotent steps only",
		task:   pinned(call("a", "echo", "exit 3"), call("b", "echo", "exit 75"), call("c", "once", "exit 75"), call("d", "echo", "vanish")),
		reason: reins.ReasonStepFailed,
		steps:  map[string]string{"a": "Succeeded 1", "b": "Failed ExitCode 3", "c": "Failed ExitCode 1", "d": "Failed Unknown 3"},
	}, {
		name:   "a fatal exit code ends the task",
		task:   pinned(call("a", "echo", "exit 77"), `{id: q, type: Ask, message: "Still there?"}`),
		reason: reins.ReasonFatal, steps: map[string]string{"q": "Skipped 0"},
	}, {
		name:   "a timeout and a killed child fail a step that exits with 0",
		task:   pinned(call("a", "echo", "hang"), call("b", "echo", "gorge")),
		reason: reins.ReasonStepFailed, steps: map[string]string{"a": "Failed Timeout 1", "b": "Failed OutOfMemory 1"},
	}, {
		name:   "large output arrives whole",
		task:   pinned(call("a", "echo", "print 200000"), call("b", "echo", "count {{ steps.a.stdout }}"), says("{{ steps.b.stdout }}")),
		reason: reins.ReasonCompleted, result: "200000",
	}, {
		name:   "a fragment feeds no step",
		task:   pinned(call("a", "echo", "print 9999999"), call("b", "echo", "{{ steps.a.stdout }}"), call("c", "echo", "exit {{ steps.a.exitCode }}")),
		reason: reins.ReasonStepFailed, result: "truncated", steps: map[string]string{"b": "Failed InvalidArguments 0", "c": "Succeeded 1"},
	}, {
		name:   "arguments are checked after substitution",
		task:   pinned(call("a", "echo", "{{ 1 }}")),
		reason: reins.ReasonStepFailed, result: "want string",
	}, {
		name: "files reach dependants only",
		task: pinned(call("a", "echo", "write f"), call("b", "echo", "write g", "a"), call("c", "echo", "write f", "b"), call("d", "echo", "remove g", "c"),
			call("x", "echo", "write x"), call("l", "echo", "list", "d"), says("[{{ steps.l.stdout }}]")),
		reason: reins.ReasonCompleted, result: "[f=c;]",
	}, {
		name:   "parallel steps may not write one path",
		task:   pinned(call("a", "echo", "write out"), call("b", "echo", "write out/f")),
		reason: reins.ReasonStepFailed, result: reins.ReasonWorkspaceConflict,
	}, {
		name:   "parallel steps may not overfill the workspace together",
		task:   pinned(call("a", "echo", "fill f"), call("b", "echo", "fill g")),
		reason: reins.ReasonStepFailed, result: "volume claim",
	}, {
		name: "a Stop that cannot be written does not hand a runbook to the model", agent: withModel,
		task: pinned(`{id: bad, type: Stop, outcome: Failed, message: "{{ alert.labels.none }}"}`), reason: reins.ReasonStepFailed, result: "no such key",
	}, {
		name: "a cycle", task: pinned(call("a", "echo", "", "b"), call("b", "echo", "{{ steps.a.stdout }}")),
		reason: reins.ReasonInvalidPlan, result: "a -> b -> a",
	}, {
		name: "a tool outside the allow-list", task: pinned(call("a", "rm", "")), reason: reins.ReasonInvalidPlan, result: `unknown tool "rm"`,
	}, {
		name: "an allowed Tool that never comes", agent: `{tools: [late]}`, task: pinned(call("a", "late", "")), reason: reins.ReasonToolNotFound,
	}, {
		name: "no model and no plan", task: `{input: hello}`, reason: reins.ReasonNoModel,
	}, {
		name: "a task cannot raise a limit", agent: `{limits: {maxSteps: 1}}`,
		task:   `{limits: {maxSteps: 9}, plan: [` + call("a", "echo", "") + "," + call("b", "echo", "") + `]}`,
		reason: reins.ReasonLimitExceeded, result: "maxSteps is 1",
	}, {
		name: "read-only", agent: `{mode: ReadOnly}`, task: pinned(call("a", "change", "")), reason: reins.ReasonInvalidPlan, result: "read-only",
	}, {
		name: "plan-only", agent: `{mode: PlanOnly}`, task: pinned(call("a", "echo", "")), reason: reins.ReasonPlanned, steps: map[string]string{"a": "Skipped 0"},
	}, {
		name:   "rules deny, also when they cannot be evaluated",
		agent:  `{rules: [{when: 'args.text == "no"', action: Deny}, {when: 'tool == "other" && args.none', action: RequireApproval}]}`,
		task:   pinned(call("a", "echo", "no"), call("b", "echo", "yes"), call("c", "other", "")),
		reason: reins.ReasonStepFailed, steps: map[string]string{"a": "Failed RuleDenied 0", "b": "Succeeded 1", "c": "Failed RuleDenied 0"},
	}, {
		name: "read-output pages and searches",
		task: pinned(call("a", "echo", "one\nthe Needle here\nthree"),
			`{id: s, type: ToolCall, tool: read-output, args: {search: needle}, dependsOn: [a]}`,
			`{id: p, type: ToolCall, tool: read-output, args: {step: a, offset: 20}, dependsOn: [a]}`, says("{{ steps.s.stdout }}{{ steps.p.stdout }}")),
		reason: reins.ReasonCompleted, result: "a@4: the Needle here\nthree",
	}} {
		t.Run(tc.name, func(t *testing.T) {
			g, w := NewWithT(t), newWorld(t, tc.agent, tc.task)
			w.run = acting
			phase := reins.PhaseFailed
			if tc.reason == reins.ReasonCompleted || tc.reason == reins.ReasonPlanned {
				phase = reins.PhaseSucceeded
			}
			g.Expect(w.ends(phase, tc.reason).Result).To(ContainSubstring(tc.result))
			for id, want := range tc.steps {
				got := string(w.step(id).Phase)
				if fault := w.step(id).Error; fault != nil {
					got += " " + fault.Reason
				}
				g.Expect(fmt.Sprint(got, " ", w.timesRun(id))).To(Equal(want), id)
			}
		})
	}
}

func TestWidePlansRunInBatches(t *testing.T) {
	var plan []string
	for i := range 200 {
		plan = append(plan, call(fmt.Sprint("s", i), "echo", ""))
	}
	w := newWorld(t, `{limits: {maxSteps: 200}}`, pinned(plan...))
	w.reconcile()
	NewWithT(t).Expect(w.Jobs).To(Equal(steps.MaxParallel))
	w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
}

func TestTroubleWithAPodHasAGracePeriod(t *testing.T) {
	for _, tc := range []struct {
		trouble string
		lasts   time.Duration
		reason  string
	}{
		{reins.ReasonImagePull, 10 * time.Second, reins.ReasonCompleted},
		{reins.ReasonImagePull, 4 * time.Minute, reins.ReasonStepFailed},
		{reins.ReasonUnschedulable, 4 * time.Minute, reins.ReasonCompleted},
		{reins.ReasonUnschedulable, time.Hour, reins.ReasonStepFailed},
	} {
		g, w := NewWithT(t), newWorld(t, "", pinned(call("a", "other", "")))
		over := w.Now.Add(tc.lasts)
		w.Stall = func() *reins.Cause {
			if w.Now.Before(over) {
				return &reins.Cause{Reason: tc.trouble, Message: "not yet"}
			}
			return nil
		}
		w.until(func() bool { return w.step("a").Waiting.Obstacle() != nil })
		g.Expect(w.task.Status.Message).To(ContainSubstring("not yet"))
		w.until(w.allEnded)
		g.Expect(w.task.Status.End.Reason).To(Equal(tc.reason), "%+v", tc)
	}
}

func TestAKillForMemoryThatTakesTheRunnerIsCertain(t *testing.T) {
	w := newWorld(t, "", pinned(call("a", "echo", ""), call("b", "once", "")))
	w.Execute = func(*standin.Task, frame.Invocation) *steps.Outcome {
		return &steps.Outcome{Lost: reins.Cause{Reason: reins.ReasonOutOfMemory}}
	}
	NewWithT(t).Expect(w.ends(reins.PhaseFailed, reins.ReasonStepFailed).Steps).
		To(HaveEach(And(HaveField("Error.Reason", reins.ReasonOutOfMemory), HaveField("Tries", HaveLen(1)), HaveField("Request", BeNil()))))
}

func TestAClosedNetworkIsNamedWhereItMayBeTheCause(t *testing.T) {
	for output, named := range map[frame.Output]bool{
		{NetworkClosed: true, Stderr: "URLError: <urlopen error [Errno 1] Operation not permitted>"}: true,
		{NetworkClosed: true, Stderr: "wget: bad address 'example.com'"}:                             true,
		{NetworkClosed: true, Stderr: "no such file"}:                                                false,
		{Stderr: "chown: Operation not permitted"}:                                                   false,
	} {
		w := newWorld(t, "", pinned(call("a", "echo", "")))
		output.ExitCode = 1
		w.run = func(frame.Invocation) *frame.Result { return &frame.Result{Command: &output} }
		message := w.ends(reins.PhaseFailed, reins.ReasonStepFailed).Steps[0].Error.Message
		NewWithT(t).Expect(strings.Contains(message, "sandbox.network")).To(Equal(named), message)
	}
}

func TestAMissingAgentIsWaitedFor(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "", pinned(call("a", "echo", "")))
	agent := w.Agent
	w.Agent = nil
	w.reconcile()
	g.Expect(w.task.Status.Phase).To(Equal(reins.PhasePending))
	g.Expect(w.task.Status.Ready().Reason).To(Equal(reins.ReasonAgentNotFound))
	w.After(30*time.Second, func() { w.Agent = agent; w.Touch() })
	w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
}

func TestAStepThatChangedAfterItsReleaseIsWithdrawn(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, "", pinned(call("a", "once", "")))
	w.until(func() bool { return w.step("a").Release != nil })
	w.Crash() // The invocation was never sent.
	w.Agent.Rules = []reins.Rule{{When: "true", Action: reins.RuleRequireApproval}}
	g.Expect(w.asks("a").Request.Kind).To(Equal(reins.RequestApproval))
	g.Expect(w.ran).To(BeEmpty())
}

func TestALostArtifactEndsTheTask(t *testing.T) {
	w := newWorld(t, "", pinned(call("a", "echo", "print 99999"), `{id: q, type: Ask, message: "Go?"}`, call("b", "echo", "{{ steps.a.stdout }}", "q")))
	w.run = acting
	w.until(func() bool { return w.step("a").Done() })
	clear(w.Artifacts)
	w.decide("q", reins.DecisionAnswer, "alice")
	w.ends(reins.PhaseFailed, reins.ReasonFatal)
}

func TestAFileThatGrowsIsStoredOnce(t *testing.T) {
	plan := []string{call("s0", "echo", "fill f")}
	for i := 1; i <= 8; i++ {
		plan = append(plan, call(fmt.Sprint("s", i), "echo", "append f", fmt.Sprint("s", i-1)))
	}
	g, w := NewWithT(t), newWorld(t, "", pinned(plan...))
	w.run = acting
	status, stored := w.ends(reins.PhaseSucceeded, reins.ReasonCompleted), 0
	for _, data := range w.Artifacts {
		stored += len(data)
	}
	g.Expect(stored).To(BeNumerically("<", 4<<20+4096))
	files, err := w.reader().Workspace(artifact.Layers(status.Steps))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(bytes.Equal(files[0].Data, append(make([]byte, 3<<20), "s1s2s3s4s5s6s7s8"...))).To(BeTrue())
}

func TestATasksFilesHaveABound(t *testing.T) {
	plan := []string{call("s0", "echo", "scramble f")}
	for i := 1; i <= 8; i++ {
		plan = append(plan, call(fmt.Sprint("s", i), "echo", "scramble f", fmt.Sprint("s", i-1)))
	}
	w := newWorld(t, "", pinned(plan...))
	w.run = acting
	NewWithT(t).Expect(w.ends(reins.PhaseFailed, reins.ReasonStepFailed).End.Message).To(MatchRegexp("step s7 .* more than 32 MiB"))
}

func TestStepsWithLargeArgumentsRunFewerAtATime(t *testing.T) {
	plan := []string{call("fill", "echo", "print 1000000")}
	for i := range 14 {
		plan = append(plan, call(fmt.Sprint("s", i), "echo", "count {{ steps.fill.stdout }}"))
	}
	w, most := newWorld(t, "", pinned(plan...)), 0
	w.run = acting
	w.until(func() bool { return w.step("fill").Done() })
	slow := true
	w.After(20*time.Second, func() { slow = false; w.Touch() })
	w.Adjust = func(in *engine.Input) {
		for uid := range in.Steps.Outcomes {
			most = max(most, len(in.Steps.Outcomes))
			if slow {
				in.Steps.Outcomes[uid] = nil
			}
		}
	}
	w.ends(reins.PhaseSucceeded, reins.ReasonCompleted)
	NewWithT(t).Expect(most).To(Equal(9))
}

func TestPodsThatNeverTakeTheStepAreNotReplacedForEver(t *testing.T) {
	w := newWorld(t, "", pinned(call("a", "once", "")))
	w.Adjust = func(in *engine.Input) {
		for uid := range in.Steps.Outcomes {
			in.Steps.Outcomes[uid] = &steps.Outcome{NeverRan: true}
		}
	}
	NewWithT(t).Expect(w.ends(reins.PhaseFailed, reins.ReasonStepFailed).Result).To(ContainSubstring("clock"))
}

func TestPlanOnlyStopsStepsThatAreAlreadyPlanned(t *testing.T) {
	w := newWorld(t, "", pinned(call("a", "echo", "")))
	w.reconcile()
	w.Agent.Mode = reins.ModePlanOnly
	w.ends(reins.PhaseFailed, reins.ReasonStepFailed)
	NewWithT(t).Expect(w.ran).To(BeEmpty())
}

func TestALockOnALostNodeIsLookedAtAgain(t *testing.T) {
	w := newWorld(t, "", pinned(call("a", "locked", "vanish")))
	w.run = acting
	w.until(func() bool { return len(w.ran) > 0 })
	lost, gone := supply.Pod{Job: w.step("a").Job, State: supply.PodStopping}, w.Now.Add(30*time.Second)
	w.run, w.Adjust = echo, func(in *engine.Input) {
		if w.Now.Before(gone) {
			in.Steps.Pods = append(in.Steps.Pods, lost)
		}
	}
	NewWithT(t).Expect(w.ends(reins.PhaseSucceeded, reins.ReasonCompleted).CompletionTime.Time).To(BeTemporally(">", gone))
}
