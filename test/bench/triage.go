package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/eval/scenario"
	"reins.dev/reins/test/harness"
	"reins.dev/reins/test/storm"
)

// measureTriage times an alert until the model has its findings, in turn with the floor for one step.
func measureTriage(ctx context.Context, b *bench) error {
	samples := cmp.Or(b.runs, 9)
	asked := make(chan harness.ModelRequest, samples)
	spec, err := b.scripted(ctx, &harness.Model{Script: func(request harness.ModelRequest) harness.ModelReply {
		asked <- request
		return harness.ModelReply{Text: harness.Stop("Done.")}
	}})
	if err != nil {
		return err
	}
	// The floor needs a namespace with no other pods.
	shop, err := scenario.Build(ctx, b.Cluster, scenario.Scenario{Workload: "cart", Sets: []string{"read"}, Stages: []scenario.Stage{{
		Manifests: scenario.App{Name: "cart", Script: "echo 'ERROR the disk is full'; " + scenario.Idle}.WithService(80), Symptom: "disk is full",
	}}})
	defer func() { _ = shop.Clear(context.WithoutCancel(ctx)) }() // The figure stands even if this fails.
	if err != nil {
		return err
	}
	alerted := &bench{b.session, shop.Namespace}
	urls, err := alerted.investigateAlerts(ctx, reins.AgentSpec{Model: spec, Tools: shop.Tools})
	if err != nil {
		return err
	}
	sender := &http.Client{Transport: &http.Transport{}}
	defer sender.CloseIdleConnections()

	// The goal is set against the floor of the row "one", whose runs follow each other closely.
	var backToBack []time.Duration
	for range samples {
		floor, err := b.timeFloor(ctx, workloads()[0], images[0])
		if err != nil {
			return err
		}
		backToBack = append(backToBack, floor)
	}

	const quiet = 3 * time.Second // for the last sample's pods to go
	var latencies, floors []time.Duration
	for i := range samples {
		// The kubelet looks at its pods once a second, so the samples begin at different points of that second.
		offset := time.Second * time.Duration(i) / time.Duration(samples)
		time.Sleep(quiet + offset)
		floor, err := b.timeFloor(ctx, workloads()[0], images[0])
		if err != nil {
			return err
		}
		time.Sleep(quiet + offset)
		start, alert := time.Now(), storm.Firing("alertname", fmt.Sprint("Incident", i), "namespace", shop.Namespace, "deployment", "cart")
		if _, err := storm.Post(ctx, sender, urls[i%len(urls)], storm.Token, storm.Payload(alert)); err != nil {
			return err
		}
		select {
		case request := <-asked:
			if !strings.Contains(request.User, "1. Deployment cart") {
				return fmt.Errorf("the first request has no finding:\n%s", request.User)
			}
			latencies, floors = append(latencies, request.Received.Sub(start)), append(floors, floor)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	latency := median(latencies)
	against := func(floor time.Duration) string {
		return fmt.Sprintf("median %s, %.2f x one step's floor (%s)", millis(latency), latency.Seconds()/floor.Seconds(), millis(floor))
	}
	b.report("Alert sent to first model request, with triage done", against(median(backToBack)), "at most 1.5 x")
	b.report("  beside a floor that also starts at any moment", against(median(floors)), "-")
	return nil
}
