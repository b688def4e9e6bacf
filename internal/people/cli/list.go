package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/duration"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/view"
)

// screenful is how many tasks a terminal is shown unless more are asked for.
const screenful = 30

func (a *app) listCommand() *cobra.Command {
	var (
		selection                     desk.Selection
		everywhere, waiting, archived bool
		session                       string
		limit                         int
		phase, format                 choice
	)
	cmd := &cobra.Command{
		Use: "list", Aliases: []string{"ls"},
		Short: "List tasks: those that wait for a person, then the newest",
		Args:  takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.RunE = a.online(func(ctx context.Context, _ []string) error {
		if !everywhere {
			selection.Namespace = a.namespace
		}
		if waiting {
			phase.value = string(reins.PhaseWaitingHuman)
		}
		match := fields.Set{}
		for field, value := range map[string]string{"status.phase": phase.value, "spec.session": session} {
			if value != "" {
				match[field] = value
			}
		}
		selection.Fields = match.AsSelector().String()
		if !cmd.Flags().Changed("limit") && a.out.terminal && format.value == "" {
			limit = screenful
		}
		switch whole := format.value == "json" || format.value == "yaml"; {
		case archived:
			rows, total, err := a.desk.ArchivedRows(ctx, selection.Namespace, limit, func(row desk.Row) bool {
				return (phase.value == "" || phase.value == string(row.Phase)) && (session == "" || session == row.Session)
			})
			if err == nil && whole {
				return a.listArchivedWhole(ctx, rows, format.value)
			} else if err == nil {
				a.printRows(selection.Namespace, rows, total, format.value)
			}
			return err
		case whole:
			tasks, err := a.desk.Tasks(ctx, selection)
			if err != nil {
				return err
			}
			return a.printTasks(first(tasks, limit), format.value)
		}
		rows, err := a.desk.Rows(ctx, selection)
		if err == nil {
			a.printRows(selection.Namespace, first(rows, limit), len(rows), format.value)
		}
		return err
	})
	cmd.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "list every namespace")
	cmd.Flags().BoolVar(&waiting, "waiting", false, "only tasks that wait for a person")
	cmd.Flags().BoolVar(&archived, "archived", false, "list the archive, which also has the tasks that were deleted")
	cmd.Flags().StringVar(&session, "session", "", "only tasks of this session")
	cmd.Flags().StringVarP(&selection.Labels, "selector", "l", "", "only tasks with these labels")
	cmd.Flags().IntVar(&limit, "limit", 0, fmt.Sprintf("the most tasks to print; 0 is all (default: %d on a terminal, else all)", screenful))
	phase.flag(cmd, "phase", "", "only tasks in this phase", "Pending", "Running", "WaitingHuman", "Succeeded", "Failed", "Cancelled")
	format.output(cmd, "name")
	cmd.MarkFlagsMutuallyExclusive("phase", "waiting")
	cmd.MarkFlagsMutuallyExclusive("archived", "waiting")
	cmd.MarkFlagsMutuallyExclusive("archived", "selector")
	return cmd
}

func first[T any](items []T, limit int) []T {
	if limit > 0 && len(items) > limit {
		return items[:limit]
	}
	return items
}

func (a *app) printRows(namespace string, rows []desk.Row, total int, format string) {
	if total == 0 {
		a.err.println("No tasks found in", view.Line(cmp.Or(namespace, "any namespace"))+".")
		return
	}
	s := a.out
	table := [][]string{{"NAMESPACE", "NAME", "PHASE", "STEPS", "AGE", "MESSAGE"}}
	for _, row := range rows {
		table = append(table, []string{
			view.Line(row.Namespace), view.Line(row.Name), s.paint(phaseStyles[row.Phase], view.Line(string(row.Phase))), cmp.Or(view.Line(row.Progress), "-"),
			duration.HumanDuration(time.Since(row.Created)), view.Line(row.Message),
		})
	}
	for i := range table {
		if format == "name" {
			table[i] = table[i][1:2]
		} else if namespace != "" {
			table[i] = table[i][1:]
		}
	}
	if format == "name" {
		table = table[1:]
	}
	s.lines(columns(table))
	if len(rows) < total {
		a.err.println(a.err.paint(faint, fmt.Sprintf("%d of %d tasks; --limit 0 shows all.", len(rows), total)))
	}
}

// maxWholeArchived bounds a listing that takes a request for each task.
const maxWholeArchived = 1000

func (a *app) listArchivedWhole(ctx context.Context, rows []desk.Row, format string) error {
	if len(rows) > maxWholeArchived {
		return fmt.Errorf("%d archived tasks are too many to print whole; give --limit %d or less, or use report --tasks", len(rows), maxWholeArchived)
	}
	tasks := make([]reins.AgentTask, len(rows))
	for i, row := range rows {
		task, err := a.desk.Task(ctx, row.ObjectKey)
		if err != nil {
			return err
		}
		tasks[i] = *task
	}
	return a.printTasks(tasks, format)
}

func (a *app) printTasks(tasks []reins.AgentTask, format string) error {
	whole := &reins.AgentTaskList{
		TypeMeta: metav1.TypeMeta{APIVersion: reins.GroupVersion.String(), Kind: "AgentTaskList"}, Items: []reins.AgentTask{},
	}
	for _, task := range tasks {
		whole.Items = append(whole.Items, *manifest(&task))
	}
	return a.encode(format, whole)
}
