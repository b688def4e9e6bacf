package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/record/report"
)

type reportView struct {
	*report.Report
	Ranges []reportLink
	// CSV and AllTeams are queries. AllTeams is empty unless the page could show more teams than it does.
	CSV, AllTeams string
	Tiles         []tile
	Charts        []chart
	Headings      []string
	Notes         []string

	query url.Values
}

type reportLink struct {
	Label, Link string
	Current     bool
}

type tile struct{ Label, Value, Detail string }

// chart has a bar for each period, in which its series are stacked. It is drawn in a box that is 100 high and, for
// each bar, 1 wide.
type chart struct {
	Title, Top string
	Series     []series
	Bars       []column
}

type series struct {
	// Class is the name of a colour in report.css.
	Label, Class string
	of           func(*report.Figures) float64
}

type column struct {
	Tip   string
	Parts []columnPart
}

type columnPart struct {
	Class     string
	Y, Height float64
}

func (s *Server) report(r *http.Request) (*report.Report, error) {
	values := r.URL.Query()
	query, err := report.ParseQuery(cmp.Or(s.Namespace, values.Get("team")), values.Get("since"), values.Get("until"), values.Get("by"), time.Now())
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	return report.New(r.Context(), s.desk, query)
}

func (s *Server) serveReport(w http.ResponseWriter, r *http.Request) {
	made, err := s.report(r)
	s.servePage(w, r, func(_ context.Context, p *page, _ []*desk.Row) {
		p.Title, p.Still, p.Trouble = "Report", true, err
		if err == nil {
			p.Report = newReportView(made, r.URL.Query(), s.Namespace == "")
		}
	})
}

func (s *Server) serveReportCSV(w http.ResponseWriter, r *http.Request) {
	made, err := s.report(r)
	if err != nil {
		http.Error(w, err.Error(), statusOf(err))
		return
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="reins-report.csv"`)
	_ = made.WriteCSV(w) // Only a browser that has left can make it fail.
}

func newReportView(made *report.Report, query url.Values, allNamespaces bool) *reportView {
	v := &reportView{Report: made, Headings: report.Headings, Notes: []string{report.Legend}, CSV: "?" + query.Encode(), query: query}
	if !made.HasArchive {
		v.Notes = append(v.Notes, report.NoArchive)
	}
	if allNamespaces && made.Namespace != "" {
		v.AllTeams = v.TeamLink("")
	}
	for _, r := range [][2]string{{"7d", "7 days"}, {"30d", "30 days"}, {"90d", "90 days"}, {"365d", "A year"}} {
		v.Ranges = append(v.Ranges, reportLink{
			Label: r[1], Link: "?" + url.Values{"since": {r[0]}, "team": {query.Get("team")}}.Encode(),
			Current: cmp.Or(query.Get("since"), report.DefaultSince) == r[0] && made.Until.IsZero(),
		})
	}
	v.Tiles, v.Charts = tiles(&made.Total), charts(made.Periods)
	return v
}

// TeamLink leads to the same report for one team.
func (v *reportView) TeamLink(team string) string {
	return "?" + url.Values{"since": {v.query.Get("since")}, "until": {v.query.Get("until")}, "by": {v.query.Get("by")}, "team": {team}}.Encode()
}

// First and Last are the ends of the charts' axis.
func (v *reportView) First() string { return v.Periods[0].Period }
func (v *reportView) Last() string  { return v.Periods[len(v.Periods)-1].Period }

func tiles(total *report.Figures) []tile {
	timed := func(label string, times report.Times) tile {
		if times.Count == 0 {
			return tile{label, "-", "none yet"}
		}
		return tile{label, report.Brief(times.Percentile(50)), "nine in ten within " + report.Brief(times.Percentile(90))}
	}
	return []tile{
		{"Incidents", fmt.Sprint(total.Incidents), fmt.Sprintf("of %d tasks", total.Tasks)},
		{"Cleared", total.ClearedShare(), fmt.Sprintf("%d after a change", total.Fix.Count)},
		timed("Time to diagnosis", total.Diagnosis), timed("Time to fix", total.Fix),
		{"Marked right", fmt.Sprint(total.Right), fmt.Sprintf("%d marked wrong", total.Wrong)},
		{"Approved", fmt.Sprint(total.Approved), fmt.Sprintf("%d denied", total.Denied)},
		{"Tokens", report.Short(float64(total.Tokens)), ""},
		{"Cost", report.Money(total.Cost), "at the Agents' prices"},
	}
}

func charts(periods []*report.Row) []chart {
	type figures = report.Figures
	brief := func(seconds float64) string { return report.Brief(time.Duration(seconds) * time.Second) }
	return []chart{
		newChart("Incidents", periods, report.Short,
			series{"cleared", "good", func(f *figures) float64 { return float64(f.Cleared) }},
			series{"not cleared", "amber", func(f *figures) float64 { return float64(f.Incidents - f.Cleared) }}),
		newChart("Tasks", periods, report.Short,
			series{"incidents", "accent", func(f *figures) float64 { return float64(f.Incidents) }},
			series{"others", "edge", func(f *figures) float64 { return float64(f.Tasks - f.Incidents) }}),
		newChart("Time to diagnosis", periods, brief, series{"median", "accent", func(f *figures) float64 { return f.Diagnosis.Percentile(50).Seconds() }}),
		newChart("Time to fix", periods, brief, series{"median", "accent", func(f *figures) float64 { return f.Fix.Percentile(50).Seconds() }}),
		newChart("Verdicts", periods, report.Short,
			series{"right", "good", func(f *figures) float64 { return float64(f.Right) }},
			series{"wrong", "bad", func(f *figures) float64 { return float64(f.Wrong) }}),
		newChart("Approvals", periods, report.Short,
			series{"approved", "good", func(f *figures) float64 { return float64(f.Approved) }},
			series{"denied", "bad", func(f *figures) float64 { return float64(f.Denied) }}),
		newChart("Tokens", periods, report.Short, series{"in and out", "accent", func(f *figures) float64 { return float64(f.Tokens) }}),
		newChart("Cost", periods, report.Money, series{"models", "accent", func(f *figures) float64 { return f.Cost }}),
	}
}

// newChart has no bars if all are empty.
func newChart(title string, periods []*report.Row, format func(float64) string, stacked ...series) chart {
	var top float64
	for _, period := range periods {
		var sum float64
		for _, s := range stacked {
			sum += s.of(&period.Figures)
		}
		top = max(top, sum)
	}
	c := chart{Title: title, Top: format(top), Series: stacked}
	if top == 0 {
		return c
	}
	for _, period := range periods {
		b, y := column{Tip: period.Period}, 100.0
		for _, s := range stacked {
			value := s.of(&period.Figures)
			y -= 100 * value / top
			b.Tip += fmt.Sprintf("\n%s: %s", s.Label, format(value))
			b.Parts = append(b.Parts, columnPart{s.Class, y, 100 * value / top})
		}
		c.Bars = append(c.Bars, b)
	}
	return c
}
