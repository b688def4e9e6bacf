package web

import (
	"context"
	"net/url"
	"strings"
	"testing"
	"time"

	"reins.dev/reins/internal/record/archive"
	"reins.dev/reins/internal/record/report"
)

type entries []archive.Entry

func (e entries) Ended(_ context.Context, _ archive.Span, visit func(*archive.Entry)) (bool, error) {
	for i := range e {
		visit(&e[i])
	}
	return false, nil
}

func drawReport(t *testing.T, source entries) string {
	t.Helper()
	made, err := report.New(t.Context(), source, report.Query{By: report.Day})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := templates.ExecuteTemplate(&out, "page", &page{Still: true, Report: newReportView(made, url.Values{"since": {`"><b>`}}, true)}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTheReportDrawsItsFiguresToScale(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2027, 1, n, 9, 0, 0, 0, time.UTC) }
	html := drawReport(t, entries{
		{Namespace: "shop", Created: day(1), Alert: "Down", Cleared: true}, {Namespace: "shop", Created: day(1), Alert: "Down"},
		{Namespace: "<script>", Created: day(3), Alert: "Down", Cleared: true},
	})
	for _, want := range []string{
		`viewBox="0 0 3 100"`, `<rect class="amber" x="0.15" width=".7" y="0.00" height="50.00"/>`,
		`<rect class="good" x="2.15" width=".7" y="50.00" height="50.00"/>`, "2 (66%)", "&lt;script&gt;", "None in this time.", report.NoArchive,
	} {
		if !strings.Contains(html, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
	if strings.Contains(html, "<script>") || strings.Contains(html, `"><b>"`) || strings.Contains(html, "NaN") {
		t.Error(html)
	}
	if html := drawReport(t, nil); !strings.Contains(html, "No task of this time has ended.") {
		t.Error(html)
	}
}
