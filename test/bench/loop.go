package main

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/harness"
)

// thinking is how long the scripted model takes.
const thinking = 2 * time.Second

// A conversation is a task whose model plans the same steps, round after round.
type conversation struct {
	steps  []step
	rounds int
	delay  time.Duration
	window int32
}

// isPlanning tells a request for a plan from one for a summary.
func isPlanning(request harness.ModelRequest) bool {
	return gjson.GetBytes(request.Body, "response_format").Exists()
}

func (b *bench) converse(ctx context.Context, c conversation) ([]harness.ModelRequest, error) {
	plan, err := b.addTools(ctx, c.steps, images[0])
	if err != nil {
		return nil, err
	}
	var rounds atomic.Int64
	model := &harness.Model{Script: func(request harness.ModelRequest) harness.ModelReply {
		if !isPlanning(request) {
			return harness.ModelReply{Text: "The steps so far printed random text."}
		}
		round := rounds.Add(1)
		if round > int64(c.rounds) {
			return harness.ModelReply{Text: harness.Stop("Done.")}
		}
		for i := range plan {
			plan[i].ID = fmt.Sprint("r", round, "s", i)
		}
		return harness.ModelReply{Text: `{"steps":` + text.JSON(plan) + `}`, Delay: c.delay}
	}}
	spec, err := b.scripted(ctx, model)
	if err != nil {
		return nil, err
	}
	spec.ContextWindow = c.window
	if err := b.addAgent(ctx, "default", reins.AgentSpec{Model: spec, Tools: toolsOf(plan), Limits: reins.Limits{MaxRounds: 100}}); err != nil {
		return nil, err
	}
	if _, err := b.timeTasks(ctx, "task", 1, reins.AgentTaskSpec{Input: "Look around."}); err != nil {
		return nil, err
	}
	return model.Requests(), b.awaitQuiet(ctx)
}

func measureLoop(ctx context.Context, b *bench) error {
	// Each output differs, or the task would be stopped for repeating itself.
	steps := each(apart(3), func(i int, s *step) { s.script = fmt.Sprint("echo ", i, " $HOSTNAME") })
	requests, err := b.converse(ctx, conversation{steps: steps, rounds: 7, delay: thinking})
	if err != nil {
		return err
	}
	var gaps []time.Duration
	for i, next := range requests[1:] {
		gaps = append(gaps, next.Received.Sub(requests[i].Received)-thinking)
	}
	b.report("Reply to next request (3 steps, model takes 2 s)",
		fmt.Sprintf("median %s, %.1f%%; worst %s", millis(median(gaps)), 100*median(gaps).Seconds()/thinking.Seconds(), millis(quantile(gaps, 1))),
		"at most 10%")
	return nil
}

func measurePrompt(ctx context.Context, b *bench) error {
	const window, rounds = 8000, 12
	steps := []step{{id: "dump", script: "head -c 150000 /dev/urandom | base64"}}
	requests, err := b.converse(ctx, conversation{steps: steps, rounds: rounds, window: window})
	if err != nil {
		return err
	}
	var largest, pairs, kept int
	for i, request := range requests {
		largest = max(largest, len(request.System)+len(request.User))
		if i == 0 || !isPlanning(request) || !isPlanning(requests[i-1]) {
			continue
		}
		pairs++
		// Only a request's last paragraph, which says what to do now, is not meant to come again.
		earlier := requests[i-1]
		history := earlier.User[:max(0, strings.LastIndex(earlier.User, "\n\n"))]
		if request.System == earlier.System && strings.HasPrefix(request.User, history) {
			kept++
		}
	}
	b.report(fmt.Sprintf("Largest prompt (%d rounds of 200 KB output)", rounds),
		fmt.Sprintf("%d bytes, about %d tokens", largest, largest/4), fmt.Sprintf("under the window of %d", window))
	b.report("Rounds that kept the prefix, compactions aside", fmt.Sprintf("%d of %d", kept, pairs), "all")
	return nil
}
