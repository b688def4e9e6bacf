package remote

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"
)

const (
	// Of many series, those with the highest values are shown, and those with the lowest.
	highSeries, lowSeries = 14, 6
	shownPoints           = 12
)

// timeRange is the times at which a query was evaluated. It is zero for a query of the present.
type timeRange struct {
	start, end time.Time
	step       time.Duration
}

func minute(t time.Time) string { return t.UTC().Format("Jan 2 15:04") }

// curve is a series with its extremes.
type curve struct {
	labels model.Metric
	// values has no NaN, unless the series has nothing else.
	values    []model.SamplePair
	low, high model.SamplePair
}

func byValue(a, b model.SamplePair) int { return cmp.Compare(a.Value, b.Value) }

func curveOf(s *model.SampleStream) curve {
	first := s.Values[0]
	values := slices.DeleteFunc(s.Values, func(p model.SamplePair) bool { return math.IsNaN(float64(p.Value)) })
	if len(values) == 0 {
		values = []model.SamplePair{first}
	}
	return curve{s.Metric, values, slices.MinFunc(values, byValue), slices.MaxFunc(values, byValue)}
}

// summarise gives a line to each series, and names the labels that all share only once.
func summarise(series model.Matrix, span timeRange) string {
	if len(series) == 0 {
		return "No series match. That is not a value of 0: the name or a label may be wrong, which list-metrics would show.\n"
	}
	if slices.ContainsFunc(series, func(s *model.SampleStream) bool { return len(s.Values) == 0 }) {
		return "The result holds native histograms; wrap the query in histogram_quantile, histogram_sum or histogram_count.\n"
	}
	var curves []curve
	for _, s := range series {
		curves = append(curves, curveOf(s))
	}
	slices.SortStableFunc(curves, func(a, b curve) int { return cmp.Or(byValue(b.high, a.high), byValue(a.low, b.low)) })

	var out strings.Builder
	if span.step > 0 {
		fmt.Fprintf(&out, "%s to %s UTC, sampled every %s", minute(span.start), minute(span.end), model.Duration(span.step))
		if span.step > usualScrape {
			out.WriteString("; anything briefer may be missed")
		}
		out.WriteString("\n")
	}
	shared := model.Metric{}
	if len(curves) > 1 {
		for name, value := range curves[0].labels {
			if !slices.ContainsFunc(curves, func(c curve) bool { return c.labels[name] != value }) {
				shared[name] = value
			}
		}
		fmt.Fprintf(&out, "%d series of %s, the highest first\n", len(curves), shared)
	}
	show := func(curves []curve) {
		for _, c := range curves {
			for name := range shared {
				delete(c.labels, name)
			}
			fmt.Fprintf(&out, "%s %s\n", c.labels, c.trend(span))
		}
	}
	if len(curves) <= highSeries+lowSeries {
		show(curves)
		return out.String()
	}
	show(curves[:highSeries])
	// Among series that are equally low, one with missing data has more to tell.
	rest := curves[highSeries:]
	slices.SortStableFunc(rest, func(a, b curve) int { return cmp.Or(byValue(b.low, a.low), len(b.values)-len(a.values)) })
	between := rest[:len(rest)-lowSeries]
	fmt.Fprintf(&out, "(%d more, from %s to %s; narrow with labels or sum by. The lowest follow.)\n", len(between),
		short(between[len(between)-1].low.Value), short(slices.MaxFunc(between, func(a, b curve) int { return byValue(a.high, b.high) }).high.Value))
	show(rest[len(between):])
	return out.String()
}

func (c curve) trend(span timeRange) string {
	last := c.values[len(c.values)-1]
	if math.IsNaN(float64(last.Value)) || len(c.values) == 1 && span.step == 0 {
		return short(last.Value)
	}
	at := func(p model.SamplePair) string { return short(p.Value) + " at " + minute(p.Timestamp.Time()) }
	facts := []string{"always " + short(last.Value)}
	if c.low.Value != c.high.Value {
		facts = []string{fmt.Sprintf("last %s, min %s, max %s", short(last.Value), at(c.low), at(c.high)), "over time: " + c.outline()}
	}
	if span.step > 0 {
		facts = append(facts, c.gaps(span)...)
	}
	return strings.Join(facts, "; ")
}

// outline gives a value for each part of the series: the one furthest from the median, so that no peak or dip is lost.
func (c curve) outline() string {
	median := slices.SortedFunc(slices.Values(c.values), byValue)[len(c.values)/2].Value
	var points []string
	for i, count := 0, min(len(c.values), shownPoints); i < count; i++ {
		part := c.values[i*len(c.values)/count : (i+1)*len(c.values)/count]
		points = append(points, short(slices.MaxFunc(part, func(a, b model.SamplePair) int {
			return cmp.Compare(math.Abs(float64(a.Value-median)), math.Abs(float64(b.Value-median)))
		}).Value))
	}
	return strings.Join(points, " ")
}

// gaps tells when a series had no value. A target that is gone has none, and not 0.
func (c curve) gaps(span timeRange) (facts []string) {
	at := func(i int) time.Time { return c.values[i].Timestamp.Time() }
	isGap := func(from, to time.Time) bool { return to.Sub(from) > span.step*3/2 }
	if isGap(span.start, at(0)) {
		facts = append(facts, "no data before "+minute(at(0)))
	}
	count, longest := 0, 1
	for i := 1; i < len(c.values); i++ {
		if isGap(at(i-1), at(i)) {
			count++
		}
		if at(i).Sub(at(i-1)) > at(longest).Sub(at(longest-1)) {
			longest = i
		}
	}
	if count > 0 {
		gap := fmt.Sprintf("no data from %s to %s", minute(at(longest-1)), minute(at(longest)))
		if count > 1 {
			gap += fmt.Sprintf(", the longest of %d gaps", count)
		}
		facts = append(facts, gap)
	}
	if last := at(len(c.values) - 1); isGap(last, span.end) {
		facts = append(facts, "NO DATA since "+minute(last))
	}
	return facts
}

// short rounds to four figures, but never so that a value passes for a whole number, as 0.99999 would for 1.
func short(value model.SampleValue) string {
	v := float64(value)
	if math.Abs(v) >= 1000 && math.Abs(v) < 1e15 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	rounded := strconv.FormatFloat(v, 'g', 4, 64)
	if rounded == "1" || rounded == "100" {
		return strconv.FormatFloat(v, 'g', 7, 64)
	}
	return rounded
}
