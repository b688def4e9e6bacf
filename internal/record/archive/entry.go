package archive

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/types"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

// Entry is what the index has of one ended task: enough for a list and for a report.
type Entry struct {
	Namespace, Name string
	UID             types.UID
	Created         time.Time
	Phase           reins.Phase
	Progress        string
	Agent, Session  string
	// Input and Message are the start of the task's.
	Input, Message string
	// Alert names the alert that started the task. It is empty if none did, and such a task is no incident.
	Alert   string
	Cleared bool
	// Diagnosis is the time from the task's creation until it first proposed a change for an alert, or answered with a
	// cause. Fix is the time until the alert cleared, if it did so after a change. Each is 0 if that never happened.
	Diagnosis, Fix            time.Duration
	Verdict                   reins.Verdict
	Approved, Denied, Changes int64
	Tokens                    int64
	Cost                      float64
}

// EntryOf sums up a task that has ended.
func EntryOf(task *reins.AgentTask) Entry {
	status := &task.Status
	entry := Entry{
		Namespace: task.Namespace, Name: task.Name, UID: task.UID, Created: task.CreationTimestamp.UTC(),
		Phase: status.Phase, Progress: status.Progress, Agent: task.Spec.Agent, Session: task.Spec.Session,
		Input: text.Line(text.Head(task.Spec.Input, 1024), 120), Message: text.Line(status.Message, 160),
		Verdict: status.Verdict(), Tokens: status.Usage.Total(),
	}
	if cost, err := strconv.ParseFloat(status.Usage.Cost, 64); err == nil && cost > 0 && !math.IsInf(cost, 0) {
		entry.Cost = cost
	}
	// A follow-up question or a child task may carry the alerts too, and is part of the same incident.
	if len(task.Spec.Alerts) > 0 && task.Spec.About == "" && task.Spec.Parent == nil {
		entry.Alert = cmp.Or(text.Line(string(task.Spec.Alerts[0].Labels["alertname"]), 80), "(no name)")
		entry.Cleared = status.Outcome != nil && status.Outcome.State == reins.AlertCleared
	}
	since := func(moment time.Time) time.Duration {
		return max(moment.Sub(entry.Created).Round(time.Second), time.Second)
	}
	if status.Conclusion == reins.ConclusionCauseFound && task.Spec.About == "" && task.Spec.Parent == nil {
		entry.Diagnosis = since(status.CompletionTime.Time)
	}
	for i := range status.Steps {
		step := &status.Steps[i]
		entry.countDecisions(step)
		if proposed := proposalTime(step); !proposed.IsZero() && (entry.Alert != "" || entry.Diagnosis > 0) {
			entry.Diagnosis = min(cmp.Or(entry.Diagnosis, since(proposed)), since(proposed))
		}
		if !step.MadeChange() {
			continue
		}
		entry.Changes++
		// The time of clearing is in whole seconds.
		if entry.Cleared && status.Outcome.ClearedTime != nil && step.StartTime != nil &&
			!status.Outcome.ClearedTime.Time.Before(step.StartTime.Truncate(time.Second)) {
			entry.Fix = since(status.Outcome.ClearedTime.Time)
		}
	}
	return entry
}

// countDecisions counts a step once, however many people it took.
func (e *Entry) countDecisions(step *reins.StepStatus) {
	if step.Type != reins.StepToolCall {
		return
	}
	var approved, denied bool
	for _, record := range step.Decisions {
		approved = approved || record.Decision == reins.DecisionApprove
		denied = denied || record.Decision == reins.DecisionDeny
	}
	switch {
	case denied:
		e.Denied++
	case approved && (step.Attempts > 0 || step.Request != nil && step.Request.Granted):
		e.Approved++
	}
}

// proposalTime is when a step asked to change something, or began to if it had no need to ask. It is zero for other steps.
func proposalTime(step *reins.StepStatus) time.Time {
	switch {
	case !MayChange(step):
	case step.Request != nil && (step.StartTime == nil || step.Request.Time.Before(step.StartTime)):
		return step.Request.Time.Time
	case step.StartTime != nil:
		return step.StartTime.Time
	}
	return time.Time{}
}

// A row of the index is an Entry in CSV. It starts with the task's UID, by which a segment is sorted, and the time of
// writing, by which the newest row of a task is known. A new column goes at the end.
type row []string

const columns = 20

func (e *Entry) row(written time.Time) row {
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	return row{
		string(e.UID), fmt.Sprintf("%016d", written.UnixMicro()), e.Name, number(e.Created.Unix()), string(e.Phase), e.Progress, e.Agent, e.Session,
		e.Input, e.Message, e.Alert, strconv.FormatBool(e.Cleared), number(int64(e.Diagnosis / time.Second)), number(int64(e.Fix / time.Second)),
		string(e.Verdict), number(e.Approved), number(e.Denied), number(e.Changes), number(e.Tokens), strconv.FormatFloat(e.Cost, 'g', -1, 64),
	}
}

func (r row) entry(namespace string) (Entry, error) {
	cost, err := strconv.ParseFloat(r[19], 64)
	number := func(s string) int64 {
		n, failure := strconv.Atoi(s)
		if failure != nil {
			err = failure
		}
		return int64(n)
	}
	entry := Entry{
		Namespace: namespace, UID: types.UID(r[0]), Name: r[2], Created: time.Unix(number(r[3]), 0).UTC(), Phase: reins.Phase(r[4]),
		Progress: r[5], Agent: r[6], Session: r[7], Input: r[8], Message: r[9], Alert: r[10], Cleared: r[11] == "true",
		Diagnosis: time.Duration(number(r[12])) * time.Second, Fix: time.Duration(number(r[13])) * time.Second,
		Verdict: reins.Verdict(r[14]), Approved: number(r[15]), Denied: number(r[16]), Changes: number(r[17]), Tokens: number(r[18]), Cost: cost,
	}
	return entry, err
}
