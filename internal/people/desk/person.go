package desk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"

	reins "reins.dev/reins/api/v1alpha1"
)

// ErrNotAllowed means that an access review found the person to lack a right.
var ErrNotAllowed = errors.New("not allowed")

// person is whom a Desk acts for.
type person struct {
	mutex sync.Mutex
	user  authenticationv1.UserInfo
	// via is the owner of the Desk's credentials, when that is a bridge and not the person.
	via string
}

// User is the name by which the cluster knows the person. Only the first call that succeeds asks the cluster.
func (d *Desk) User(ctx context.Context) (string, error) {
	d.person.mutex.Lock()
	defer d.person.mutex.Unlock()
	if d.person.user.Username == "" {
		user, err := d.Identity(ctx)
		if err != nil {
			return "", err
		}
		d.person.user = user
	}
	return d.person.user.Username, nil
}

// Identity asks the cluster whose the Desk's credentials are.
func (d *Desk) Identity(ctx context.Context) (authenticationv1.UserInfo, error) {
	review := &authenticationv1.SelfSubjectReview{}
	if err := d.Create(ctx, review); err != nil {
		return review.Status.UserInfo, fmt.Errorf("asking the cluster who you are: %w", err)
	}
	return review.Status.UserInfo, nil
}

// For returns a Desk that acts in another user's name, with a bridge's credentials. The API server checks only the
// bridge's rights, so each of that Desk's actions first has the user's reviewed.
func (d *Desk) For(ctx context.Context, user authenticationv1.UserInfo) (*Desk, error) {
	if user.Username == "" {
		return nil, errors.New("a bridge must name the user whom it acts for")
	}
	via, err := d.User(ctx)
	return &Desk{WithWatch: d.WithWatch, tables: d.tables, artifacts: d.artifacts, person: person{user: user, via: via}}, err
}

// Right is a verb on objects of Reins. An empty name or namespace means all of them.
type Right struct{ Verb, Resource, Namespace, Name string }

func (r Right) String() string {
	words := "the verb " + r.Verb + " on " + r.Resource
	if r.Name != "" {
		words += "/" + r.Name
	}
	if r.Namespace == "" {
		return words + " in every namespace"
	}
	return words + " in namespace " + r.Namespace
}

// RightsToStart are those that a new task needs.
func RightsToStart(namespace, agent string) []Right {
	return []Right{{"create", "agenttasks", namespace, ""}, {"use", "agents", namespace, agent}}
}

// RightsToMark are those that it takes to cancel a task, or to give a verdict on it.
func RightsToMark(task *reins.AgentTask) []Right {
	return []Right{{"patch", "agenttasks", task.Namespace, task.Name}, {"use", "agents", task.Namespace, task.Spec.Agent}}
}

// RightsToDecide are those that the admission policy asks of an Approval.
func RightsToDecide(task *reins.AgentTask, step *reins.StepStatus, decision reins.Decision) []Right {
	rights := []Right{{"create", "approvals", task.Namespace, ""}}
	if step.Tool == "" {
		return append(rights, Right{"answer", "agents", task.Namespace, task.Spec.Agent})
	}
	rights = append(rights, Right{"approve", "tools", task.Namespace, step.Tool})
	switch target := targetOf(step, decision); target {
	case "":
		return rights
	case "*":
		return append(rights, Right{"approve", "tools", "", step.Tool})
	default:
		return append(rights, Right{"approve", "tools", target, step.Tool})
	}
}

// May asks the cluster whether the person has all of the rights now. A right that they lack gives ErrNotAllowed.
func (d *Desk) May(ctx context.Context, rights ...Right) error {
	var reviews errgroup.Group
	refusals := make([]error, len(rights))
	for i, right := range rights {
		reviews.Go(func() error {
			allowed, err := d.review(ctx, right)
			if !allowed {
				refusals[i] = fmt.Errorf("%w: you need %s", ErrNotAllowed, right)
			}
			return err
		})
	}
	if err := reviews.Wait(); err != nil {
		return fmt.Errorf("asking the cluster what you may do: %w", err)
	}
	return cmp.Or(refusals...)
}

func (d *Desk) review(ctx context.Context, right Right) (bool, error) {
	attributes := &authorizationv1.ResourceAttributes{
		Group: reins.GroupVersion.Group, Verb: right.Verb, Resource: right.Resource, Namespace: right.Namespace, Name: right.Name,
	}
	if d.person.via == "" {
		review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: attributes}}
		err := d.Create(ctx, review)
		return review.Status.Allowed, err
	}
	user := d.person.user
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		ResourceAttributes: attributes, User: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
	}}
	for key, values := range user.Extra {
		review.Spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	err := d.Create(ctx, review)
	return review.Status.Allowed, err
}

// signature is the name to put on an action. With a person's own credentials, the API server checks the rights itself.
func (d *Desk) signature(ctx context.Context, rights ...Right) (string, error) {
	if d.person.via != "" {
		if err := d.May(ctx, rights...); err != nil {
			return "", err
		}
	}
	return d.User(ctx)
}
