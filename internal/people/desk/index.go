package desk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
)

// Patience is how long a read may take before a person is told that the cluster is slow.
const Patience = 4 * time.Second

// Plain puts the end of a wait for the cluster in plain words.
func Plain(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("the cluster's API server did not answer in time")
	}
	return err
}

// Index keeps the tasks of a namespace up to date, so that reading and searching them costs the cluster nothing.
type Index struct {
	mutex  sync.Mutex
	rows   map[client.ObjectKey]*Row
	sorted []*Row
	// A watch on a server that hangs does not fail, so a probe has an error of its own.
	watchErr, probeErr error
	changed            chan struct{}
}

// Index lists the tasks of a namespace, or of all, then watches them until the context ends.
func (d *Desk) Index(ctx context.Context, namespace string) (*Index, error) {
	index := &Index{changed: make(chan struct{})}
	version, err := index.load(ctx, d, namespace)
	if err != nil {
		return nil, err
	}
	// A laptop sleeps and credentials are renewed, so no failure is final here.
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		var err error
		if version == "" {
			version, err = index.load(ctx, d, namespace)
		}
		if err == nil {
			version, err = index.watch(ctx, d, namespace, version)
		}
		index.change(func() { index.watchErr = err })
	}, time.Second)
	go wait.UntilWithContext(ctx, func(ctx context.Context) { index.probe(ctx, d) }, Patience/2)
	return index, nil
}

// Rows returns the rows, a channel that is closed when they change, and the reason why they may be out of date.
// Those that wait for a person come first, the longest wait at the top. The rest are newest first.
func (x *Index) Rows() ([]*Row, <-chan struct{}, error) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if x.sorted == nil {
		x.sorted = slices.SortedFunc(maps.Values(x.rows), func(a, b *Row) int {
			if a.Phase == reins.PhaseWaitingHuman && b.Phase == a.Phase && !a.Since.Equal(b.Since) {
				return a.Since.Compare(b.Since)
			}
			return byUrgency(*a, *b)
		})
	}
	return x.sorted, x.changed, cmp.Or(x.probeErr, x.watchErr)
}

// Task returns a task, which the caller must not change. It is nil if the Index lacks it, or may be out of date.
func (x *Index) Task(key client.ObjectKey) *reins.AgentTask {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if row := x.rows[key]; row != nil && x.probeErr == nil && x.watchErr == nil {
		return row.task
	}
	return nil
}

func (x *Index) change(apply func()) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	apply()
	close(x.changed)
	x.changed = make(chan struct{})
}

func (x *Index) probe(ctx context.Context, d *Desk) {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	_, err := d.Identity(ctx)
	x.change(func() { x.probeErr = Plain(err) })
}

func (x *Index) load(ctx context.Context, d *Desk, namespace string) (version string, err error) {
	rows := map[client.ObjectKey]*Row{}
	version, err = d.eachTask(ctx, Selection{Namespace: namespace}, func(task *reins.AgentTask) {
		rows[client.ObjectKeyFromObject(task)] = searchable(task)
	})
	if err == nil {
		x.change(func() { x.rows, x.sorted = rows, nil })
	}
	return version, err
}

// watch returns the version to go on from, which is empty if the tasks must be listed again.
func (x *Index) watch(ctx context.Context, d *Desk, namespace, version string) (string, error) {
	events, err := d.Watch(ctx, &reins.AgentTaskList{}, &client.ListOptions{Namespace: namespace, Raw: &metav1.ListOptions{ResourceVersion: version}})
	if err != nil {
		return "", fmt.Errorf("watching tasks: %w", err)
	}
	defer events.Stop()
	x.change(func() { x.watchErr = nil })
	for event := range events.ResultChan() {
		task, ok := event.Object.(*reins.AgentTask)
		if !ok {
			return "", nil
		}
		row := searchable(task)
		version = task.ResourceVersion
		x.change(func() {
			x.rows[row.ObjectKey], x.sorted = row, nil
			if event.Type == watch.Deleted {
				delete(x.rows, row.ObjectKey)
			}
		})
	}
	return version, nil
}
