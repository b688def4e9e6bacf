package trigger

import (
	"context"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/types"
)

// turns lets one request at a time write each Trigger's tasks, so that a replica does not race itself.
type turns struct{ taken sync.Map }

func (t *turns) wait(ctx context.Context, trigger types.UID) (release func(), err error) {
	mine := make(chan struct{})
	for {
		other, busy := t.taken.LoadOrStore(trigger, mine)
		if !busy {
			return func() {
				t.taken.Delete(trigger)
				close(mine)
			}, nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, fmt.Errorf("waiting for this Trigger's other alerts: %w", ctx.Err())
		}
	}
}
