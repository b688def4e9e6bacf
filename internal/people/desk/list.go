package desk

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/view"
)

// Row is a task in a list.
type Row struct {
	client.ObjectKey
	Created  time.Time
	Phase    reins.Phase
	Progress string
	Agent    string
	Message  string

	// The rest is not in the server's table, so Rows leaves it empty.
	Input, Answer, Session string
	// Since is when the oldest open request was made.
	Since time.Time
	// folded is all of the row's text, as a search compares it.
	folded string
	// task is the whole task, which only an Index keeps.
	task *reins.AgentTask
}

// Selection chooses tasks. Its zero value chooses those of every namespace.
type Selection struct {
	Namespace, Labels, Fields string
}

// table is the server's table of tasks. It is a small part of their size, since it has no steps.
type table struct {
	Metadata metav1.ListMeta
	Columns  []struct{ Name string } `json:"columnDefinitions"`
	Rows     []struct {
		Cells  []any
		Object struct {
			Metadata struct {
				Name, Namespace   string
				CreationTimestamp time.Time
			}
		}
	}
}

func (t *table) rows() []Row {
	columns := map[string]int{}
	for i, column := range t.Columns {
		columns[column.Name] = i
	}
	rows := make([]Row, len(t.Rows))
	for i, row := range t.Rows {
		cell := func(name string) (s string) {
			if at, ok := columns[name]; ok && at < len(row.Cells) {
				s, _ = row.Cells[at].(string)
			}
			return s
		}
		meta := row.Object.Metadata
		rows[i] = Row{
			ObjectKey: client.ObjectKey{Namespace: meta.Namespace, Name: meta.Name}, Created: meta.CreationTimestamp,
			Phase: cmp.Or(reins.Phase(cell("Phase")), reins.PhasePending), Progress: cell("Steps"), Agent: cell("Agent"), Message: cell("Message"),
		}
	}
	return rows
}

func (d *Desk) table(ctx context.Context, selection Selection) (*table, error) {
	const pageSize = 2500
	whole := &table{}
	for {
		options := metav1.ListOptions{LabelSelector: selection.Labels, FieldSelector: selection.Fields, Limit: pageSize, Continue: whole.Metadata.Continue}
		result := d.tables.Get().NamespaceIfScoped(selection.Namespace, selection.Namespace != "").Resource("agenttasks").
			SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion).
			SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io").Do(ctx)
		if err := result.Error(); err != nil {
			return nil, err
		}
		body, _ := result.Raw()
		var page table
		if err := json.Unmarshal(body, &page); err != nil {
			return nil, err
		}
		page.Rows = append(whole.Rows, page.Rows...)
		whole = &page
		if page.Metadata.Continue == "" {
			return whole, nil
		}
	}
}

// Rows lists tasks: those that wait for a person, then the rest, newest first.
func (d *Desk) Rows(ctx context.Context, selection Selection) ([]Row, error) {
	var rows []Row
	listed, err := d.table(ctx, selection)
	if err == nil {
		rows = listed.rows()
	} else if lacksSelectors(err) {
		var tasks []reins.AgentTask
		tasks, err = d.Tasks(ctx, selection)
		for i := range tasks {
			rows = append(rows, rowOf(&tasks[i]))
		}
	}
	slices.SortFunc(rows, byUrgency)
	return rows, err
}

// Tasks lists whole tasks, in the order of their rows.
func (d *Desk) Tasks(ctx context.Context, selection Selection) (tasks []reins.AgentTask, err error) {
	_, err = d.eachTask(ctx, selection, func(task *reins.AgentTask) { tasks = append(tasks, *task) })
	slices.SortFunc(tasks, func(a, b reins.AgentTask) int { return byUrgency(rowOf(&a), rowOf(&b)) })
	return tasks, err
}

// eachTask reads whole tasks a page at a time, and returns the resource version of the list.
func (d *Desk) eachTask(ctx context.Context, selection Selection, take func(*reins.AgentTask)) (string, error) {
	selector, err := fields.ParseSelector(selection.Fields)
	if err != nil {
		return "", err
	}
	for next := ""; ; {
		var page reins.AgentTaskList
		if err := d.List(ctx, &page, &client.ListOptions{
			Namespace: selection.Namespace, FieldSelector: selector, Limit: 500, Continue: next, Raw: &metav1.ListOptions{LabelSelector: selection.Labels},
		}); err != nil {
			return "", err
		}
		for i := range page.Items {
			take(&page.Items[i])
		}
		if next = page.Continue; next == "" {
			return page.ResourceVersion, nil
		}
	}
}

func rowOf(task *reins.AgentTask) Row {
	row := Row{
		ObjectKey: client.ObjectKeyFromObject(task), Created: task.CreationTimestamp.Time,
		Phase: cmp.Or(task.Status.Phase, reins.PhasePending), Progress: task.Status.Progress, Agent: task.Spec.Agent, Message: task.Status.Message,
		Input: task.Spec.Input, Answer: task.Status.Result, Session: task.Spec.Session,
	}
	for _, step := range view.Waiting(task) {
		if asked := step.Request.Time.Time; row.Since.IsZero() || asked.Before(row.Since) {
			row.Since = asked
		}
	}
	return row
}

func byUrgency(a, b Row) int {
	if waits := a.Phase == reins.PhaseWaitingHuman; waits != (b.Phase == reins.PhaseWaitingHuman) {
		if waits {
			return -1
		}
		return 1
	}
	return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
}
