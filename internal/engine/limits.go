package engine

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

type limits struct {
	maxRounds, maxSteps   int32
	maxTokens             int64
	timeout, startTimeout time.Duration
}

// limitsOf applies the defaults to an Agent's limits, and then a task's where they are lower.
func limitsOf(agent reins.Limits, task *reins.Limits) limits {
	task = cmp.Or(task, &reins.Limits{})
	return limits{
		maxRounds:    lower(cmp.Or(agent.MaxRounds, defaultMaxRounds), task.MaxRounds),
		maxSteps:     lower(cmp.Or(agent.MaxSteps, defaultMaxSteps), task.MaxSteps),
		maxTokens:    lower(cmp.Or(agent.MaxTokens, defaultMaxTokens), task.MaxTokens),
		timeout:      lower(agent.Timeout.Or(defaultTimeout), task.Timeout.Or(0)),
		startTimeout: lower(agent.StartTimeout.Or(defaultStartTimeout), task.StartTimeout.Or(0)),
	}
}

func lower[T int32 | int64 | time.Duration](bound, wish T) T { return min(bound, cmp.Or(wish, bound)) }

// backOff is the pause after the given number of failures.
func backOff(failures int) time.Duration { return time.Second << max(failures-1, 0) }
