package draft

import (
	"cmp"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
)

const (
	defaultMaxRounds    = 15
	defaultMaxSteps     = 100
	defaultMaxTokens    = 200_000
	defaultTimeout      = 30 * time.Minute
	defaultStartTimeout = 90 * time.Second
)

// Limits are those of a task, with defaults applied.
type Limits struct {
	MaxRounds, MaxSteps   int32
	MaxTokens             int64
	Timeout, StartTimeout time.Duration
}

// limitsOf applies the defaults to an Agent's limits, and then a task's where they are lower.
func limitsOf(agent reins.Limits, task *reins.Limits) Limits {
	task = cmp.Or(task, &reins.Limits{})
	return Limits{
		MaxRounds:    lower(cmp.Or(agent.MaxRounds, defaultMaxRounds), task.MaxRounds),
		MaxSteps:     lower(cmp.Or(agent.MaxSteps, defaultMaxSteps), task.MaxSteps),
		MaxTokens:    lower(cmp.Or(agent.MaxTokens, defaultMaxTokens), task.MaxTokens),
		Timeout:      lower(agent.Timeout.Or(defaultTimeout), task.Timeout.Or(0)),
		StartTimeout: lower(agent.StartTimeout.Or(defaultStartTimeout), task.StartTimeout.Or(0)),
	}
}

func lower[T int32 | int64 | time.Duration](bound, wish T) T { return min(bound, cmp.Or(wish, bound)) }
