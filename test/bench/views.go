package main

import (
	"context"
	"fmt"
	"time"

	"reins.dev/reins/test/harness"
)

// measureViews times what a person waits for, in a namespace that already holds thousands of tasks.
func (b *bench) measureViews(ctx context.Context) error {
	if _, err := b.timeTasks(ctx, "long", 1, podless(100)); err != nil {
		return err
	}
	kubectl := func(args ...string) func() error {
		return func() error {
			_, err := harness.Kubectl(ctx, "", append(args, "--namespace", b.namespace)...)
			return err
		}
	}
	for _, view := range []struct {
		name string
		open func() error
	}{
		{"kubectl get tasks, 5,200 tasks (for comparison)", kubectl("get", "agenttasks")},
		{"kubectl reins list, 5,200 tasks", kubectl("reins", "list")},
		{"kubectl reins show, 100 steps", kubectl("reins", "show", "long-0")},
	} {
		var times []time.Duration
		for range 3 {
			start := time.Now()
			if err := view.open(); err != nil {
				return fmt.Errorf("%s: %w", view.name, err)
			}
			times = append(times, time.Since(start))
		}
		b.report(view.name, "median "+millis(median(times)), "-")
	}
	return nil
}
