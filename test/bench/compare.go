package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

var stepResources = corev1.ResourceRequirements{
	Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("16Mi")},
	Limits:   corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1"), corev1.ResourceMemory: resource.MustParse("64Mi")},
}

// compare prints one workload's line. The floor and Reins take turns, so that drift touches both.
func (b *bench) compare(ctx context.Context, w workload, image image) error {
	plan, err := b.addTools(ctx, w.steps, image)
	if err != nil {
		return err
	}
	if err := b.addAgent(ctx, "default", reins.AgentSpec{Tools: toolsOf(plan)}); err != nil {
		return err
	}
	var floors, times []time.Duration
	var spares, writes []float64
	steps := float64(w.tasks * len(w.steps))
	if image.reference != "" {
		w.runs = 1
	}
	for run := range cmp.Or(b.runs, w.runs, 1) {
		floor, err := b.timeFloor(ctx, w, image)
		if err != nil {
			return fmt.Errorf("the floor: %w", err)
		}
		used, err := b.timeReins(ctx, w, fmt.Sprint("run", run), reins.AgentTaskSpec{Plan: plan})
		if err != nil {
			return err
		}
		floors, times = append(floors, floor), append(times, used.time)
		spares, writes = append(spares, used.jobs-steps), append(writes, used.writes/steps)
	}
	took, floor := median(times).Seconds(), median(floors).Seconds()

	const format = "%-17s %5s %4s %8s %8s %7s %5s %13s %15s"
	goal := "-"
	if w.goal > 0 {
		goal = fmt.Sprint(w.goal)
	}
	heading := fmt.Sprintf(format, "Workload/image", "Steps", "Runs", "Reins", "Floor", "x floor", "Goal", "Unused spares", "Writes/step (5)")
	line := fmt.Sprintf(format, w.name+"/"+image.name, fmt.Sprint(steps), fmt.Sprint(len(times)), fmt.Sprintf("%.2f s", took),
		fmt.Sprintf("%.2f s", floor), fmt.Sprintf("%.2f", took/floor), goal, fmt.Sprint(median(spares)), fmt.Sprintf("%.1f", median(writes)))
	if b.argo {
		heading += fmt.Sprintf(" %8s %7s", "Argo", "x Reins")
	}
	if b.argo && w.goal > 0 {
		argo, err := b.timeArgo(ctx, w)
		if err != nil {
			return fmt.Errorf("timing Argo: %w", err)
		}
		line += fmt.Sprintf(" %6.2f s %7.1f", argo.Seconds(), argo.Seconds()/took)
	}
	b.under(heading, line)
	return nil
}

// addTools creates a Tool for each kind of step, and returns the plan that calls them.
func (b *bench) addTools(ctx context.Context, steps []step, image image) ([]reins.Step, error) {
	var plan []reins.Step
	for _, s := range steps {
		name := "t" + text.Hash(s.check, s.script, s.template)[:8]
		if !slices.Contains(toolsOf(plan), name) {
			tool := &reins.Tool{ObjectMeta: b.named(name), Spec: reins.ToolSpec{
				Description: "A step of the benchmark.", Risk: reins.RiskLow, Command: reins.Command{"sh", "-c", s.check + s.script},
				Sandbox: reins.Sandbox{Image: image.reference, Resources: *stepResources.DeepCopy()},
			}}
			if s.template > 0 {
				tool.Spec.Sandbox.Resources.Limits[corev1.ResourceMemory] = resource.MustParse(fmt.Sprint(64+s.template, "Mi"))
			}
			if err := b.ready(ctx, tool, &tool.Status.Health); err != nil {
				return nil, err
			}
		}
		plan = append(plan, reins.Step{ID: s.id, Type: reins.StepToolCall, Tool: name, DependsOn: s.after})
	}
	return plan, nil
}

func toolsOf(plan []reins.Step) (names []string) {
	for _, s := range plan {
		if !slices.Contains(names, s.Tool) {
			names = append(names, s.Tool)
		}
	}
	return names
}

// cost is what one run in Reins took. The counts include its cleaning up.
type cost struct {
	time         time.Duration
	jobs, writes float64
}

func (b *bench) timeReins(ctx context.Context, w workload, prefix string, spec reins.AgentTaskSpec) (used cost, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if w.quota > 0 {
		quota := &corev1.ResourceQuota{ObjectMeta: b.named("tight"), Spec: corev1.ResourceQuotaSpec{
			Hard: corev1.ResourceList{corev1.ResourcePods: *resource.NewQuantity(int64(w.quota), resource.DecimalSI)},
		}}
		if err := b.Create(ctx, quota); err != nil {
			return used, err
		}
		defer func() { err = cmp.Or(err, b.Delete(ctx, quota)) }()
		if err := poll(ctx, func(ctx context.Context) (bool, error) {
			err := b.Get(ctx, client.ObjectKeyFromObject(quota), quota)
			return len(quota.Status.Hard) > 0, err
		}); err != nil {
			return used, err
		}
	}
	jobs, err := b.count(ctx, &batchv1.JobList{}, b.namespace, watch.Added)
	if err != nil {
		return used, err
	}
	writes, err := b.countWrites(ctx)
	if err != nil {
		return used, err
	}
	if used.time, err = b.timeTasks(ctx, prefix, w.tasks, spec); err != nil {
		return used, err
	}
	if err := b.awaitQuiet(ctx); err != nil {
		return used, err
	}
	used.jobs = float64(jobs.Load())
	used.writes, err = writes()
	return used, err
}

// count counts the events of one type in a namespace, until ctx ends.
func (b *bench) count(ctx context.Context, list client.ObjectList, namespace string, wanted watch.EventType) (*atomic.Int64, error) {
	watcher, err := b.changes(ctx, list, namespace)
	if err != nil {
		return nil, err
	}
	var events atomic.Int64
	go func() {
		for event := range watcher.ResultChan() {
			if event.Type == wanted {
				events.Add(1)
			}
		}
	}()
	return &events, nil
}
