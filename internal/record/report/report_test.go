package report

import (
	"context"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/record/archive"
)

type entries []archive.Entry

func (e entries) Ended(_ context.Context, _ archive.Span, visit func(*archive.Entry)) (bool, error) {
	for i := range e {
		visit(&e[i])
	}
	return true, nil
}

// monday is the start of a week.
var monday = time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)

func TestReport(t *testing.T) {
	made, err := New(t.Context(), entries{
		{Namespace: "shop", Created: monday, Alert: "Down", Cleared: true, Diagnosis: 20 * time.Second, Fix: 304 * time.Second, Approved: 1, Changes: 1, Tokens: 100, Cost: 0.1},
		{Namespace: "shop", Created: monday.Add(7*day - time.Second), Alert: "Down", Diagnosis: 40 * time.Second, Verdict: reins.VerdictWrong, Denied: 1, Cost: 0.2},
		{Namespace: "bank", Created: monday.Add(14 * day), Diagnosis: 30 * time.Second, Verdict: reins.VerdictRight, Tokens: 5},
	}, Query{By: Week})
	var out strings.Builder
	if err != nil || made.WriteCSV(&out) != nil {
		t.Fatal(err)
	}
	if _, got, _ := strings.Cut(out.String(), "\n"); got != "shop,2027-01-04,2,2,1,2,20,40,1,300,300,0,1,1,1,1,100,0.3\nbank,2027-01-18,1,0,0,1,30,30,0,,,1,0,0,0,0,5,0\n" {
		t.Errorf("got\n%s", got)
	}
	if got := strings.Join(made.Total.Cells(), "|"); got != "3|2|1 (50%)|30s|5m|1|1|1|1|1|105|0.30" {
		t.Errorf("got %s", got)
	}
	if len(made.Periods) != 3 || made.Periods[1].Period != "2027-01-11" || made.Periods[1].Tasks != 0 || made.Teams[0].Team != "shop" {
		t.Errorf("got %+v and %+v", made.Periods, made.Teams)
	}
}

func TestPercentilesAreWithinAFewPercent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOfN(rapid.IntRange(1, 1e7), 1, 50).Draw(t, "seconds")
		var times Times
		for _, seconds := range all {
			times.note(time.Duration(seconds) * time.Second)
		}
		slices.Sort(all)
		if got, want := times.Percentile(50).Seconds(), float64(all[(len(all)-1)/2]); got < 0.95*want || got > 1.05*want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestParseQuery(t *testing.T) {
	for given, want := range map[[3]string]string{
		{}:                                  "since 2026-12-05 00:00 UTC by week",
		{"\ufeff ７d\r\n"}:                   "since 2026-12-28 00:00 UTC by day",
		{"52w", "", " Day"}:                 "since 2026-01-05 00:00 UTC by day",
		{"", "2026-07-01"}:                  "from 2026-06-01 00:00 to 2026-07-01 00:00 UTC by week",
		{"2026-01-01T08:00:00+08:00", "1d"}: "from 2026-01-01 00:00 to 2027-01-03 00:00 UTC by month",
		{"last week"}:                       `since: "last week" is neither a date`,
		{"99999999999d"}:                    "is neither a date",
		{"1d", "2d"}:                        "since must be earlier",
		{"", "", "year"}:                    "must be day, week or month",
	} {
		query, err := ParseQuery("", given[0], given[1], given[2], monday)
		got := fmt.Sprint(query, " by ", query.By)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", given, got, want)
		}
	}
}

func TestTextStaysTextInCSV(t *testing.T) {
	for given, want := range map[string]string{
		"=HYPERLINK(\"x\")": "'=HYPERLINK(\"x\")", "\t\r\n+1": "'+1", "-2": "'-2", "@SUM(1)": "'@SUM(1)", "＝1": "'＝1", "a;=1": "a;'=1",
		"订单, \"失败\"\r\n了": "订单, \"失败\" 了", "a-b": "a-b", "\x1b[2J": `\x1b[2J`,
	} {
		var out strings.Builder
		if _, err := WriteTasksCSV(t.Context(), &out, entries{{Alert: given, Input: given}}, Query{}); err != nil {
			t.Fatal(err)
		}
		lines, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		if err != nil || len(lines) != 2 || lines[1][6] != want || lines[1][7] != want {
			t.Errorf("%q: got %q, %v; want %q", given, lines, err, want)
		}
	}
}
