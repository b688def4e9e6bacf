package report

import (
	"context"
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/record/archive"
)

// WriteCSV writes a line for each team in each period.
func (r *Report) WriteCSV(w io.Writer) error {
	lines := [][]string{{
		"team", "period", "tasks", "incidents", "cleared", "diagnosed", "diagnosis_median_seconds", "diagnosis_p90_seconds",
		"fixed", "fix_median_seconds", "fix_p90_seconds", "marked_right", "marked_wrong", "approved", "denied", "changes", "tokens", "cost",
	}}
	for _, row := range r.Rows {
		lines = append(lines, []string{
			asText(row.Team), row.Period, count(row.Tasks), count(row.Incidents), count(row.Cleared),
			count(row.Diagnosis.Count), seconds(row.Diagnosis.Percentile(50)), seconds(row.Diagnosis.Percentile(90)),
			count(row.Fix.Count), seconds(row.Fix.Percentile(50)), seconds(row.Fix.Percentile(90)),
			count(row.Right), count(row.Wrong), count(row.Approved), count(row.Denied), count(row.Changes), count(row.Tokens), amount(row.Cost),
		})
	}
	return csv.NewWriter(w).WriteAll(lines)
}

// WriteTasksCSV writes a line for each task as it is read, in no order.
func WriteTasksCSV(ctx context.Context, w io.Writer, source Source, query Query) (hasArchive bool, _ error) {
	// A failed write is kept by the writer, and returned at the end.
	writer := csv.NewWriter(w)
	_ = writer.Write([]string{
		"team", "task", "uid", "created", "phase", "agent", "alert", "input", "message", "cleared", "diagnosis_seconds", "fix_seconds",
		"verdict", "approved", "denied", "changes", "tokens", "cost",
	})
	hasArchive, err := source.Ended(ctx, query.Span(), func(e *archive.Entry) {
		cleared := ""
		if e.Alert != "" {
			cleared = strconv.FormatBool(e.Cleared)
		}
		_ = writer.Write([]string{
			asText(e.Namespace), asText(e.Name), asText(string(e.UID)), e.Created.Format(time.RFC3339), asText(string(e.Phase)), asText(e.Agent),
			asText(e.Alert), asText(e.Input), asText(e.Message), cleared, seconds(e.Diagnosis), seconds(e.Fix),
			asText(string(e.Verdict)), count(e.Approved), count(e.Denied), count(e.Changes), count(e.Tokens), amount(e.Cost),
		})
	})
	if err != nil {
		return hasArchive, err
	}
	writer.Flush()
	return hasArchive, writer.Error()
}

// asText keeps a spreadsheet from taking a cell for a formula, by an apostrophe in front. Where a spreadsheet splits
// cells at semicolons, each part could be one.
func asText(s string) string {
	parts := strings.Split(view.Line(s), ";")
	for i, part := range parts {
		if start := strings.TrimLeft(norm.NFKC.String(part), " \"\ufeff\u200b"); start != "" && strings.ContainsAny(start[:1], "=+-@") {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}

func count(n int64) string { return strconv.FormatInt(n, 10) }

func seconds(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return count(int64(d / time.Second))
}

func amount(cost float64) string { return strconv.FormatFloat(math.Round(cost*1e6)/1e6, 'f', -1, 64) }
