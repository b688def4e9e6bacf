package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/harness"
	"reins.dev/reins/test/storm"
)

// addTrigger applies the storm's Trigger and its Agent, and returns the Trigger's URL on each replica.
func (b *bench) addTrigger(ctx context.Context) ([]string, error) {
	if err := b.ApplyYAML(ctx, b.namespace, storm.Manifests); err != nil {
		return nil, err
	}
	if _, err := harness.Kubectl(ctx, "", "--namespace", b.namespace, "wait", "--for=condition=Ready", "triggers.reins.dev/storm"); err != nil {
		return nil, err
	}
	_, urls, err := storm.Replicas(ctx, b.Cluster, b.namespace)
	if err == nil && len(urls) == 0 {
		err = errors.New("no replica of the manager is ready")
	}
	return urls, err
}

func (b *bench) merge(ctx context.Context, object client.Object, patch string) error {
	return b.Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(patch)))
}

// investigateAlerts has the storm's Trigger give each alert to an Agent with a model.
func (b *bench) investigateAlerts(ctx context.Context, agent reins.AgentSpec) ([]string, error) {
	if err := b.addAgent(ctx, "default", agent); err != nil {
		return nil, err
	}
	urls, err := b.addTrigger(ctx)
	if err != nil {
		return nil, err
	}
	return urls, b.merge(ctx, &reins.Trigger{ObjectMeta: b.named("storm")},
		`{"spec":{"task":{"agent":"default","plan":null,"input":"Investigate {{ alert.labels.alertname }}"}}}`)
}

func measureAlert(ctx context.Context, b *bench) error {
	const samples = 15
	asked := make(chan time.Time, samples)
	spec, err := b.scripted(ctx, &harness.Model{Script: func(request harness.ModelRequest) harness.ModelReply {
		asked <- request.Received
		return harness.ModelReply{Text: harness.Stop("Done.")}
	}})
	if err != nil {
		return err
	}
	urls, err := b.investigateAlerts(ctx, reins.AgentSpec{Model: spec})
	if err != nil {
		return err
	}
	sender := &http.Client{Transport: &http.Transport{}}
	defer sender.CloseIdleConnections()

	const quiet = 150 * time.Millisecond // for the last sample's task to end
	var latencies, floors []time.Duration
	for i := range samples {
		time.Sleep(quiet)
		start := time.Now()
		alert := storm.Payload(storm.Firing("alertname", fmt.Sprint("Incident", i)))
		if _, err := storm.Post(ctx, sender, urls[i%len(urls)], storm.Token, alert); err != nil {
			return err
		}
		select {
		case at := <-asked:
			latencies = append(latencies, at.Sub(start))
		case <-ctx.Done():
			return ctx.Err()
		}

		// The two writes that an alert needs: one stores the task, and one counts its model call.
		time.Sleep(quiet)
		task := &reins.AgentTask{ObjectMeta: b.named(fmt.Sprint("floor-", i)), Spec: reins.AgentTaskSpec{Input: "Wait.", Agent: "absent"}}
		start = time.Now()
		if err := b.Create(ctx, task); err != nil {
			return err
		}
		if err := b.merge(ctx, task, `{"metadata":{"labels":{"written":"twice"}}}`); err != nil {
			return err
		}
		floors = append(floors, time.Since(start))
	}
	latency, floor := median(latencies), median(floors)
	b.report("Alert sent to first model request",
		fmt.Sprintf("median %s, %.2f x two writes (%s)", millis(latency), latency.Seconds()/floor.Seconds(), millis(floor)), "at most 2 x")
	return nil
}

func measureReceiver(ctx context.Context, b *bench) error {
	urls, err := b.addTrigger(ctx)
	if err != nil {
		return err
	}
	load := storm.Storm{URLs: urls, Alerts: 10_000, Incidents: 20, PerRequest: 10, Senders: 8}
	seen, err := load.Run(ctx)
	if err != nil {
		return err
	}
	var tasks reins.AgentTaskList
	if err := b.List(ctx, &tasks, client.InNamespace(b.namespace)); err != nil {
		return err
	}
	if len(tasks.Items) != load.Incidents {
		return fmt.Errorf("%d incidents gave %d tasks", load.Incidents, len(tasks.Items))
	}
	b.report("Receiver (10,000 alerts twice, 10 a request, 8 senders)",
		fmt.Sprintf("%.0f alerts/s; median %s, p99 %s", seen.AlertsPerSecond, millis(seen.Median), millis(seen.P99)), "-")
	return nil
}
