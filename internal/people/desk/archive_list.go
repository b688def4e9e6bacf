package desk

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/record/archive"
	"reins.dev/reins/internal/text"
)

// Ended visits each task of a span that has ended, once, whether it is in the cluster, the archive or both. It reports
// whether there is an archive.
func (d *Desk) Ended(ctx context.Context, span archive.Span, visit func(*archive.Entry)) (hasArchive bool, _ error) {
	// The cluster comes first: a task that leaves it meanwhile is in the archive by then.
	seen := map[types.UID]bool{}
	for next, more := "", true; more; {
		var page reins.AgentTaskList
		if err := d.List(ctx, &page, client.InNamespace(span.Namespace), client.Limit(200), client.Continue(next)); err != nil {
			return false, err
		}
		for i := range page.Items {
			if task := &page.Items[i]; task.Done() && span.Has(task.CreationTimestamp.Time) {
				seen[task.UID] = true
				visit(new(archive.EntryOf(task)))
			}
		}
		next, more = page.Continue, page.Continue != ""
	}
	err := archive.Scan(ctx, d.archive(), span, func(entry *archive.Entry) {
		if !seen[entry.UID] {
			visit(entry)
		}
	})
	if errors.Is(err, ErrNoArchive) {
		return false, nil
	}
	return true, err
}

// ArchivedRows lists the newest archived tasks that are wanted, up to a limit unless that is 0, and counts them all.
// Names come round again, so each is NAME@UID, which Task takes.
func (d *Desk) ArchivedRows(ctx context.Context, namespace string, limit int, wanted func(Row) bool) (rows []Row, total int, _ error) {
	cut := func() {
		slices.SortFunc(rows, byUrgency)
		if limit > 0 {
			rows = rows[:min(limit, len(rows))]
		}
	}
	err := archive.Scan(ctx, d.archive(), archive.Span{Namespace: namespace}, func(entry *archive.Entry) {
		row := archivedRow(entry)
		if wanted != nil && !wanted(row) {
			return
		}
		total++
		if rows = append(rows, row); limit > 0 && len(rows) > 2*limit {
			cut()
		}
	})
	cut()
	return rows, total, err
}

func archivedRow(entry *archive.Entry) Row {
	return Row{
		ObjectKey: client.ObjectKey{Namespace: entry.Namespace, Name: entry.Name + "@" + text.Head(string(entry.UID), 8)},
		Created:   entry.Created, Phase: entry.Phase, Progress: entry.Progress, Agent: entry.Agent, Message: entry.Message,
		Input: entry.Input, Session: entry.Session,
	}
}
