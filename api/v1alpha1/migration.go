package v1alpha1

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
)

// UnmarshalJSON migrates a status that was stored before tries and typed waits, so that no other code meets one.
func (s *AgentTaskStatus) UnmarshalJSON(data []byte) error {
	type plain AgentTaskStatus
	if err := json.Unmarshal(data, (*plain)(s)); err != nil {
		return err
	}
	if s.MissingSince != nil {
		ready := s.Ready()
		s.Waiting, s.MissingSince = &Wait{For: WaitObject, Cause: Cause{ready.Reason, ready.Message}, Since: *s.MissingSince}, nil
	}
	for i := range s.Steps {
		s.Steps[i].migrateTries()
		s.Steps[i].migrateWait(cmp.Or(s.UpdateTime, &metav1.MicroTime{}))
	}
	return nil
}

// migrateTries writes down the tries that the older status knew of: the misses, and the latest Job.
func (s *StepStatus) migrateTries() {
	if len(s.Tries) > 0 {
		return
	}
	for range min(s.Misses, MaxTries-1) {
		s.Tries = append(s.Tries, Try{Kind: TryRun, Outcome: TryNotRun, Cause: &Cause{Reason: ReasonPodFailed}})
	}
	s.Misses = 0
	if s.Job == "" {
		return
	}
	latest := Try{Kind: TryRun, Job: s.Job, CompletionTime: s.CompletionTime.DeepCopy()}
	switch {
	case s.Release != nil:
		latest.Outcome, latest.Pod, latest.StartTime = TryRunning, s.Release.Pod, s.Release.Time.DeepCopy()
		if s.Release.Preview {
			latest.Kind = TryPreview
		}
	case s.Attempts == 0 && s.Request != nil:
		latest.Kind, latest.Outcome = TryPreview, TrySucceeded
	case s.Attempts == 0:
		latest.Outcome = TryNotRun
	case s.Result == nil:
		latest.Outcome = TryLost
	case s.Succeeded():
		latest.Outcome = TrySucceeded
	default:
		latest.Outcome, latest.Cause = TryFailed, s.Error.DeepCopy()
	}
	s.Tries = append(s.Tries, latest)
}

// migrateWait names what the older status only implied by its request, its reason and its readyTime.
func (s *StepStatus) migrateWait(updated *metav1.MicroTime) {
	if s.Done() || s.Waiting != nil && s.Waiting.For != "" {
		return
	}
	wait, ready := cmp.Or(s.Waiting, &Wait{Cause: Cause{Reason: ReasonPodStarting}}), s.ReadyTime
	wait.Since, s.ReadyTime = *updated, nil
	switch request := s.OpenRequest(); {
	case request != nil && !request.Granted:
		wait = &Wait{For: WaitPerson, Cause: Cause{Reason: ReasonWaitingHuman}, Since: request.Time}
	case wait.Reason == ReasonLocked:
		wait.For = WaitLock
	case wait.Reason == ReasonToolNotFound:
		wait.For = WaitObject
	case wait.Reason == ReasonBackOff:
		wait.For, wait.Until = WaitBackOff, cmp.Or(ready, updated.DeepCopy())
	case ready != nil:
		wait.For, wait.Since = WaitPod, *ready
	default:
		wait = nil
	}
	s.Waiting = wait
}
