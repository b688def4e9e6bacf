// Package standin is a cluster and a manager in memory, around the real engine, ledger and supply of pods.
// Replay runs records in it, and the engine's tests run simulations in it.
package standin

import (
	"errors"
	"slices"
	"strconv"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/engine/calls"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/engine/steps"
	"reins.dev/reins/internal/engine/supply"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/runner/frame"
)

// maxEvents is far more than the largest task needs. It bounds the work that a damaged record can cause.
const maxEvents = 200_000

// World is a cluster in which every Agent is alike. Like the real manager, it decides only when something has happened or when
// it was asked to, so a task that forgets to ask is seen to hang.
type World struct {
	Now      time.Time
	Agent    *reins.AgentSpec
	Tools    []reins.Tool
	Registry *registry.Registry
	Session  *reins.SessionSpec
	Past     draft.Past
	// Shared puts the Agents in reins-shared.
	Shared    bool
	Tasks     []*Task
	Artifacts map[string][]byte
	// Jobs counts those that have been created.
	Jobs int

	// Execute stands for a runner, and Answer for a model. If one returns nil, its work never ends.
	Execute func(*Task, frame.Invocation) *steps.Outcome
	Answer  func(*Task, calls.Request) *model.Exchange
	// Conceive, if set, may change a child task before it is stored.
	Conceive func(*reins.AgentTask)
	// Chance says how long things take and when they go wrong. Without it, all is instant and nothing fails.
	Chance Chance
	// Stall, if set, says what keeps a pod from starting.
	Stall func() *reins.Cause
	// Adjust, if set, may change the facts before each decision. Observe sees each that is carried out.
	Adjust  func(*engine.Input)
	Observe func(*Task, *engine.Decision, *supply.Order)

	leader *leader
	timers []timer
	events int
}

// Chance is the randomness of a World.
type Chance interface {
	// Delay is how long something takes, given how long it typically does.
	Delay(typical time.Duration) time.Duration
	// Strikes is asked at each point where a fault can strike.
	Strikes() bool
}

// Task is an AgentTask as it is stored, with what belongs to it.
type Task struct {
	*reins.AgentTask
	// Versions has each version that has been stored, if the World has a Chance. A cache may show any of them.
	Versions []*reins.AgentTask
	Pods     []*Pod
	// Approvals are those that have no Receipt yet.
	Approvals []steps.Approval
	Receipts  map[string]steps.Receipt
	// Void is set when the task's namespace leaves its shared Agent.
	Void *reins.Cause

	memory
}

type timer struct {
	at time.Time
	do func()
}

// New returns an empty World.
func New(now time.Time, agent *reins.AgentSpec, tools []reins.Tool) *World {
	w := &World{Now: now, Agent: agent, Tools: tools, Registry: registry.New(), Artifacts: map[string][]byte{}}
	w.Crash()
	return w
}

// Add stores a new task.
func (w *World) Add(stored *reins.AgentTask) *Task {
	t := &Task{AgentTask: stored, Receipts: map[string]steps.Receipt{}, memory: newMemory()}
	w.Tasks = append(w.Tasks, t)
	w.Edit(t, func(*reins.AgentTask) {})
	w.leader.arrive(t.AgentTask)
	return t
}

// Edit stores a new version of a task.
func (w *World) Edit(t *Task, change func(*reins.AgentTask)) {
	t.AgentTask, t.dirty = t.DeepCopy(), true
	change(t.AgentTask)
	w.events++
	t.ResourceVersion = strconv.Itoa(w.events)
	w.wakeRelatives(t)
	if w.Chance != nil {
		t.Versions = append(t.Versions, t.AgentTask)
	}
}

// Decide submits an Approval.
func (t *Task) Decide(approval steps.Approval) {
	t.Approvals, t.dirty = append(t.Approvals, approval), true
}

// Touch wakes every task, as a change to the Agent does.
func (w *World) Touch() {
	for _, t := range w.Tasks {
		t.dirty = true
	}
}

// Read is the World's artifact.Reader.
func (w *World) Read(name string) ([]byte, error) {
	if data, ok := w.Artifacts[name]; ok {
		return data, nil
	}
	return nil, artifact.ErrMissing
}

// At does something at a moment.
func (w *World) At(moment time.Time, do func()) {
	at, _ := slices.BinarySearchFunc(w.timers, moment.Add(1), func(t timer, moment time.Time) int { return t.at.Compare(moment) })
	w.timers = slices.Insert(w.timers, at, timer{moment, do})
}

// After does something in about the given time.
func (w *World) After(typical time.Duration, do func()) {
	if w.Chance == nil {
		w.At(w.Now, do)
	} else {
		w.At(w.Now.Add(w.Chance.Delay(typical)), do)
	}
}

func (w *World) strikes() bool { return w.Chance != nil && w.Chance.Strikes() }

// Settle lets everything happen that takes no more time.
func (w *World) Settle() error {
	for {
		w.events++
		if w.events > maxEvents {
			return errors.New("the tasks never come to rest")
		}
		if at := slices.IndexFunc(w.Tasks, func(t *Task) bool { return t.dirty }); at >= 0 {
			if err := w.Reconcile(w.Tasks[at]); err != nil {
				return err
			}
			continue
		}
		if len(w.timers) == 0 || w.timers[0].at.After(w.Now) {
			return nil
		}
		due := w.timers[0]
		w.timers = w.timers[1:]
		due.do()
	}
}

// Advance moves the clock to the next moment at which something is due, and reports whether there is one.
func (w *World) Advance() bool {
	var moments []time.Time
	if len(w.timers) > 0 {
		moments = append(moments, w.timers[0].at)
	}
	for _, t := range w.Tasks {
		moments = append(moments, t.wakes...)
	}
	if len(moments) == 0 {
		return false
	}
	if next := slices.MinFunc(moments, time.Time.Compare); next.After(w.Now) {
		w.Now = next
	}
	for _, t := range w.Tasks {
		t.dirty = t.dirty || slices.ContainsFunc(t.wakes, func(moment time.Time) bool { return !moment.After(w.Now) })
	}
	return true
}
