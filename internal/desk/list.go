package desk

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
)

// Row is a task in a list.
type Row struct {
	client.ObjectKey
	Created  time.Time
	Phase    reins.Phase
	Progress string
	Agent    string
	Message  string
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

func (d *Desk) tableRequest(selection Selection, options metav1.ListOptions) *rest.Request {
	options.LabelSelector, options.FieldSelector = selection.Labels, selection.Fields
	return d.tables.Get().NamespaceIfScoped(selection.Namespace, selection.Namespace != "").Resource("agenttasks").
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion).
		SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io")
}

func (d *Desk) table(ctx context.Context, selection Selection) (*table, error) {
	const pageSize = 2500
	whole := &table{}
	for {
		result := d.tableRequest(selection, metav1.ListOptions{Limit: pageSize, Continue: whole.Metadata.Continue}).Do(ctx)
		if err := result.Error(); err != nil {
			return nil, err
		}
		body, _ := result.Raw()
		var page table
		if err := json.Unmarshal(body, &page); err != nil {
			return nil, err
		}
		page.Rows = append(whole.Rows, page.Rows...)
		if whole = &page; page.Metadata.Continue == "" {
			return whole, nil
		}
	}
}

// Rows lists tasks: those that wait for a person, then the rest, newest first.
func (d *Desk) Rows(ctx context.Context, selection Selection) ([]Row, error) {
	table, err := d.table(ctx, selection)
	if err != nil {
		return nil, err
	}
	return slices.SortedFunc(slices.Values(table.rows()), byUrgency), nil
}

// Sort puts whole tasks in the order of their rows.
func Sort(tasks []reins.AgentTask) {
	row := func(task *reins.AgentTask) Row {
		return Row{ObjectKey: client.ObjectKeyFromObject(task), Created: task.CreationTimestamp.Time, Phase: task.Status.Phase}
	}
	slices.SortFunc(tasks, func(a, b reins.AgentTask) int { return byUrgency(row(&a), row(&b)) })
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

// Index keeps the rows of a selection up to date, so that reading them costs the cluster nothing.
type Index struct {
	mutex   sync.Mutex
	rows    map[client.ObjectKey]Row
	sorted  []Row
	err     error
	changed chan struct{}
}

// Index lists the selection, then watches it until the context ends.
func (d *Desk) Index(ctx context.Context, selection Selection) (*Index, error) {
	index := &Index{changed: make(chan struct{})}
	listed, err := index.load(ctx, d, selection)
	if err != nil {
		return nil, err
	}
	go func() {
		// A laptop sleeps and credentials are renewed, so no failure is final here.
		for ctx.Err() == nil {
			err = nil
			if listed == nil {
				listed, err = index.load(ctx, d, selection)
			}
			if err == nil {
				err = index.watch(ctx, d, selection, listed)
			}
			listed = nil
			index.change(func() { index.err = err })
			select {
			case <-ctx.Done():
			case <-time.After(2 * time.Second):
			}
		}
	}()
	return index, nil
}

// Rows returns the rows as Desk.Rows orders them, a channel that is closed when they change,
// and the reason why they may be out of date.
func (x *Index) Rows() ([]Row, <-chan struct{}, error) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if x.sorted == nil {
		x.sorted = slices.SortedFunc(maps.Values(x.rows), byUrgency)
	}
	return x.sorted, x.changed, x.err
}

func (x *Index) change(apply func()) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	apply()
	close(x.changed)
	x.sorted, x.changed = nil, make(chan struct{})
}

func (x *Index) load(ctx context.Context, d *Desk, selection Selection) (*table, error) {
	listed, err := d.table(ctx, selection)
	if err != nil {
		return nil, err
	}
	rows := map[client.ObjectKey]Row{}
	for _, row := range listed.rows() {
		rows[row.ObjectKey] = row
	}
	x.change(func() { x.rows, x.err = rows, nil })
	return &table{Metadata: listed.Metadata, Columns: listed.Columns}, nil
}

func (x *Index) watch(ctx context.Context, d *Desk, selection Selection, listed *table) error {
	stream, err := d.tableRequest(selection, metav1.ListOptions{Watch: true, ResourceVersion: listed.Metadata.ResourceVersion}).Stream(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	for decoder := json.NewDecoder(stream); ; {
		var event struct {
			Type   watch.EventType
			Object table
		}
		if err := decoder.Decode(&event); err == io.EOF || event.Type == watch.Error {
			return nil
		} else if err != nil {
			return err
		}
		// Only a watch's first table names its columns.
		event.Object.Columns = listed.Columns
		x.change(func() {
			for _, row := range event.Object.rows() {
				if x.rows[row.ObjectKey] = row; event.Type == watch.Deleted {
					delete(x.rows, row.ObjectKey)
				}
			}
		})
	}
}
