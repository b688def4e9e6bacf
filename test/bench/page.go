package main

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
)

func init() { featureRows = append(featureRows, row{"page", measurePage}) }

// measurePage times the page against one read of a task from the API server, in turns, among 5,000 tasks.
func measurePage(ctx context.Context, b *bench) error {
	const tasks, turns = 5000, 200
	if err := b.addAgent(ctx, "default", reins.AgentSpec{}); err != nil {
		return err
	}
	answer := strings.Repeat("The container checkout was killed for going over its memory limit after the last release. 结账服务内存不足。\n", 6)
	answered := reins.AgentTaskSpec{Input: "Why is checkout failing?", Plan: []reins.Step{{ID: "end", Type: reins.StepStop, Message: answer}}}
	if _, err := b.timeTasks(ctx, "why", tasks-1, answered); err != nil {
		return err
	}
	typical := podless(10)
	typical.Input = "Why is the payments database slow?"
	if _, err := b.timeTasks(ctx, "slow", 1, typical); err != nil {
		return err
	}
	page, stop, err := b.servePage(ctx)
	if err != nil {
		return fmt.Errorf("kubectl reins ui: %w", err)
	}
	defer stop()

	for _, view := range []struct{ name, path string }{
		{"A search that finds one of 5,000 tasks", "?q=" + url.QueryEscape("payments database")},
		{"A search that finds all 5,000 by their answers", "?q=" + url.QueryEscape("release 内存")},
		{"The page of a task of 10 steps, among 5,000", "tasks/" + b.namespace + "/slow-0"},
	} {
		var reads, opens []time.Duration
		for range turns {
			start := time.Now()
			if err := b.Get(ctx, client.ObjectKey{Namespace: b.namespace, Name: "slow-0"}, &reins.AgentTask{}); err != nil {
				return err
			}
			between := time.Now()
			if err := fetch(page + view.path); err != nil {
				return fmt.Errorf("%s: %w", view.name, err)
			}
			reads, opens = append(reads, between.Sub(start)), append(opens, time.Since(between))
		}
		read, open := median(reads), median(opens)
		b.report(view.name, fmt.Sprintf("%s, %.2f x one API read (%s)", millis(open), float64(open)/float64(read), millis(read)), "2 x")
	}
	return nil
}
