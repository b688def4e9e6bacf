package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/eval/scenario"
	"reins.dev/reins/test/harness"
	"reins.dev/reins/test/storm"
)

// successions pair two plain scenarios: an alert has the first as its cause twice, and then the second.
var successions = [][2]string{
	{"crash-loop", "out-of-memory"}, {"missing-config", "bad-image"}, {"probe", "crash-loop"}, {"unschedulable", "missing-volume"}, {"out-of-memory", "missing-config"},
}

// occasions are the four tasks of a succession.
var occasions = []string{"first", "repeat", "new-cause-no-memory", "new-cause"}

func plain(name string) scenario.Scenario {
	return scenario.Plain[slices.IndexFunc(scenario.Plain, func(s scenario.Scenario) bool { return s.Name == name })]
}

// evaluateRepeats prints the scores of the chosen successions, and sums them up by occasion. It reports whether there were any.
func (e evaluator) evaluateRepeats(ctx context.Context, chosen *regexp.Regexp) (ran bool, _ error) {
	byOccasion := make([][]score, len(occasions))
	for _, pair := range successions {
		if !chosen.MatchString("repeats/" + pair[0]) {
			continue
		}
		fmt.Println(pair[0], "twice, then", pair[1])
		scores, err := e.evaluateSuccession(ctx, plain(pair[0]), plain(pair[1]))
		if err != nil {
			return true, err
		}
		for i, s := range scores {
			fmt.Println(s)
			byOccasion[i], ran = append(byOccasion[i], s), true
		}
	}
	for i := 0; ran && i < len(occasions); i++ {
		fmt.Print(summary(occasions[i], byOccasion[i]))
	}
	return ran, nil
}

func (e evaluator) evaluateSuccession(ctx context.Context, old, fresh scenario.Scenario) (scores []score, err error) {
	site, err := scenario.Build(ctx, e.cluster, old)
	defer func() { err = errors.Join(err, site.Clear(context.WithoutCancel(ctx))) }()
	if err != nil {
		return nil, err
	}
	if err := e.addAgents(ctx, site); err != nil {
		return nil, err
	}
	// The same workload is deployed anew, with the other fault.
	stage := fresh.Stages[0]
	stage.Manifests = strings.ReplaceAll(stage.Manifests, fresh.Workload, old.Workload)
	fresh.Workload, fresh.Stages = old.Workload, []scenario.Stage{stage}

	for i, s := range []scenario.Scenario{old, old, fresh, fresh} {
		spec := reins.AgentTaskSpec{Input: "The alert WorkloadDown is firing. Find its cause.", Alerts: []reins.Alert{storm.Firing("alertname", "WorkloadDown", "deployment", old.Workload)}}
		if i == 2 {
			spec.Agent = forgetful
			_, err := harness.Kubectl(ctx, "", "--namespace", site.Namespace, "delete", "deployment", old.Workload, "--cascade=foreground")
			if err = cmp.Or(err, site.Stage(ctx, fresh)); err != nil {
				return nil, err
			}
		}
		s.Name = occasions[i]
		result, err := e.ask(ctx, s, site.Namespace, spec)
		if err != nil {
			return nil, err
		}
		scores = append(scores, result)
	}
	return scores, nil
}
