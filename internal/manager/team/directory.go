// Package team serves many namespaces from the Agents in reins-shared: which Agent a task has, and which identities a
// team needs.
package team

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
)

// Directory looks up Agents and enrolments in a cache. What it returns must not be changed.
type Directory struct {
	client.Reader
	// Sharing is false for a manager of chosen namespaces, which can see neither Namespaces nor reins-shared.
	Sharing bool
}

// Assignment is the Agent that a task runs under.
type Assignment struct {
	Ref reins.AgentRef
	// Agent is nil if there is none, and Missing may then say more. Extension is the team's addition to a shared Agent.
	Agent, Extension *reins.Agent
	Missing          string
	// Void says why a task that has had a shared Agent may not go on.
	Void *reins.Cause
}

func (d Directory) agent(ctx context.Context, namespace, name string) (*reins.Agent, error) {
	agent := &reins.Agent{}
	if err := d.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, agent, client.UnsafeDisableDeepCopy); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return agent, nil
}

// Enrolment returns the name of a namespace's shared Agent, or nothing.
func (d Directory) Enrolment(ctx context.Context, name string) (string, error) {
	if !d.Sharing || name == reins.SharedNamespace {
		return "", nil
	}
	var namespace corev1.Namespace
	if err := d.Get(ctx, client.ObjectKey{Name: name}, &namespace, client.UnsafeDisableDeepCopy); err != nil || namespace.DeletionTimestamp != nil {
		return "", client.IgnoreNotFound(err)
	}
	return namespace.Labels[reins.LabelAgent], nil
}

// Serves returns the name of a namespace's shared Agent if that exists, or nothing.
func (d Directory) Serves(ctx context.Context, namespace string) (string, error) {
	name, err := d.Enrolment(ctx, namespace)
	if name == "" {
		return "", err
	}
	if agent, err := d.agent(ctx, reins.SharedNamespace, name); agent == nil {
		return "", err
	}
	return name, nil
}

// Reach returns the shared Agents that may work in a namespace whose label names the given one: that, and those that
// it may ask in turn. One that does not exist is nil.
func (d Directory) Reach(ctx context.Context, label string) (map[string]*reins.Agent, error) {
	reach := map[string]*reins.Agent{}
	for queue := []string{label}; len(queue) > 0 && label != ""; queue = queue[1:] {
		if _, seen := reach[queue[0]]; seen {
			continue
		}
		agent, err := d.agent(ctx, reins.SharedNamespace, queue[0])
		if err != nil {
			return nil, err
		}
		reach[queue[0]] = agent
		for _, delegate := range cmp.Or(agent, &reins.Agent{}).Spec.Delegates {
			if cmp.Or(delegate.Namespace, reins.SharedNamespace) == reins.SharedNamespace {
				queue = append(queue, cmp.Or(delegate.Agent, delegate.Name))
			}
		}
	}
	return reach, nil
}

// Assign finds a task's Agent. A task keeps the one that it was first given.
func (d Directory) Assign(ctx context.Context, task *reins.AgentTask) (Assignment, error) {
	own, err := d.agent(ctx, task.Namespace, task.Spec.Agent)
	if err != nil {
		return Assignment{}, err
	}
	extends, asked := own != nil && own.Spec.ExtendsShared, task.Spec.Parent != nil && task.Spec.Parent.Shared
	mayShare := task.Status.Agent == nil && task.Status.StartTime == nil && (own == nil || extends || asked) && task.Namespace != reins.SharedNamespace
	if !mayShare && !task.UsesSharedAgent() {
		if extends {
			return Assignment{Ref: task.AgentRef(), Missing: fmt.Sprintf("Agent %q only extends a shared Agent, which this task cannot use", own.Name)}, nil
		}
		return Assignment{Ref: task.AgentRef(), Agent: own}, nil
	}

	label, err := d.Enrolment(ctx, task.Namespace)
	reach, reachErr := d.Reach(ctx, label)
	a := Assignment{Ref: reins.AgentRef{Namespace: reins.SharedNamespace, Name: label}}
	if task.Status.Agent != nil {
		a.Ref = *task.Status.Agent
	} else if asked {
		a.Ref.Name = task.Spec.Agent
	}
	agent, allowed := reach[a.Ref.Name]
	switch {
	case cmp.Or(err, reachErr) != nil:
		return a, cmp.Or(err, reachErr)
	case !allowed && task.Status.Agent != nil:
		a.Void = &reins.Cause{Reason: reins.ReasonNotEnrolled, Message: fmt.Sprintf("namespace %s is no longer enrolled with the shared Agent %q", task.Namespace, a.Ref.Name)}
	case label == "" && (extends || asked || task.Spec.Agent == reins.DefaultAgent) && d.Sharing:
		a.Missing = fmt.Sprintf("Agent %q does not exist here, and the namespace has no label %s that names a shared Agent", task.Spec.Agent, reins.LabelAgent)
	case !allowed && asked:
		a.Missing = fmt.Sprintf("the shared Agent %q does not serve namespace %s", a.Ref.Name, task.Namespace)
	// A misspelt or deleted Agent must not turn into one that may do more.
	case !allowed, task.Status.Agent == nil && !extends && !asked && task.Spec.Agent != reins.DefaultAgent && task.Spec.Agent != label:
	case agent == nil:
		a.Missing = fmt.Sprintf("the shared Agent %q, which this namespace is enrolled with, does not exist in %s", a.Ref.Name, reins.SharedNamespace)
	default:
		a.Agent = agent
		a.Extension, err = d.extension(ctx, task.Namespace, task.Spec.Agent, label, reins.DefaultAgent)
	}
	return a, err
}

func (d Directory) extension(ctx context.Context, namespace string, names ...string) (*reins.Agent, error) {
	for _, name := range names {
		if agent, err := d.agent(ctx, namespace, name); err != nil || agent != nil && agent.Spec.ExtendsShared {
			return agent, err
		}
	}
	return nil, nil
}

// Agents returns the Agent and its extension, of those that exist.
func (a Assignment) Agents() []*reins.Agent {
	return slices.DeleteFunc([]*reins.Agent{a.Agent, a.Extension}, func(agent *reins.Agent) bool { return agent == nil })
}

// Spec is the Agent with the team's additions, none of which can allow anything. It is nil if there is no Agent.
func (a Assignment) Spec() *reins.AgentSpec {
	if a.Agent == nil {
		return nil
	}
	if a.Extension == nil {
		return &a.Agent.Spec
	}
	spec, team := a.Agent.Spec, &a.Extension.Spec
	spec.Instructions = strings.TrimSpace(spec.Instructions + "\n\n" + team.Instructions)
	spec.Rules, spec.Suspend = slices.Concat(spec.Rules, team.Rules), spec.Suspend || team.Suspend
	return &spec
}
