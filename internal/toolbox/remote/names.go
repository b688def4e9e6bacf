package remote

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/toolbox/tool"
)

const (
	maxNames, maxLabelValues = 60, 8
	// sampledSeries is how many series of a metric are read for their labels.
	sampledSeries = 5000
)

// ListMetricsArgs are the arguments of ListMetrics.
type ListMetricsArgs struct {
	Name string `json:"name"`
}

// ListMetrics prints the names of the last day's metrics that have all the given words, and the labels of the one that is meant.
func ListMetrics(ctx context.Context, env tool.Env, args ListMetricsArgs) error {
	recent := url.Values{"start": {fmt.Sprint(time.Now().Add(-24 * time.Hour).Unix())}}
	if tool.Shared() {
		recent.Set("match[]", "{"+teamMatcher().String()+"}")
		fmt.Fprintf(env.Out, "(Only series with %s were read.)\n", teamMatcher())
	}
	all, err := askPrometheus[[]string](ctx, env, "label/__name__/values", recent)
	if err != nil {
		return err
	}
	wanted := strings.TrimSpace(args.Name)
	names := withWords(all, wanted)
	switch {
	case len(names) == 0:
		return tool.NotFound("metric", wanted, all)
	case len(names) == 1:
		return describeMetric(ctx, env, names[0], recent)
	case slices.Contains(names, wanted):
		return describeMetric(ctx, env, wanted, recent)
	case len(names) > maxNames:
		fmt.Fprintf(env.Out, "%d metrics. Give words of a name to see fewer. They begin: %s\n", len(names), some(beginnings(names), maxNames))
	default:
		fmt.Fprintf(env.Out, "%d metrics. Give a whole name to see its labels.\n%s\n", len(names), strings.Join(names, "\n"))
	}
	return nil
}

func withWords(names []string, wanted string) []string {
	words := strings.FieldsFunc(strings.ToLower(wanted), func(r rune) bool { return strings.ContainsRune(" ,.*^$", r) })
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(strings.ToLower(name), word) })
	})
}

// beginnings groups names by as many of their first words as still makes a short list.
func beginnings(names []string) (groups []string) {
	for depth := 1; depth <= 4; depth++ {
		members := map[string][]string{}
		for _, name := range names {
			words := strings.SplitAfter(name, "_")
			beginning := strings.Join(words[:min(depth, len(words))], "")
			members[beginning] = append(members[beginning], name)
		}
		if depth > 1 && len(members) > maxNames {
			break
		}
		groups = nil
		for _, beginning := range slices.Sorted(maps.Keys(members)) {
			if group := members[beginning]; len(group) == 1 {
				groups = append(groups, group[0])
			} else {
				groups = append(groups, fmt.Sprintf("%s* (%d)", beginning, len(group)))
			}
		}
	}
	return groups
}

func describeMetric(ctx context.Context, env tool.Env, name string, recent url.Values) error {
	matchers := fmt.Sprintf("__name__=%q", name)
	if tool.Shared() {
		matchers += "," + teamMatcher().String()
	}
	series, err := askPrometheus[[]model.Metric](ctx, env, "series", url.Values{
		"match[]": {"{" + matchers + "}"}, "start": recent["start"], "limit": {fmt.Sprint(sampledSeries)},
	})
	if err != nil {
		return err
	}
	heading := fmt.Sprintf("%s: %d series", name, len(series))
	if len(series) == sampledSeries {
		heading += " were read, and there may be more"
	}
	// Not every server keeps help texts, and the labels are worth having without one.
	metadata, _ := askPrometheus[map[string][]struct{ Type, Help string }](ctx, env, "metadata", url.Values{"metric": {name}})
	if about := metadata[name]; len(about) > 0 {
		heading += "; " + mask.Line(about[0].Type+": "+about[0].Help, 200)
	}
	fmt.Fprintln(env.Out, heading)
	values := map[model.LabelName][]string{}
	for _, labels := range series {
		for label, value := range labels {
			values[label] = append(values[label], mask.Line(string(value), 80))
		}
	}
	delete(values, model.MetricNameLabel)
	for _, label := range slices.Sorted(maps.Keys(values)) {
		fmt.Fprintf(env.Out, "  %s: %s\n", label, some(slices.Compact(slices.Sorted(slices.Values(values[label]))), maxLabelValues))
	}
	return nil
}

func some(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}
