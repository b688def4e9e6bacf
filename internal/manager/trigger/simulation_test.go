package trigger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/storm"
)

// memory is an API server that holds only tasks, and is quick enough for days of simulated time.
type memory struct {
	client.Client
	tasks   map[string]*reins.AgentTask
	version int
	// fails says whether the next write is lost.
	fails   func() bool
	created func(*reins.AgentTask)
}

func (m *memory) put(task *reins.AgentTask) {
	m.version++
	task.ResourceVersion = strconv.Itoa(m.version)
	m.tasks[task.Name] = task
}

func (m *memory) sorted() (tasks []reins.AgentTask) {
	for _, name := range slices.Sorted(maps.Keys(m.tasks)) {
		tasks = append(tasks, *m.tasks[name])
	}
	return tasks
}

func (m *memory) Get(_ context.Context, key client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	task, ok := object.(*reins.AgentTask)
	if !ok || m.tasks[key.Name] == nil {
		return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
	}
	m.tasks[key.Name].DeepCopyInto(task)
	return nil
}

func (m *memory) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	heads := list.(*metav1.PartialObjectMetadataList)
	for _, task := range m.sorted() {
		heads.Items = append(heads.Items, metav1.PartialObjectMetadata{ObjectMeta: task.ObjectMeta})
	}
	return nil
}

var errAway = errors.New("etcd is away")

func (m *memory) Create(_ context.Context, object client.Object, _ ...client.CreateOption) error {
	if m.fails() {
		return errAway
	}
	if m.tasks[object.GetName()] != nil {
		return apierrors.NewAlreadyExists(schema.GroupResource{}, object.GetName())
	}
	task := object.(*reins.AgentTask).DeepCopy()
	task.UID = types.UID(strconv.Itoa(m.version))
	m.put(task)
	m.created(task)
	return nil
}

func (m *memory) Patch(ctx context.Context, object client.Object, patch client.Patch, _ ...client.PatchOption) error {
	if m.fails() {
		return errAway
	}
	stored, patched := &reins.AgentTask{}, &reins.AgentTask{}
	if err := m.Get(ctx, client.ObjectKeyFromObject(object), stored); err != nil {
		return err
	}
	data, dataErr := patch.Data(object)
	merged, mergeErr := jsonpatch.MergePatch([]byte(text.JSON(stored)), data)
	if err := errors.Join(dataErr, mergeErr, json.Unmarshal(merged, patched)); err != nil {
		return err
	}
	if patched.ResourceVersion != stored.ResourceVersion {
		return apierrors.NewConflict(schema.GroupResource{}, stored.Name, nil)
	}
	m.put(patched)
	return nil
}

// replica is one manager. Its cache lags, and keeps little of a task that has ended.
type replica struct {
	*memory
	cache    []reins.AgentTask
	receiver *Receiver
	retrier  *Retrier
}

func (r *replica) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	if tasks, ok := list.(*reins.AgentTaskList); ok {
		tasks.Items = slices.Clone(r.cache)
	}
	return nil
}

func (r *replica) sync() {
	r.cache = r.sorted()
	for i := range r.cache {
		if task := &r.cache[i]; task.Done() {
			task.Spec.Alerts = nil
			task.Status = reins.AgentTaskStatus{End: task.Status.End, StartTime: task.Status.StartTime, CompletionTime: task.Status.CompletionTime}
		}
	}
}

// problem is one fault of one workload, with Alertmanager's memory of what it has sent.
type problem struct {
	name string
	// severity is 0 while nothing fires.
	severity int
	pod      int
	since    time.Time
	sent     []reins.Alert
	nextSend time.Time
	changed  bool
	// answers holds when a task last investigated the problem, for each severity.
	answers [3]time.Time
	// unanswered counts the time for which the problem has been owed an investigation, with everything in order.
	unanswered time.Duration
	// costly holds the times at which its tasks spent tokens and failed.
	costly []time.Time
}

var simulatedSeverities = []string{"", "warning", "critical"}

const (
	tick           = time.Minute
	groupInterval  = 5 * time.Minute
	repeatInterval = 4 * time.Hour
)

// fault is what is wrong with the Agent's model.
type fault int

const (
	sound fault = iota
	// down makes tasks wait.
	down
	// refusing fails a task at once, and failingLate fails it after it has spent tokens.
	refusing
	failingLate
)

type simulation struct {
	*WithT
	*rand.Rand
	trigger  *reins.Trigger
	api      *memory
	replicas [2]*replica
	problems map[string]*problem
	now      time.Time
	fault    fault
	// lastCostly is when the model last failed late, and managersBack when a restart is over.
	lastCostly, managersBack time.Time
	seen                     map[string]int
}

func (s *simulation) restart(i int) {
	r := &replica{memory: s.api}
	store := Store{Client: r, Live: s.api}
	r.receiver, r.retrier = NewReceiver(store), NewRetrier(store)
	r.receiver.now = func() time.Time { return s.now }
	r.sync()
	s.replicas[i] = r
}

// every is true about once in the given time.
func (s *simulation) every(d time.Duration) bool { return s.IntN(int(d/tick)) == 0 }

func (s *simulation) problemOf(task *reins.AgentTask) *problem {
	return s.problems[string(task.Spec.Alerts[0].Labels["container"])]
}

func (s *simulation) change(p *problem) {
	before := *p
	switch {
	case p.severity == 0 && s.every(3*time.Hour):
		p.severity, p.since = 1+s.IntN(2), s.now
	case p.severity > 0 && s.every(12*time.Hour):
		p.severity, p.unanswered = 0, 0
	case p.severity > 0 && s.every(6*time.Hour):
		p.severity, p.unanswered = 3-p.severity, 0
	case p.severity > 0 && s.every(8*time.Hour):
		p.pod++
	}
	p.changed = p.changed || p.severity != before.severity || p.pod != before.pod
}

// notify sends as Alertmanager does: on a change, after a failure, and as a reminder. Sometimes a peer sends it too.
func (s *simulation) notify(p *problem) {
	if s.now.Sub(epoch)%groupInterval != 0 || s.now.Before(s.managersBack) || !p.changed && (p.severity == 0 || s.now.Before(p.nextSend)) {
		return
	}
	var alerts []reins.Alert
	if p.severity > 0 {
		alerts = append(alerts, storm.Firing("alertname", "Crashing", "container", p.name, "pod", fmt.Sprint(p.name, "-", p.pod), "severity", simulatedSeverities[p.severity]))
		alerts[0].StartsAt = p.since.Format(time.RFC3339)
	}
	current := slices.Clone(alerts)
	for _, old := range p.sent {
		if len(current) == 0 || !maps.Equal(old.Labels, current[0].Labels) {
			old.Status = resolved
			alerts = append(alerts, old)
		}
	}
	p.sent, p.changed = alerts, true
	for range 1 + s.IntN(2) {
		_, err := s.replicas[s.IntN(2)].receiver.take(context.Background(), s.trigger, payload{Alerts: sent(alerts)}, "")
		if err == nil {
			p.sent, p.changed, p.nextSend = current, false, s.now.Add(repeatInterval)
		} else {
			s.Expect(err).To(Or(MatchError(errAway), MatchError(errQueueFull)))
			s.seen[err.Error()]++
		}
	}
}

// work stands in for the engine. It runs two tasks at a time.
func (s *simulation) work() {
	running := 0
	for _, task := range s.api.tasks {
		if task.Status.StartTime != nil && !task.Done() {
			running++
		}
	}
	for _, task := range s.api.sorted() {
		if task.Done() {
			continue
		}
		p, reason := s.problemOf(&task), ""
		switch started := task.Status.StartTime; {
		case task.Spec.Cancel:
			reason = reins.ReasonCancelled
		case started == nil && metav1.HasAnnotation(task.ObjectMeta, reins.AnnotationResolved):
			reason = reins.ReasonAlertResolved
		case started == nil && running < 2:
			running++
			task.Status.StartTime = &metav1.MicroTime{Time: s.now}
		case started == nil, s.fault == down && s.now.Sub(started.Time) < 3*time.Hour:
			continue
		case s.fault == down:
			reason = reins.ReasonModelUnavailable
		case s.fault == refusing:
			reason = reins.ReasonModelError
		case s.fault == failingLate:
			reason, task.Status.Usage.InputTokens, s.lastCostly = reins.ReasonModelError, 1000, s.now
			p.costly = append(p.costly, s.now)
		default:
			reason = reins.ReasonCompleted
			for severity := range 1 + slices.Index(simulatedSeverities, string(task.Spec.Alerts[0].Labels["severity"])) {
				p.answers[severity] = s.now
			}
		}
		if reason != "" {
			task.Status.End, task.Status.CompletionTime = &reins.Cause{Reason: reason}, &metav1.MicroTime{Time: s.now}
			s.seen[reason]++
		}
		s.api.put(&task)
	}
}

// lead does what the Trigger's reconciler does.
func (s *simulation) lead(leader *replica) {
	ctx := context.Background()
	err := leader.retrier.Schedule(ctx, s.trigger, s.now)
	if err == nil {
		_, err = leader.retrier.Start(ctx, s.trigger, s.now)
	}
	if err != nil {
		s.Expect(err).To(MatchError(errAway))
	}
	surplus, _ := Surplus(s.trigger, leader.cache, s.now)
	for _, task := range surplus {
		if stored := s.api.tasks[task.Name]; stored != nil && stored.UID == task.UID {
			delete(s.api.tasks, task.Name)
			s.seen["pruned"]++
		}
	}
}

// checkNew holds a new task to the promise that nothing is investigated twice.
func (s *simulation) checkNew(task *reins.AgentTask) {
	p := s.problemOf(task)
	for _, other := range s.api.tasks {
		if other != task && isOpen(other) && s.problemOf(other) == p {
			s.Expect(other.Spec.Priority).To(BeNumerically("<", task.Spec.Priority), "%s repeats %s", task.Name, other.Name)
		}
	}
	severity := slices.Index(simulatedSeverities, string(task.Spec.Alerts[0].Labels["severity"]))
	s.Expect(s.now.Sub(p.answers[severity])).To(BeNumerically(">=", defaultCooldown), "%s comes within a cooldown", task.Name)
}

// check holds a problem to the promise that it is investigated, and that failures do not run up a bill.
func (s *simulation) check(p *problem) {
	// A reminder may come just before a cooldown ends, and then the next one starts the task.
	answered := s.now.Sub(p.answers[p.severity]) < defaultRepeatCooldown+repeatInterval
	if p.severity == 0 || answered || s.fault != sound || s.now.Before(s.managersBack) {
		p.unanswered = 0
	} else {
		p.unanswered += tick
	}
	// This is well short of a reminder, so it is the Trigger that must try again.
	patience := longestFreePause + 30*time.Minute
	if s.now.Sub(s.lastCostly) < longestCostlyPause+patience {
		patience += longestCostlyPause
	}
	if p.unanswered > patience {
		s.Expect(p.unanswered).To(BeNumerically("<=", patience), "%s is not investigated at %s", p.name, s.now)
	}
	p.costly = slices.DeleteFunc(p.costly, func(t time.Time) bool { return s.now.Sub(t) > 6*time.Hour })
	if len(p.costly) > 10 {
		s.Expect(p.costly).To(BeEmpty(), "%s spends tokens in a loop", p.name)
	}
}

func (s *simulation) step(faults []fault) {
	s.now = s.now.Add(tick)
	if s.every(5 * time.Hour) {
		s.fault = faults[s.IntN(len(faults))]
	}
	if s.every(3 * time.Hour) {
		s.managersBack = s.now.Add(time.Duration(s.IntN(15)) * tick)
		s.restart(s.IntN(2))
	}
	for _, name := range slices.Sorted(maps.Keys(s.problems)) {
		s.change(s.problems[name])
		s.notify(s.problems[name])
		s.check(s.problems[name])
	}
	if s.now.Before(s.managersBack) {
		return
	}
	s.work()
	// A cache is behind for a step at a time, but never for as long as Alertmanager waits between sends.
	for _, r := range s.replicas {
		if s.IntN(3) > 0 || s.now.Add(tick).Sub(epoch)%groupInterval == 0 {
			r.sync()
		}
	}
	s.lead(s.replicas[0])
}

// TestNoFiringAlertGoesUninvestigated runs the receiver and the retries through three days of alerts, reminders,
// resolutions, model outages, lost writes and restarts, for each seed.
func TestNoFiringAlertGoesUninvestigated(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(16) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &simulation{
				WithT: NewWithT(t), Rand: rand.New(rand.NewPCG(seed, 0)), now: epoch, problems: map[string]*problem{}, seen: seen,
				trigger: newTrigger(t, "{alertmanager: {maxQueued: 2}, historyLimit: 3}"),
			}
			s.api = &memory{tasks: map[string]*reins.AgentTask{}, fails: func() bool { return s.IntN(30) == 0 }, created: s.checkNew}
			s.restart(0)
			s.restart(1)
			for _, name := range []string{"cart", "mail", "orders", "search", "search-index", "web"} {
				s.problems[name] = &problem{name: name}
			}
			faults := []fault{sound, sound, down, refusing}
			if seed%4 == 0 {
				faults = append(faults, failingLate, failingLate)
			}
			for range 72 * time.Hour / tick {
				s.step(faults)
			}
		})
	}
	for _, event := range []string{
		reins.ReasonCompleted, reins.ReasonModelError, reins.ReasonModelUnavailable, reins.ReasonAlertResolved, reins.ReasonCancelled, errQueueFull.Error(), "pruned",
	} {
		NewWithT(t).Expect(seen[event]).To(BeNumerically(">", 0), event)
	}
}

func sent(alerts []reins.Alert) (list alertList) {
	for _, alert := range alerts {
		list = append(list, sentAlert{Alert: alert})
	}
	return list
}
