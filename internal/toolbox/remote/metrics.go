package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/tool"
)

const (
	maxSeries = 20
	// A range is asked for in fine steps, so that its extremes are right, and shown in coarse ones.
	rangeSteps, shownPoints = 120, 12
)

// MetricsArgs are the arguments of QueryMetrics.
type MetricsArgs struct {
	Query string `json:"query"`
	Since string `json:"since"`
}

// QueryMetrics runs PromQL on the server at $PROMETHEUS_URL.
func QueryMetrics(ctx context.Context, call tool.Call, args MetricsArgs) error {
	base := strings.TrimRight(strings.TrimSpace(os.Getenv("PROMETHEUS_URL")), "/")
	if base == "" {
		return errors.New("no Prometheus is set: an administrator must set prometheusURL in the ConfigMap reins-tools")
	}
	endpoint, query := "/api/v1/query?", url.Values{"query": {args.Query}}
	if args.Since != "" {
		now := time.Now()
		start, err := tool.Time(args.Since, now)
		if err != nil {
			return err
		}
		step := max(int64(now.Sub(start).Seconds())/rangeSteps, 1)
		endpoint = "/api/v1/query_range?"
		query["start"], query["end"], query["step"] = []string{fmt.Sprint(start.Unix())}, []string{fmt.Sprint(now.Unix())}, []string{fmt.Sprint(step)}
	}
	reply, err := fetch(ctx, base+endpoint+query.Encode(), os.Getenv("PROMETHEUS_TOKEN"))
	if err != nil {
		return err
	}
	var answer struct {
		Error    string
		Warnings []string
		Data     struct {
			ResultType string
			Result     json.RawMessage
		}
	}
	if err := json.Unmarshal(reply.body, &answer); err != nil || reply.code != http.StatusOK {
		err = fmt.Errorf("the server answered %s: %s", reply.status, text.Line(cmp.Or(answer.Error, string(reply.body)), 500))
		switch {
		case reply.code == http.StatusUnauthorized || reply.code == http.StatusForbidden:
			return tool.Denied(err)
		case reply.code == http.StatusTooManyRequests || reply.code >= http.StatusInternalServerError:
			return tool.Transient(err)
		}
		return err
	}
	for _, warning := range answer.Warnings {
		fmt.Fprintln(call.Notes, warning)
	}
	series, err := decodeSeries(answer.Data.ResultType, answer.Data.Result)
	if err != nil {
		return fmt.Errorf("reading the server's answer: %w", err)
	}
	fmt.Fprint(call.Out, summarise(series))
	return nil
}

func decodeSeries(resultType string, result json.RawMessage) (series model.Matrix, err error) {
	switch resultType {
	case "matrix":
		err = json.Unmarshal(result, &series)
	case "vector":
		var vector model.Vector
		err = json.Unmarshal(result, &vector)
		for _, sample := range vector {
			stream := &model.SampleStream{Metric: sample.Metric}
			if sample.Histogram == nil {
				stream.Values = []model.SamplePair{{Value: sample.Value}}
			}
			series = append(series, stream)
		}
	case "scalar":
		var pair model.SamplePair
		err = json.Unmarshal(result, &pair)
		series = model.Matrix{{Values: []model.SamplePair{pair}}}
	default:
		err = fmt.Errorf("the result is a %q, and not numbers", resultType)
	}
	return series, err
}

func byValue(a, b model.SamplePair) int { return cmp.Compare(a.Value, b.Value) }

// summarise gives a line to each of the highest series, and names the labels that all share only once.
func summarise(series model.Matrix) string {
	if len(series) == 0 {
		return "No series match. To see which metrics there are, query group by (__name__) ({__name__=~\".*WORD.*\"}).\n"
	}
	if slices.ContainsFunc(series, func(s *model.SampleStream) bool { return len(s.Values) == 0 }) {
		return "The result holds native histograms; wrap the query in histogram_quantile, histogram_sum or histogram_count.\n"
	}
	slices.SortStableFunc(series, func(a, b *model.SampleStream) int {
		return byValue(slices.MaxFunc(b.Values, byValue), slices.MaxFunc(a.Values, byValue))
	})
	var out strings.Builder
	shared := model.Metric{}
	if len(series) > 1 {
		for name, value := range series[0].Metric {
			if !slices.ContainsFunc(series, func(s *model.SampleStream) bool { return s.Metric[name] != value }) {
				shared[name] = value
			}
		}
		fmt.Fprintf(&out, "%d series of %s, the highest first\n", len(series), shared)
	}
	for _, s := range series[:min(len(series), maxSeries)] {
		for name := range shared {
			delete(s.Metric, name)
		}
		fmt.Fprintf(&out, "%s %s\n", s.Metric, trend(s.Values))
	}
	if len(series) > maxSeries {
		fmt.Fprintf(&out, "(%d more; narrow with labels, topk or sum by)\n", len(series)-maxSeries)
	}
	return out.String()
}

func trend(values []model.SamplePair) string {
	last := values[len(values)-1]
	if len(values) == 1 {
		return short(last.Value)
	}
	var points []string
	for i, count := 0, min(len(values), shownPoints); i < count; i++ {
		points = append(points, short(values[i*(len(values)-1)/(count-1)].Value))
	}
	at := func(p model.SamplePair) string { return p.Timestamp.Time().UTC().Format("Jan 2 15:04") }
	peak := slices.MaxFunc(values, byValue)
	return fmt.Sprintf("last %s, min %s, max %s at %s; %s to %s UTC: %s", short(last.Value), short(slices.MinFunc(values, byValue).Value),
		short(peak.Value), at(peak), at(values[0]), at(last), strings.Join(points, " "))
}

func short(value model.SampleValue) string {
	if v := float64(value); math.Abs(v) >= 1000 && math.Abs(v) < 1e15 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(float64(value), 'g', 4, 64)
}
