package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/harness"
)

const (
	finishedTasks = 5000
	runningTasks  = 200
)

// measureMemory restarts the manager, so that earlier rows leave no trace, and loads it in stages.
// The views are timed here too, since they need the same tasks.
func measureMemory(ctx context.Context, b *bench) error {
	for _, stage := range []struct {
		name, goal string
		load       func(context.Context) error
	}{
		{"idle", "60 MB", restartManager},
		{"beside 300 other Pods and 30 MB of other Secrets", "unmoved", b.addUnrelated},
		{"with 5,000 tasks finished and 200 in a model call", "200 MB", b.addTasks},
	} {
		if err := stage.load(ctx); err != nil {
			return err
		}
		time.Sleep(2 * time.Second) // for its caches to fill
		memory, err := b.memory(ctx)
		if err != nil {
			return err
		}
		b.report("Manager "+stage.name, memory, stage.goal)
	}
	return b.measureViews(ctx)
}

func restartManager(ctx context.Context) error {
	for _, verb := range []string{"restart", "status"} {
		if _, err := harness.Kubectl(ctx, "", "--namespace", harness.SystemNamespace, "rollout", verb, "deployment/"+harness.ManagerName); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) addUnrelated(ctx context.Context) error {
	return inParallel(ctx, 300, func(ctx context.Context, i int) error {
		name := fmt.Sprint("unrelated-", i)
		pod := &corev1.Pod{ObjectMeta: b.named(name), Spec: floorPod(echo, images[0], false)}
		pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "never"}}
		if err := b.Create(ctx, pod); err != nil {
			return err
		}
		return b.Create(ctx, &corev1.Secret{ObjectMeta: b.named(name), Data: map[string][]byte{"data": make([]byte, 100_000)}})
	})
}

// podless is a plan that fills a task's status with n steps and a 1 KB answer, and needs no pod.
func podless(n int) reins.AgentTaskSpec {
	var plan []reins.Step
	for i := range n - 1 {
		plan = append(plan, reins.Step{ID: id(i), Type: reins.StepCondition, When: "true"})
	}
	return reins.AgentTaskSpec{
		Input: "Why is checkout failing?",
		Plan:  append(plan, reins.Step{ID: "end", Type: reins.StepStop, Message: strings.Repeat("An answer. ", 93)}),
	}
}

func (b *bench) addTasks(ctx context.Context) error {
	var waiting atomic.Int64
	spec, err := b.scripted(ctx, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		waiting.Add(1)
		<-ctx.Done()
	}))
	if err != nil {
		return err
	}
	if err := b.addAgent(ctx, "default", reins.AgentSpec{Model: spec, MaxConcurrentTasks: 2 * runningTasks}); err != nil {
		return err
	}
	if _, err := b.timeTasks(ctx, "finished", finishedTasks, podless(4)); err != nil {
		return err
	}
	if err := inParallel(ctx, runningTasks, func(ctx context.Context, i int) error {
		return b.Create(ctx, &reins.AgentTask{ObjectMeta: b.named(fmt.Sprint("running-", i)), Spec: reins.AgentTaskSpec{Input: "Wait."}})
	}); err != nil {
		return err
	}
	return poll(ctx, func(context.Context) (bool, error) { return waiting.Load() >= runningTasks, nil })
}
