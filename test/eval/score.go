package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

const heading = "SCENARIO                  PLANS  CALLS  TOKENS     TIME  RESULT"

type score struct {
	name string
	// fault is empty for a pass.
	fault string
	// plans counts the plans asked for, without repairs, and valid those that needed none.
	plans, valid int
	// wrongCause is true for a failed task that claimed to have found the cause.
	wrongCause bool
	calls      int32
	tokens     int64
	time       time.Duration
}

func newScore(name, fault string, status reins.AgentTaskStatus) score {
	s := score{name: name, fault: fault, calls: status.Usage.ModelCalls, tokens: status.Usage.Total()}
	s.wrongCause = fault != "" && status.Conclusion == reins.ConclusionCauseFound
	if status.StartTime != nil {
		s.time = status.CompletionTime.Sub(status.StartTime.Time).Round(100 * time.Millisecond)
	}
	asked := map[int32]bool{}
	for _, call := range status.Calls {
		// A call that got no reply says nothing about the model's plans.
		if call.Purpose == reins.PurposePlan && call.OutputTokens > 0 && !asked[call.Round] {
			asked[call.Round] = true
			s.plans++
			if call.Error == nil {
				s.valid++
			}
		}
	}
	return s
}

func (s score) String() string {
	result := "pass"
	if s.fault != "" {
		result = "FAIL " + text.Line(s.fault, 140)
	}
	return fmt.Sprintf("%-25s %5s %6d %7d %8s  %s", s.name, fmt.Sprintf("%d/%d", s.valid, s.plans), s.calls, s.tokens, s.time, result)
}

func summary(group string, scores []score) string {
	var passed, wrong, plans, valid int
	for _, s := range scores {
		plans, valid = plans+s.plans, valid+s.valid
		if s.fault == "" {
			passed++
		} else if s.wrongCause {
			wrong++
		}
	}
	return fmt.Sprintf("\n%s: passed %d of %d (%d%%), and %d named a wrong cause. Valid at first try: %d of %d plans.\nMedians: %d model calls, %d tokens, %s.\n",
		group, passed, len(scores), 100*passed/len(scores), wrong, valid, plans,
		median(scores, func(s score) int32 { return s.calls }),
		median(scores, func(s score) int64 { return s.tokens }),
		median(scores, func(s score) time.Duration { return s.time }))
}

// median takes the higher of two middle values.
func median[T cmp.Ordered](scores []score, of func(score) T) T {
	sorted := slices.SortedFunc(slices.Values(scores), func(a, b score) int { return cmp.Compare(of(a), of(b)) })
	return of(sorted[len(sorted)/2])
}
