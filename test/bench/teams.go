package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/harness"
)

func init() {
	featureRows = append(featureRows, row{"shared", measureShared}, row{"teams", measureTeams})
}

// share gives a namespace the built-in set read and an Agent of the given name.
func (b *bench) share(ctx context.Context, namespace string) (remove func(), err error) {
	_, err = harness.Kubectl(ctx, "", "reins", "init", "--namespace", namespace, "--agent", b.namespace, "--tools", "read,change")
	return func() {
		_ = b.Delete(context.WithoutCancel(ctx), &reins.Agent{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: b.namespace}})
		var trigger reins.Trigger
		if b.Get(context.WithoutCancel(ctx), client.ObjectKey{Namespace: namespace, Name: "alerts"}, &trigger) == nil && trigger.Spec.Task.Agent == b.namespace {
			_ = b.Delete(context.WithoutCancel(ctx), &trigger)
		}
	}, err
}

// addTeam creates a namespace that is enrolled with the row's shared Agent.
func (b *bench) addTeam(ctx context.Context) (*bench, error) {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "team-", Labels: map[string]string{reins.LabelAgent: b.namespace}}}
	err := b.Create(ctx, namespace)
	return &bench{b.session, namespace.Name}, err
}

func (b *bench) removeTeams(ctx context.Context) {
	_, _ = harness.Kubectl(context.WithoutCancel(ctx), "", "delete", "namespaces", "--selector", reins.LabelAgent+"="+b.namespace, "--wait=false")
}

func (b *bench) awaitIdentities(ctx context.Context, teams int) error {
	return poll(ctx, func(ctx context.Context) (bool, error) {
		var accounts corev1.ServiceAccountList
		err := b.List(ctx, &accounts, client.InNamespace(reins.SharedNamespace), client.HasLabels{reins.LabelTeam})
		return len(accounts.Items) >= 2*teams, err
	})
}

func measureShared(ctx context.Context, b *bench) error {
	const samples = 15
	remove, err := b.share(ctx, reins.SharedNamespace)
	defer remove()
	defer b.removeTeams(ctx)
	_, localErr := b.share(ctx, b.namespace)
	team, teamErr := b.addTeam(ctx)
	if err := cmp.Or(err, localErr, teamErr); err != nil {
		return err
	}
	spec := reins.AgentTaskSpec{Agent: b.namespace, Plan: []reins.Step{{ID: "a", Type: reins.StepToolCall, Tool: "query-status"}}}
	times, sharedPods := map[*bench][]time.Duration{}, &bench{b.session, reins.SharedNamespace}
	for i := range samples {
		for _, where := range []*bench{b, team} {
			took, err := where.timeTasks(ctx, fmt.Sprint("t", i), 1, spec)
			if err = cmp.Or(err, b.awaitQuiet(ctx), sharedPods.awaitQuiet(ctx)); err != nil {
				return err
			}
			times[where] = append(times[where], took)
		}
	}
	local, shared := median(times[b]), median(times[team])
	b.report("One step of a shared Agent", fmt.Sprintf("median %s, %.2f x a local one (%s)", millis(shared), shared.Seconds()/local.Seconds(), millis(local)), "at most 1.1 x")
	return nil
}

func measureTeams(ctx context.Context, b *bench) error {
	const teams = 200
	remove, err := b.share(ctx, reins.SharedNamespace)
	defer remove()
	defer b.removeTeams(ctx)
	if err != nil {
		return err
	}
	// Each team has run a task, so that its metrics exist too.
	start := time.Now()
	if err := inParallel(ctx, teams, func(ctx context.Context, _ int) error {
		team, err := b.addTeam(ctx)
		if err == nil {
			_, err = team.timeTasks(ctx, "t", 1, reins.AgentTaskSpec{Plan: []reins.Step{{ID: "end", Type: reins.StepStop}}})
		}
		return err
	}); err != nil {
		return err
	}
	if err := b.awaitIdentities(ctx, teams); err != nil {
		return err
	}
	took := time.Since(start)
	memory, err := b.memory(ctx)
	b.report("Manager with 200 enrolled namespaces", fmt.Sprintf("%s; enrolled in %s", memory, took.Round(time.Second)), "under 100 MB")
	return err
}
