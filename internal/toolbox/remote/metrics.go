package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/prometheus/common/model"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/toolbox/tool"
)

const (
	// maxSteps is just under the most points that Prometheus gives for one series.
	maxSteps = 10800
	// minSteps is the fewest that a range is asked for in, and usualScrape is a step that sees every sample of most targets.
	minSteps    = 120
	usualScrape = 15 * time.Second
)

// askPrometheus calls an endpoint of the API, and prints the server's warnings, which tell of a partial answer.
func askPrometheus[Data any](ctx context.Context, env tool.Env, path string, query url.Values) (data Data, err error) {
	prometheus, err := serverFor("PROMETHEUS")
	if err != nil {
		return data, err
	}
	body, err := prometheus.call(ctx, "/api/v1/"+path, query, nil)
	if err != nil {
		return data, err
	}
	var answer struct {
		Status   string
		Warnings []string
		Data     Data
	}
	if json.Unmarshal(body, &answer) != nil || answer.Status != "success" {
		return data, unexpected("Prometheus", body)
	}
	for _, warning := range answer.Warnings {
		fmt.Fprintln(env.Out, "The server warns:", mask.Line(warning, 300))
	}
	return answer.Data, nil
}

// MetricsArgs are the arguments of QueryMetrics.
type MetricsArgs struct {
	Query string `json:"query"`
	Since string `json:"since"`
}

type queryResult struct {
	ResultType string
	Result     json.RawMessage
}

// QueryMetrics runs PromQL, now or over a range.
func QueryMetrics(ctx context.Context, env tool.Env, args MetricsArgs) error {
	var (
		result queryResult
		span   timeRange
		err    error
	)
	if tool.Shared() {
		if args.Query, err = confine(args.Query, teamMatcher()); err != nil {
			return err
		}
		fmt.Fprintf(env.Out, "(Only series with %s were read.)\n", teamMatcher())
	}
	if args.Since == "" {
		result, err = askPrometheus[queryResult](ctx, env, "query", url.Values{"query": {args.Query}})
	} else {
		result, span, err = queryRange(ctx, env, args)
	}
	if err != nil {
		return err
	}
	series, err := result.series()
	if err != nil {
		return fmt.Errorf("reading the server's answer: %w", err)
	}
	fmt.Fprint(env.Out, summarise(series, span))
	return nil
}

// queryRange asks in the finest steps that the server and this program can bear, so that a short outage is seen.
func queryRange(ctx context.Context, env tool.Env, args MetricsArgs) (queryResult, timeRange, error) {
	now := time.Now().Truncate(time.Second)
	start, err := tool.Time(args.Since, now)
	if err != nil {
		return queryResult{}, timeRange{}, err
	}
	length := now.Sub(start)
	if length <= 0 {
		return queryResult{}, timeRange{}, fmt.Errorf("since is %s, which is not in the past", args.Since)
	}
	for step := max(min(usualScrape, length/minSteps), length/maxSteps+time.Second).Truncate(time.Second); ; step *= 4 {
		// The last step falls on the present.
		span := timeRange{start: now.Add(-length.Truncate(step)), end: now, step: step}
		result, err := askPrometheus[queryResult](ctx, env, "query_range", url.Values{
			"query": {args.Query}, "start": {fmt.Sprint(span.start.Unix())}, "end": {fmt.Sprint(now.Unix())}, "step": {fmt.Sprint(int64(step.Seconds()))},
		})
		if !errors.Is(err, errTooLarge) || length/step < minSteps {
			return result, span, err
		}
	}
}

func (r queryResult) series() (series model.Matrix, err error) {
	switch r.ResultType {
	case "matrix":
		err = json.Unmarshal(r.Result, &series)
	case "vector":
		var vector model.Vector
		err = json.Unmarshal(r.Result, &vector)
		for _, sample := range vector {
			stream := &model.SampleStream{Metric: sample.Metric}
			if sample.Histogram == nil {
				stream.Values = []model.SamplePair{{Value: sample.Value}}
			}
			series = append(series, stream)
		}
	case "scalar":
		var pair model.SamplePair
		err = json.Unmarshal(r.Result, &pair)
		series = model.Matrix{{Values: []model.SamplePair{pair}}}
	default:
		err = fmt.Errorf("the result is a %q, and not numbers", r.ResultType)
	}
	return series, err
}
