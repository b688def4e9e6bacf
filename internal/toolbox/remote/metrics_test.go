package remote

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/prometheus/common/model"

	"reins.dev/reins/internal/toolbox/tool"
)

// run returns a tool's exit code, and its output or error.
func run[Args any](t *testing.T, program func(context.Context, tool.Env, Args) error, args Args) string {
	var out strings.Builder
	err := program(t.Context(), tool.Env{Out: &out, Notes: &out}, args)
	if err != nil {
		out.WriteString(err.Error())
	}
	return fmt.Sprint(tool.ExitCode(err), " ", out.String())
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// everyMinute makes a series from Jan 1 00:00. A negative value is a minute with no sample.
func everyMinute(pod string, values ...float64) *model.SampleStream {
	series := &model.SampleStream{Metric: model.Metric{"pod": model.LabelValue(pod)}}
	for i, value := range values {
		if !(value < 0) {
			series.Values = append(series.Values, model.SamplePair{Timestamp: model.TimeFromUnix(int64(60 * i)), Value: model.SampleValue(value)})
		}
	}
	return series
}

func TestTrend(t *testing.T) {
	for want, values := range map[string][]float64{
		"always 1": {1, 1, 1},
		"last 0.99999, min 0.1235 at Jan 1 00:00, max 123457 at Jan 1 00:01; over time: 0.1235 123457 0.99999":     {0.123456, 123456.7, 0.99999},
		"last 1, min 0 at Jan 1 00:07, max 1 at Jan 1 00:00; over time: 1 1 1 1 1 1 0 1 1 1 1 1":                   {1, 1, 1, 1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1},
		"always 1; no data before Jan 1 00:02; no data from Jan 1 00:02 to Jan 1 00:05; NO DATA since Jan 1 00:05": {-1, -1, 1, math.NaN(), -1, 1, -1, -1},
		"NaN": {math.NaN(), math.NaN()},
	} {
		span := timeRange{start: time.Unix(0, 0), end: time.Unix(int64(60*(len(values)-1)), 0), step: time.Minute}
		if got := curveOf(everyMinute("a", values...)).trend(span); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestOneLowSeriesAmongManyIsShown(t *testing.T) {
	series := model.Matrix{everyMinute("down", 0)}
	for i := range 100 {
		series = append(series, everyMinute(fmt.Sprint(i), 1))
	}
	NewWithT(t).Expect(summarise(series, timeRange{})).To(And(ContainSubstring("(81 more, from 1 to 1;"), HaveSuffix("{pod=\"down\"} 0\n")))
}

func TestARangeThatIsTooLargeIsSampledAndSaysSo(t *testing.T) {
	t.Setenv("PROMETHEUS_URL", serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("step") == "15" {
			http.Error(w, `{"status":"error","error":"query processing would load too many samples into memory"}`, http.StatusUnprocessableEntity)
			return
		}
		fmt.Fprint(w, `{"status":"success","warnings":["a store is down"],"data":{"resultType":"matrix","result":[{"metric":{},"values":[[0,"1"]]}]}}`)
	}))
	NewWithT(t).Expect(run(t, QueryMetrics, MetricsArgs{Query: "up", Since: "24h"})).
		To(MatchRegexp(`^0 The server warns: a store is down\n.* sampled every 1m; anything briefer may be missed\n`))
}

func TestATokenGoesOnlyToItsOwnAddress(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("PROMETHEUS_TOKEN", "sesame\r\n")
	t.Setenv("PROMETHEUS_URL_WITHOUT_TOKEN", serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the ConfigMap's address was called") }))
	g.Expect(run(t, QueryMetrics, MetricsArgs{Query: "1"})).To(HavePrefix("1 a token is sent only to an address that is set beside it"))

	t.Setenv("PROMETHEUS_URL", serve(t, func(w http.ResponseWriter, r *http.Request) {
		g.Expect(r.Header.Get("Authorization")).To(Equal("Bearer sesame"))
		fmt.Fprint(w, `{"status":"success","data":{"resultType":"scalar","result":[0,"1"]}}`)
	}))
	g.Expect(run(t, QueryMetrics, MetricsArgs{Query: "1"})).To(Equal("0 {} 1\n"))
}

func TestAPageToSignInIsNoEmptyResult(t *testing.T) {
	t.Setenv("PROMETHEUS_URL", serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"login":"needed"}`) }))
	NewWithT(t).Expect(run(t, GetAlertRule, AlertRuleArgs{})).To(HavePrefix("1 the answer is not that of Prometheus"))
}
