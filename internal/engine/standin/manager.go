package standin

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/engine/calls"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/engine/steps"
	"reins.dev/reins/internal/engine/supply"
	"reins.dev/reins/internal/manager/ledger"
	"reins.dev/reins/internal/model"
)

// leader is what a manager knows of all tasks, and memory what it knows of one. A crash takes both.
type leader struct {
	ledger   *ledger.Ledger
	load     *supply.Load
	caughtUp bool
}

type memory struct {
	// cached is the copy in the manager's cache, and known the last that it wrote or read live.
	cached, known *reins.AgentTask
	followed      map[string]steps.Run
	outcomes      map[string]*steps.Outcome
	exchanges     map[int32]*model.Exchange
	dirty         bool
	wakes         []time.Time
}

func newMemory() memory {
	return memory{followed: map[string]steps.Run{}, outcomes: map[string]*steps.Outcome{}, exchanges: map[int32]*model.Exchange{}, dirty: true}
}

func keyOf(task *reins.AgentTask) types.NamespacedName {
	return types.NamespacedName{Namespace: task.Namespace, Name: task.Name}
}

func (l *leader) arrive(task *reins.AgentTask) {
	if !task.Done() {
		l.ledger.Arrive(task)
		l.load.Arrive(keyOf(task))
	}
}

// Crash puts a new leader in the manager's place, whose cache may lag.
func (w *World) Crash() {
	wake := func(key types.NamespacedName) {
		for _, t := range w.Tasks {
			t.dirty = t.dirty || keyOf(t.AgentTask) == key
		}
	}
	w.leader = &leader{ledger: ledger.New(func(key types.NamespacedName, _ int) { wake(key) }), load: supply.NewLoad(wake)}
	for _, t := range w.Tasks {
		t.memory = newMemory()
		t.cached = t.AgentTask
		for behind := len(t.Versions) - 2; behind >= 0 && w.strikes(); behind-- {
			t.cached = t.Versions[behind]
		}
		w.leader.arrive(t.cached)
	}
}

// Reconcile does for one task what the controller does: it reads, decides, stores, and only then acts.
func (w *World) Reconcile(t *Task) error {
	w.Now = w.Now.Add(time.Microsecond)
	if t.cached == nil || t.known != nil && !w.strikes() {
		t.cached = t.AgentTask
	}
	t.known = cmp.Or(engine.Current(t.cached, t.known), t.AgentTask)
	t.dirty, t.wakes = t.cached != t.AgentTask, nil
	in := w.gather(t)
	decision, err := engine.Next(in)
	if decision.NeedsPast {
		in.Past = w.pastOf(t)
		decision, err = engine.Next(in)
	}
	switch {
	case err != nil:
		return err
	case t.known.Done():
		w.retire(t, &decision)
	case w.store(t, &decision):
		w.act(t, &in, &decision)
	}
	return nil
}

func (w *World) gather(t *Task) engine.Input {
	task := t.known
	in := engine.Input{Facts: draft.Facts{Task: task, Agent: w.Agent, Session: w.Session, Now: w.Now, Read: w.Read}, Steps: steps.Facts{Approvals: t.Approvals}}
	if task.Done() {
		return in
	}
	t.readLogs()
	in.Steps.Outcomes, in.Steps.Locks, in.Steps.LastRelease = maps.Clone(t.outcomes), w.leader.ledger.Locks(task), w.leader.load.LastRelease(keyOf(task))
	for _, pod := range t.Pods {
		in.Steps.Pods = append(in.Steps.Pods, pod.Pod)
	}
	in.Models = calls.Facts{Exchanges: maps.Clone(t.exchanges)}
	in.Steps.Children, in.Void = w.childrenOf(task), t.Void
	if parent := task.Spec.Parent; parent != nil && in.Void == nil {
		in.Queued, in.Void = steps.ParentsWord(task, w.stored(parent.Key()))
	}
	if w.Agent != nil {
		ref := reins.AgentRef{Namespace: task.Namespace, Name: task.Spec.Agent}
		if w.Shared {
			ref.Namespace = reins.SharedNamespace
		}
		in.AgentRef, in.Tools, in.Models.Outages = &ref, w.Registry.Resolve(w.Agent, w.Tools), w.leader.ledger.Outages(task, w.Agent, w.Now)
		if task.Status.StartTime == nil && in.Queued == "" {
			in.Queued = w.leader.ledger.Queued(task, ref, w.Agent)
		}
	}
	if w.Adjust != nil {
		w.Adjust(&in)
	}
	return in
}

// store reports whether the Decision has become the truth, and this leader has lived to act on it.
func (w *World) store(t *Task, decision *engine.Decision) bool {
	if len(decision.Locks) > 0 && !w.leader.caughtUp {
		w.leader.caughtUp = true
		for _, other := range w.Tasks {
			w.leader.arrive(other.AgentTask)
		}
	}
	isStale := t.known != t.AgentTask && (decision.Changed || len(decision.Runs) > 0)
	if !w.leader.ledger.Claim(t.known, decision.Locks) || isStale {
		t.cached, t.known, t.dirty = t.AgentTask, nil, true
		return false
	}
	for _, content := range decision.Artifacts {
		if w.Artifacts[content.Name] == nil {
			w.Artifacts[content.Name] = content.Data
		}
	}
	w.Session = cmp.Or(decision.Session, w.Session)
	if decision.Memory != nil {
		w.Past.Memories = append(w.Past.Memories, *decision.Memory)
	}
	if !decision.Changed {
		return true
	}
	// The leader may crash just before its write, or just after.
	if !w.strikes() {
		w.Edit(t, func(task *reins.AgentTask) { task.Status = decision.Status })
		t.known = t.AgentTask
		if !w.strikes() {
			return true
		}
	}
	w.Crash()
	return false
}

func (w *World) act(t *Task, in *engine.Input, decision *engine.Decision) {
	for uid := range t.followed {
		if !slices.ContainsFunc(t.known.Status.Steps, func(step reins.StepStatus) bool { return step.Release != nil && step.Release.PodUID == uid }) {
			delete(t.followed, uid)
			delete(t.outcomes, uid)
		}
	}
	for _, run := range decision.Runs {
		w.follow(t, run)
	}
	w.leader.ledger.Update(t.known, decision, w.Now)
	for _, call := range decision.Calls {
		w.call(t, call)
	}
	for _, child := range decision.Children {
		w.createChild(child)
	}
	order := w.leader.load.Order(keyOf(t.known), in.Steps.Pods, decision.Demand, w.Now)
	if w.Observe != nil {
		w.Observe(t, decision, &order)
	}
	w.fulfil(t, &order)
	t.acknowledge(decision.Receipts)
	t.wakes = slices.DeleteFunc([]time.Time{decision.WakeAt, order.WakeAt}, time.Time.IsZero)
}

func (w *World) retire(t *Task, decision *engine.Decision) {
	if decision.Changed && t.known == t.AgentTask {
		w.Edit(t, func(task *reins.AgentTask) { task.Status = decision.Status })
	}
	for _, pod := range slices.Clone(t.Pods) {
		if !pod.Gone {
			w.Lose(t, pod)
		}
	}
	w.leader.load.Leave(keyOf(t.known))
	w.leader.ledger.Leave(keyOf(t.known), len(t.Pods) > 0)
	t.acknowledge(decision.Receipts)
}

func (t *Task) acknowledge(receipts []steps.Receipt) {
	for _, receipt := range receipts {
		t.Receipts[receipt.Approval.Name] = receipt
		t.Approvals = slices.DeleteFunc(slices.Clone(t.Approvals), func(a steps.Approval) bool { return a.Approval == receipt.Approval })
	}
}

func (w *World) call(t *Task, call calls.Request) {
	caller, exchange := w.leader, w.Answer(t, call)
	t.exchanges[call.Number] = nil
	w.After(2*time.Second, func() {
		if caller == w.leader && exchange != nil {
			t.exchanges[call.Number], t.dirty = exchange, true
		}
	})
}
