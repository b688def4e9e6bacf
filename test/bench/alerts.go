package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/harness"
)

// A sender posts one alert, about one pod of an incident.
type sender func(ctx context.Context, incident, pod int) error

func (b *bench) addTrigger(ctx context.Context, task reins.AgentTaskSpec) (sender, error) {
	token := rand.Text()
	if err := b.Create(ctx, &corev1.Secret{ObjectMeta: b.named("hook"), StringData: map[string]string{"token": token}}); err != nil {
		return nil, err
	}
	trigger := &reins.Trigger{ObjectMeta: b.named("pages"), Spec: reins.TriggerSpec{
		Alertmanager: &reins.AlertSource{TokenSecretRef: reins.SecretKeyRef{Name: "hook", Key: "token"}}, Task: task,
	}}
	if err := b.ready(ctx, trigger, &trigger.Status.Health); err != nil {
		return nil, err
	}
	var service corev1.Service
	if err := b.Get(ctx, client.ObjectKey{Namespace: harness.SystemNamespace, Name: "reins-receiver"}, &service); err != nil {
		return nil, err
	}
	url := "http://" + service.Spec.ClusterIP + "/alertmanager/" + b.namespace + "/pages"
	poster := &http.Client{Timeout: 30 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

	return func(ctx context.Context, incident, pod int) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(fmt.Sprintf(
			`{"version":"4","status":"firing","alerts":[{"status":"firing","startsAt":%q,"fingerprint":"%08x%08x",`+
				`"labels":{"alertname":"Incident%[2]d","pod":"pod-%[3]d"},"annotations":{"summary":"The pod is restarting."}}]}`,
			trigger.CreationTimestamp.UTC().Format(time.RFC3339), incident, pod)))
		if err != nil {
			return err
		}
		request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
		response, err := poster.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if response.StatusCode >= http.StatusMultipleChoices {
			return fmt.Errorf("the receiver answered %s: %s", response.Status, body)
		}
		return err
	}, nil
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
	if err := b.addAgent(ctx, "default", reins.AgentSpec{Model: spec}); err != nil {
		return err
	}
	send, err := b.addTrigger(ctx, reins.AgentTaskSpec{Input: "Investigate {{ alert.labels.alertname }}"})
	if err != nil {
		return err
	}

	const quiet = 150 * time.Millisecond // for the last sample's task to end
	var latencies, floors []time.Duration
	for i := range samples {
		time.Sleep(quiet)
		start := time.Now()
		if err := send(ctx, i, 0); err != nil {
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
		if err := b.Patch(ctx, task, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"written":"twice"}}}`))); err != nil {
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
	const alerts, incidents = 10_000, 20
	if err := b.addAgent(ctx, "default", reins.AgentSpec{}); err != nil {
		return err
	}
	send, err := b.addTrigger(ctx, reins.AgentTaskSpec{Plan: []reins.Step{{ID: "end", Type: reins.StepStop, Message: "Seen."}}})
	if err != nil {
		return err
	}
	latencies := make([]time.Duration, alerts)
	start := time.Now()
	if err := inParallel(ctx, alerts, func(ctx context.Context, i int) error {
		sent := time.Now()
		err := send(ctx, i%incidents, i/incidents)
		latencies[i] = time.Since(sent)
		return err
	}); err != nil {
		return err
	}
	rate := alerts / time.Since(start).Seconds()

	var tasks reins.AgentTaskList
	if err := b.List(ctx, &tasks, client.InNamespace(b.namespace)); err != nil {
		return err
	}
	if len(tasks.Items) != incidents {
		return fmt.Errorf("%d incidents gave %d tasks", incidents, len(tasks.Items))
	}
	b.report("Receiver (10,000 requests, 20 incidents, 16 senders)",
		fmt.Sprintf("%.0f/s; median %s, p99 %s", rate, millis(median(latencies)), millis(quantile(latencies, 0.99))), "-")
	return nil
}
