package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/record/report"
)

func (a *app) postmortemCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "postmortem TASK",
		Short:   "Print a task's story as Markdown: cause, evidence, changes, who approved, outcome and timeline",
		Example: "  kubectl reins postmortem why-down > postmortem.md",
		Args:    takes(1, 1), ValidArgsFunction: a.complete(a.taskNames("")),
		RunE: a.onTask(func(ctx context.Context, task *reins.AgentTask, _ []string) error {
			a.out.print(report.Postmortem(task, a.desk.Contents(ctx, task)))
			return nil
		}),
	}
}

func (a *app) reportCommand() *cobra.Command {
	var (
		everywhere, tasks bool
		since, until      string
		by, format        choice
	)
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Sum up incidents, times, verdicts, approvals and cost, by team and period",
		Example: `  kubectl reins report -A
  kubectl reins report -A --since 2027-01-01 --until 2027-04-01 --by month -o csv > q1.csv`,
		Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.RunE = a.online(func(ctx context.Context, _ []string) error {
		query, err := report.ParseQuery(a.namespace, since, until, by.value, time.Now())
		if everywhere {
			query.Namespace = ""
		}
		switch {
		case err != nil:
			return err
		case tasks && cmp.Or(format.value, "csv") != "csv":
			return errors.New("--tasks prints only CSV")
		case tasks:
			hasArchive, err := report.WriteTasksCSV(ctx, a.out, a.desk, query)
			if err == nil && !hasArchive {
				a.err.println(a.err.paint(faint, report.NoArchive))
			}
			return err
		}
		made, err := report.New(ctx, a.desk, query)
		if err != nil {
			return err
		}
		return a.printFigures(made, format.value)
	})
	cmd.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "cover every namespace; each is a team")
	cmd.Flags().StringVar(&since, "since", "", "the start: a date, or an age such as 12h, 30d or 4w (default: "+report.DefaultSince+" before the end)")
	cmd.Flags().StringVar(&until, "until", "", "the end, in the same form; a date is its first moment, in UTC (default: now)")
	cmd.Flags().BoolVar(&tasks, "tasks", false, "print CSV with a line for each task")
	by.flag(cmd, "by", "", "the length of a period (default: one that suits the time covered)", "day", "week", "month")
	format.output(cmd, "csv")
	return cmd
}

func (a *app) printFigures(made *report.Report, format string) error {
	notes := []string{report.Legend}
	switch scope := view.Line(cmp.Or(made.Namespace, "any namespace")) + " " + made.String(); {
	case format == "csv":
		notes = nil
		if err := made.WriteCSV(a.out); err != nil {
			return err
		}
	case format != "":
		return a.encode(format, made)
	case made.Total.Tasks == 0:
		notes = []string{"No task has ended that was created in " + scope + "."}
	default:
		heading := func(first string) []string {
			return strings.Split(strings.ToUpper(first+"\t"+strings.Join(report.Headings, "\t")), "\t")
		}
		table := [][]string{heading("team")}
		for _, team := range made.Teams {
			table = append(table, append([]string{view.Line(team.Team)}, team.Cells()...))
		}
		if len(made.Teams) > 1 {
			table = append(table, append([]string{"(all)"}, made.Total.Cells()...))
		}
		table = append(table, nil, heading(string(made.By)))
		for _, period := range made.Periods {
			table = append(table, append([]string{period.Period}, period.Cells()...))
		}
		a.out.println("Tasks created in", scope+":\n")
		a.out.println(strings.Join(columns(table), "\n"))
		a.err.println()
	}
	if !made.HasArchive {
		notes = append(notes, report.NoArchive)
	}
	for _, note := range notes {
		a.err.println(a.err.paint(faint, note))
	}
	return nil
}
