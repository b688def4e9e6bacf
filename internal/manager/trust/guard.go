// Package trust finds out whether the admission policies in config/policy stand behind an Approval.
package trust

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

// ErrNotInForce marks a policy that is missing, or that lets through what it should refuse.
var ErrNotInForce = errors.New("not in force")

// reloadTime is how long after a change of policy an Approval may still have gone unchecked: the API server
// reloads its policies once a second, and timestamps are in whole seconds.
const reloadTime = 2 * time.Second

// policies are the names of the policies, and of their bindings.
var policies = []string{"reins-approvals", "reins-authors", "reins-manager", "reins-records"}

// Guard asks the API server about the policies. It remembers nothing.
type Guard struct {
	writer client.Client
	live   client.Reader
}

// NewGuard returns a Guard that probes with c, and reads the policies with live, which must not be a cache.
func NewGuard(c client.Client, live client.Reader) *Guard { return &Guard{writer: c, live: live} }

// +kubebuilder:rbac:groups=reins.dev,resources=agenttasks,verbs=create

// Check returns nil if every policy is in force in the namespace, and ErrNotInForce if one is not. Any other error
// means that it could not tell. It stores nothing, but the caller needs the right to create tasks there.
func (g *Guard) Check(ctx context.Context, namespace string) error {
	for _, policy := range policies {
		err := g.writer.Create(ctx, &reins.AgentTask{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "probe." + policy},
			Spec:       reins.AgentTaskSpec{Input: "probe"},
		}, client.DryRunAll)
		switch {
		case err == nil, apierrors.IsAlreadyExists(err):
			return notInForce(policy)
		case !strings.Contains(err.Error(), "ValidatingAdmissionPolicy '"+policy+"'"):
			return fmt.Errorf("probing the admission policy %s: %w", policy, err)
		}
	}
	return nil
}

// Vouch returns why the Approval must not be honoured, or "" if the policies checked it and are still in force.
func (g *Guard) Vouch(ctx context.Context, approval *reins.Approval) (refusal string, err error) {
	// The policies are probed before their times are read, so one that is restored in between is seen as changed.
	var changed time.Time
	if err = g.Check(ctx, approval.Namespace); err == nil {
		changed, err = g.lastChange(ctx)
	}
	switch {
	case errors.Is(err, ErrNotInForce):
		return err.Error(), nil
	case apierrors.IsForbidden(err), apierrors.IsInvalid(err), apierrors.IsBadRequest(err):
		// Something other than our policies refuses the probe. Asking again would hold the task up for ever.
		return "nothing shows that the admission policies are in force: " + text.Line(err.Error(), 500), nil
	case err != nil:
		return "", err
	case approval.CreationTimestamp.Time.Before(changed.Add(reloadTime)):
		return "it was created before the admission policies last took effect, so nothing shows who made it: decide again", nil
	}
	return "", nil
}

func (g *Guard) lastChange(ctx context.Context) (time.Time, error) {
	var latest time.Time
	for _, policy := range policies {
		for _, object := range []client.Object{&admissionv1.ValidatingAdmissionPolicy{}, &admissionv1.ValidatingAdmissionPolicyBinding{}} {
			err := g.live.Get(ctx, client.ObjectKey{Name: policy}, object)
			if apierrors.IsNotFound(err) {
				return time.Time{}, notInForce(policy)
			} else if err != nil {
				return time.Time{}, fmt.Errorf("reading the admission policy %s: %w", policy, err)
			}
			if written := lastWrite(object); written.After(latest) {
				latest = written
			}
		}
	}
	return latest, nil
}

// lastWrite leaves out writes to status, where Kubernetes reports on a policy's types.
func lastWrite(object metav1.Object) time.Time {
	latest := object.GetCreationTimestamp().Time
	for _, write := range object.GetManagedFields() {
		if write.Subresource == "" && write.Time != nil && write.Time.After(latest) {
			latest = write.Time.Time
		}
	}
	return latest
}

func notInForce(policy string) error {
	return fmt.Errorf("the admission policy %s is %w, so no Approval is honoured: install Reins again to restore it", policy, ErrNotInForce)
}
