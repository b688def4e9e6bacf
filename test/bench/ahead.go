package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/harness"
)

// A load is many tasks, run with spares and without, to show what starting ahead does to throughput.
type load struct {
	workload
	// atOnce is how many tasks run at a time, if not all.
	atOnce int32
	// planned has a model plan the steps, one to a round, where they are otherwise pinned.
	planned bool
	// skipped is how many steps at the end of the chain stand behind a Condition that turns out false.
	skipped int
}

func loads() []load {
	tasks := func(name string, n, steps int) workload {
		return workload{name: name, tasks: n, steps: chained(apart(steps))}
	}
	quota := tasks("quota", 4, 3)
	quota.quota = 3
	return []load{
		{workload: tasks("pinned", 12, 3)},
		{workload: tasks("branch", 12, 5), atOnce: 4, skipped: 3},
		{workload: quota},
		{workload: tasks("model-2", 6, 2), atOnce: 2, planned: true},
		{workload: tasks("model-8", 24, 2), atOnce: 8, planned: true},
		{workload: tasks("model-24", 24, 2), planned: true},
	}
}

func (l load) measure(ctx context.Context, b *bench) error {
	plan, err := b.addTools(ctx, l.steps, images[0])
	if err != nil {
		return err
	}
	agent, task := reins.AgentSpec{Tools: toolsOf(plan), MaxConcurrentTasks: l.atOnce}, reins.AgentTaskSpec{Plan: plan}
	if at := len(plan) - l.skipped; l.skipped > 0 {
		gate := reins.Step{ID: "gate", Type: reins.StepCondition, When: "false", DependsOn: plan[at].DependsOn}
		plan[at].DependsOn, task.Plan = []string{gate.ID}, append(plan, gate) //nolint:gocritic // The plan is not used again.
	}
	if l.planned {
		task = reins.AgentTaskSpec{Input: "Look around."}
		if agent.Model, err = b.scripted(ctx, &harness.Model{Script: stepByStep(plan)}); err != nil {
			return err
		}
	}
	if err := b.addAgent(ctx, "with", agent); err != nil {
		return err
	}
	agent.MaxSpares = new(int32(0))
	if err := b.addAgent(ctx, "without", agent); err != nil {
		return err
	}

	steps := l.tasks * (len(l.steps) - l.skipped)
	times, unused := map[string][]time.Duration{}, map[string][]float64{}
	for run := range cmp.Or(b.runs, 1) {
		for _, task.Agent = range []string{"with", "without"} {
			used, err := b.timeReins(ctx, l.workload, fmt.Sprint(task.Agent, run), task)
			if err != nil {
				return err
			}
			times[task.Agent], unused[task.Agent] = append(times[task.Agent], used.time), append(unused[task.Agent], used.jobs-float64(steps))
		}
	}
	with, without := median(times["with"]).Seconds(), median(times["without"]).Seconds()
	const format = "%-17s %5v %4v %11s %8s %18s %13v"
	b.under(fmt.Sprintf(format, "Load", "Steps", "Runs", "With spares", "Without", "x throughput (1.0)", "Unused spares"),
		fmt.Sprintf(format, "ahead/"+l.name, steps, len(times["with"]), fmt.Sprintf("%.2f s", with), fmt.Sprintf("%.2f s", without),
			fmt.Sprintf("%.2f", without/with), median(unused["with"])))
	return nil
}

// stepByStep plans the first step that the prompt does not show yet, and then stops.
func stepByStep(plan []reins.Step) func(harness.ModelRequest) harness.ModelReply {
	return func(request harness.ModelRequest) harness.ModelReply {
		reply := harness.ModelReply{Text: harness.Stop("Done."), Delay: thinking}
		if next := slices.IndexFunc(plan, func(s reins.Step) bool { return !strings.Contains(request.User, s.ID) }); next >= 0 {
			reply.Text = `{"steps":` + text.JSON(plan[next:next+1]) + `}`
		}
		return reply
	}
}
