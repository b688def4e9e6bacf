package desk

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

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
				x.rows[row.ObjectKey] = row
				if event.Type == watch.Deleted {
					delete(x.rows, row.ObjectKey)
				}
			}
		})
	}
}
