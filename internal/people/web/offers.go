package web

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"reins.dev/reins/internal/people/desk"
)

// offerLife is how long the page goes by what it last learned of the person's rights. The API server has the last word.
const offerLife = 15 * time.Second

// offers knows which controls are of use to the person.
type offers struct {
	desk    *desk.Desk
	reviews *cache.Expiring
	askable atomic.Pointer[[]client.ObjectKey]
}

func newOffers(d *desk.Desk) *offers {
	o := &offers{desk: d, reviews: cache.NewExpiring()}
	o.askable.Store(new([]client.ObjectKey))
	return o
}

// refusal names the first of the rights that the person lacks. If the cluster will not say, they are offered the control.
func (o *offers) refusal(ctx context.Context, rights ...desk.Right) error {
	for _, right := range rights {
		// One answer for a whole cluster or namespace serves every task in it.
		everywhere, unnamed := desk.Right{Verb: right.Verb, Resource: right.Resource}, right
		unnamed.Name = ""
		if o.review(ctx, everywhere) != nil && o.review(ctx, unnamed) != nil {
			if err := o.review(ctx, right); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *offers) review(ctx context.Context, right desk.Right) error {
	known, found := o.reviews.Get(right)
	refusal, _ := known.(error)
	if !found {
		if err := o.desk.May(ctx, right); errors.Is(err, desk.ErrNotAllowed) {
			refusal = err
		}
		o.reviews.Set(right, refusal, offerLife)
	}
	return refusal
}

// agents are those that the person can put a question to.
func (o *offers) agents() []client.ObjectKey { return *o.askable.Load() }

// followAgents finds the agents now, and again from time to time until the context ends.
func (o *offers) followAgents(ctx context.Context, namespace string) {
	find := func(ctx context.Context) {
		if all, err := o.desk.Agents(ctx, namespace); err == nil {
			o.askable.Store(new(slices.DeleteFunc(all, func(agent client.ObjectKey) bool {
				return o.refusal(ctx, desk.RightsToStart(agent.Namespace, agent.Name)...) != nil
			})))
		}
	}
	find(ctx)
	go wait.UntilWithContext(ctx, find, offerLife)
}
