package controller

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/engine/calls"
	"reins.dev/reins/internal/engine/draft"
	"reins.dev/reins/internal/engine/steps"
	"reins.dev/reins/internal/manager/secret"
	"reins.dev/reins/internal/model"
)

// taskState is what is remembered of a task between reconciles. All of it can be lost.
type taskState struct {
	uid types.UID
	// known is the newest copy that was written or read live. It is nil when the stored task may be newer.
	known *reins.AgentTask
	// refusal is why the API server has refused each write since refusedSince.
	refusal      error
	refusedSince time.Time
	// session is read once, since no other task of it runs meanwhile.
	session *reins.Session
	// past is read once too, so that the prompt stays the same.
	past  *draft.Past
	calls map[int32]*modelCall
	// childFaults says, by step, why a child could not be created.
	childFaults map[string]string
	// vouched holds the guard's word on each Approval that has no receipt yet.
	vouched map[types.UID]string
}

// refusalPatience outlasts the moments after an API server starts, in which it refuses everything.
const refusalPatience = 10 * time.Second

func (s *taskState) noteRefusal(err error) {
	if !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err) && !apierrors.IsRequestEntityTooLargeError(err) {
		s.refusal = nil
		return
	}
	if s.refusal == nil {
		s.refusedSince = time.Now()
	}
	s.refusal = err
}

// forget stops all that is being done for a task.
func (r *taskReconciler) forget(key client.ObjectKey) {
	known, _ := r.states.LoadAndDelete(key)
	if state, ok := known.(*taskState); ok {
		r.makeCalls(state, &reins.AgentTask{}, nil, nil)
		r.sandbox.Follow(&reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}, nil)
	}
}

// gathered is the engine's input, with what it takes to act on the output.
type gathered struct {
	engine.Input
	agent      *reins.Agent
	sessionUID types.UID
	// endpoints holds the models that are to be called, with their Secrets read.
	endpoints map[*reins.Model]model.Endpoint
}

func (r *taskReconciler) gather(ctx context.Context, task *reins.AgentTask, state *taskState) (*gathered, error) {
	key, now := client.ObjectKeyFromObject(task), time.Now()
	in := &gathered{endpoints: map[*reins.Model]model.Endpoint{}, Input: engine.Input{
		Facts:     draft.Facts{Task: task, Now: now, Past: state.past, Read: r.artifacts.Reader(ctx, task.Namespace)},
		Steps:     steps.Facts{LastRelease: r.load.LastRelease(key), Outcomes: r.sandbox.Outcomes(key), Locks: r.ledger.Locks(task), Seed: rand.Text()},
		KeepSetup: r.keepSetups,
		Models:    calls.Facts{Exchanges: state.exchanges(), MissingSecrets: map[*reins.Model]string{}},
	}}
	if state.refusal != nil && now.Sub(state.refusedSince) > refusalPatience {
		in.Unrecordable = "the task's record cannot be stored: " + state.refusal.Error()
	}
	setupErr := errors.Join(r.gatherFamily(ctx, in, state), r.gatherAgent(ctx, in, state))
	pods, strays, podsErr := r.sandbox.Pods(ctx, key, task.UID, ptr.Deref(in.AgentRef, task.AgentRef()).Namespace)
	_, straysErr := r.deleteStrays(ctx, key, strays)
	approvals, approvalsErr := r.vouchedApprovals(ctx, key, state)
	in.Steps.Pods, in.Steps.Approvals = pods, approvals
	return in, errors.Join(setupErr, podsErr, straysErr, approvalsErr)
}

// decide asks the engine, and reads the Secrets of the models that it would call. If one is missing, or if the
// engine asks for the Past, it decides again with that fact.
func (r *taskReconciler) decide(ctx context.Context, in *gathered, state *taskState) (engine.Decision, error) {
	decision, err := engine.Next(in.Input)
	if err != nil {
		return decision, err
	}
	if decision.NeedsPast {
		if state.past, err = r.readPast(ctx, in.Task); err != nil {
			return decision, err
		}
		in.Past = state.past
		return r.decide(ctx, in, state)
	}
	for _, call := range decision.Calls {
		if _, read := in.endpoints[call.Model]; read {
			continue
		}
		in.endpoints[call.Model], err = secret.Endpoint(ctx, r.live, in.agent.Namespace, call.Model)
		if _, missing := errors.AsType[secret.MissingError](err); missing {
			in.Models.MissingSecrets[call.Model] = err.Error()
			return r.decide(ctx, in, state)
		}
		if err != nil {
			return decision, err
		}
	}
	return decision, nil
}

func (r *taskReconciler) gatherAgent(ctx context.Context, in *gathered, state *taskState) error {
	task := in.Task
	assigned, err := r.directory.Assign(ctx, task)
	in.Void, in.NoAgent = cmp.Or(in.Void, assigned.Void), assigned.Missing
	agent := assigned.Agent
	if err != nil || agent == nil {
		return err
	}
	in.agent, in.Agent, in.AgentRef = agent, assigned.Spec(), &assigned.Ref
	in.Models.SpentToday, in.Models.SpentByTeam = r.ledger.Spent(agent, task.Team(), in.Now)
	if task.Spec.Probe && agent.Namespace == task.Namespace {
		in.Tools, err = allTools(ctx, r.client, r.tools, task.Namespace)
	} else {
		in.Tools, err = resolveTools(ctx, r.client, r.tools, agent)
	}
	if err != nil {
		return err
	}
	if task.Status.StartTime == nil && in.Queued == "" {
		in.Queued = r.ledger.Queued(task, assigned.Ref, in.Agent)
	}
	in.Models.Outages = r.ledger.Outages(task, in.Agent, in.Now)
	if task.Spec.Session != "" && in.Queued == "" && state.session == nil {
		state.session, err = r.readSession(ctx, agent, task)
	}
	if state.session != nil {
		in.Session, in.sessionUID = &state.session.Spec, state.session.UID
	}
	return err
}
