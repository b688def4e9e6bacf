package desk

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	corev1 "k8s.io/api/core/v1"

	reins "reins.dev/reins/api/v1alpha1"
)

// Search finds the rows that hold all of some words, in any case and any of Unicode's forms. A word need not stand
// alone, since Chinese and Japanese have no spaces.
type Search struct{ words []string }

// NewSearch splits what a person typed into words.
func NewSearch(query string) Search { return Search{strings.Fields(fold(clean(query)))} }

// Finds looks in a row's names, message, question and answer.
func (s Search) Finds(row *Row) bool {
	if len(s.words) == 0 {
		return true
	}
	folded := row.folded
	if folded == "" {
		folded = row.text()
	}
	for _, word := range s.words {
		if !strings.Contains(folded, word) {
			return false
		}
	}
	return true
}

// Find reads a namespace's tasks once, and returns the rows that a search finds, in the order of Rows.
func (d *Desk) Find(ctx context.Context, namespace string, search Search) (rows []Row, err error) {
	_, err = d.eachTask(ctx, Selection{Namespace: namespace}, func(task *reins.AgentTask) {
		if row := rowOf(task); search.Finds(&row) {
			rows = append(rows, row)
		}
	})
	slices.SortFunc(rows, byUrgency)
	return rows, err
}

func searchable(task *reins.AgentTask) *Row {
	task.ManagedFields = nil
	delete(task.Annotations, corev1.LastAppliedConfigAnnotation)
	row := rowOf(task)
	row.folded, row.task = row.text(), task
	return &row
}

func (r *Row) text() string {
	return fold(strings.Join([]string{r.String(), r.Agent, r.Input, r.Answer, r.Message}, " "))
}

func fold(s string) string { return cases.Fold().String(norm.NFKC.String(s)) }
