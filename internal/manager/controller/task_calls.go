package controller

import (
	"context"
	"sync/atomic"

	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/calls"
	"reins.dev/reins/internal/model"
)

// modelCall runs outside the reconcile workers, and wakes its task when it ends.
type modelCall struct {
	stop     context.CancelFunc
	exchange atomic.Pointer[model.Exchange]
}

func (s *taskState) exchanges() map[int32]*model.Exchange {
	exchanges := make(map[int32]*model.Exchange, len(s.calls))
	for number, call := range s.calls {
		exchanges[number] = call.exchange.Load()
	}
	return exchanges
}

// makeCalls starts the given calls, and drops those that the stored task no longer waits for.
func (r *taskReconciler) makeCalls(state *taskState, stored *reins.AgentTask, requests []calls.Request, endpoints map[*reins.Model]model.Endpoint) {
	for number, call := range state.calls {
		if !calls.IsInFlight(&stored.Status, number) {
			call.stop()
			delete(state.calls, number)
		}
	}
	key := client.ObjectKeyFromObject(stored)
	for _, call := range requests {
		ctx, stop := context.WithCancel(r.background)
		running, endpoint := &modelCall{stop: stop}, endpoints[call.Model]
		state.calls[call.Number] = running
		go func() {
			defer stop()
			if exchange := model.Converse(ctx, r.models, endpoint, call.Request); ctx.Err() == nil {
				running.exchange.Store(exchange)
				r.ledger.Wake(key)
			}
		}()
	}
}
