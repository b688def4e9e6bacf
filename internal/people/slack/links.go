package slack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/link"
)

// linkPolicy keeps a person from linking an account to anyone but themselves.
const linkPolicy = "reins-links"

var errNotLinked = errors.New("your Slack account is not linked to a Kubernetes user, or its link has expired")

// links reads SlackLinks. It has no cache, so one that is deleted stops working at once.
type links struct {
	client client.Client
	key    link.Key
	life   time.Duration
}

func (l links) expires(stored *reins.SlackLink) time.Time {
	return stored.CreationTimestamp.Add(l.life)
}

func (l links) lapsed(stored *reins.SlackLink) bool {
	return !l.key.Signed(stored) || time.Now().After(l.expires(stored))
}

// find returns a member's newest link.
func (l links) find(ctx context.Context, member string) (*reins.SlackLink, error) {
	checkedSince, err := l.checkedSince(ctx)
	if err != nil {
		return nil, err
	}
	var all reins.SlackLinkList
	if err := l.client.List(ctx, &all); err != nil {
		return nil, err
	}
	own := slices.DeleteFunc(all.Items, func(stored reins.SlackLink) bool {
		return stored.Spec.Member != member || l.lapsed(&stored) || stored.CreationTimestamp.Time.Before(checkedSince)
	})
	if len(own) == 0 {
		return nil, errNotLinked
	}
	return new(slices.MaxFunc(own, func(a, b reins.SlackLink) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })), nil
}

// checkedSince proves that the policy refuses a forged link now, and says since when it has been installed.
func (l links) checkedSince(ctx context.Context) (since time.Time, err error) {
	err = l.client.Create(ctx, &reins.SlackLink{
		ObjectMeta: metav1.ObjectMeta{Name: "probe"}, Spec: reins.SlackLinkSpec{Member: "PROBE", User: reins.LinkedUser{Username: "probe"}},
	}, client.DryRunAll)
	if err == nil {
		return since, fmt.Errorf("the admission policy %s is not in force, so no link is trusted: install Reins again to restore it", linkPolicy)
	}
	if !strings.Contains(err.Error(), "ValidatingAdmissionPolicy '"+linkPolicy+"'") {
		return since, fmt.Errorf("probing the admission policy %s: %w", linkPolicy, err)
	}
	for _, object := range []client.Object{&admissionv1.ValidatingAdmissionPolicy{}, &admissionv1.ValidatingAdmissionPolicyBinding{}} {
		if err := l.client.Get(ctx, client.ObjectKey{Name: linkPolicy}, object); err != nil {
			return since, err
		}
		// The API server takes a second to load a policy, and timestamps are in whole seconds.
		if loaded := object.GetCreationTimestamp().Add(2 * time.Second); loaded.After(since) {
			since = loaded
		}
	}
	return since, nil
}

func (l links) deleteWhere(ctx context.Context, unwanted func(*reins.SlackLink) bool) error {
	var all reins.SlackLinkList
	err := l.client.List(ctx, &all)
	for i := range all.Items {
		if unwanted(&all.Items[i]) {
			err = errors.Join(err, client.IgnoreNotFound(l.client.Delete(ctx, &all.Items[i])))
		}
	}
	return err
}

// sweep deletes the links that have expired, and those that no code of this bot made.
func (l links) sweep(ctx context.Context) error {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := l.deleteWhere(ctx, l.lapsed); err != nil {
			log.FromContext(ctx).Error(err, "Could not delete expired links")
		}
	}, link.CodeLife)
	return nil
}
