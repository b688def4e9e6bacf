package controller

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/secret"
)

// taskState is what is remembered of a task between reconciles. All of it can be lost.
type taskState struct {
	uid types.UID
	// latest is the newest copy that was written or read live, which the cache may not have yet.
	latest *reins.AgentTask
	// stale is true when the stored task may be newer than any copy at hand.
	stale bool
	// refusal is why the API server has refused each write since refusedSince.
	refusal      error
	refusedSince time.Time
	// session is read once, since no other task of it runs meanwhile.
	session *reins.Session
	calls   map[int32]*modelCall
	// vouched holds the guard's word on each Approval that has no verdict yet.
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

// load returns the newest known copy of a task, which must not be changed.
func (r *taskReconciler) load(ctx context.Context, key client.ObjectKey) (*reins.AgentTask, *taskState, error) {
	known, _ := r.states.Load(key)
	state, _ := known.(*taskState)
	task, reader := &reins.AgentTask{}, client.Reader(r.client)
	if state != nil && state.stale {
		reader = r.live
	}
	if err := reader.Get(ctx, key, task, client.UnsafeDisableDeepCopy); err != nil {
		return nil, nil, err
	}
	if state != nil && state.latest != nil {
		if order, err := resourceversion.CompareResourceVersion(state.latest.ResourceVersion, task.ResourceVersion); err == nil && order > 0 && !state.stale {
			task = state.latest
		}
	}
	if state == nil || state.uid != task.UID {
		r.forget(key)
		state = &taskState{uid: task.UID, calls: map[int32]*modelCall{}, vouched: map[types.UID]string{}}
		r.states.Store(key, state)
	}
	state.latest, state.stale = task, false
	return task, state, nil
}

// forget stops all that is being done for a task.
func (r *taskReconciler) forget(key client.ObjectKey) {
	known, _ := r.states.LoadAndDelete(key)
	if state, ok := known.(*taskState); ok {
		r.makeCalls(state, &reins.AgentTask{}, nil, nil)
		r.sandbox.Follow(r.background, key, &reins.AgentTaskStatus{}, nil)
	}
}

// gathered is the engine's input, with what it takes to act on the output.
type gathered struct {
	engine.Input
	agent      *reins.Agent
	sessionUID types.UID
	// endpoints holds the models whose Secrets the engine asked about.
	endpoints map[*reins.Model]model.Endpoint
	// err is set if the engine asked something that could not be answered.
	err error
}

func (r *taskReconciler) gather(ctx context.Context, task *reins.AgentTask, state *taskState) (*gathered, error) {
	key, now := client.ObjectKeyFromObject(task), time.Now()
	in := &gathered{endpoints: map[*reins.Model]model.Endpoint{}, Input: engine.Input{
		Task: task, Now: now, Read: r.artifacts.Reader(ctx, task.Namespace),
		LockHolder: func(lock string) string { return r.ledger.Holder(task, lock) },
		Capacity:   r.ledger.Capacity(task, now), Outcomes: r.sandbox.Outcomes(key), Exchanges: state.exchanges(),
	}}
	if state.refusal != nil && now.Sub(state.refusedSince) > refusalPatience {
		in.Unrecordable = "the task's record cannot be stored: " + state.refusal.Error()
	}
	in.MissingSecret = func(wanted *reins.Model) string {
		endpoint, err := secret.Endpoint(ctx, r.live, task.Namespace, wanted)
		if _, missing := errors.AsType[secret.MissingError](err); err != nil {
			if !missing {
				in.err = err
			}
			return err.Error()
		}
		in.endpoints[wanted] = endpoint
		return ""
	}
	var podsErr, approvalsErr error
	in.Pods, podsErr = r.sandbox.Pods(r.background, key, task.UID)
	in.Approvals, approvalsErr = r.vouchedApprovals(ctx, key, state)
	return in, errors.Join(podsErr, approvalsErr, r.gatherAgent(ctx, in, state))
}

func (r *taskReconciler) gatherAgent(ctx context.Context, in *gathered, state *taskState) error {
	task, agent := in.Task, &reins.Agent{}
	err := r.client.Get(ctx, client.ObjectKey{Namespace: task.Namespace, Name: task.Spec.Agent}, agent, client.UnsafeDisableDeepCopy)
	if err != nil {
		return client.IgnoreNotFound(err)
	}
	in.agent, in.Agent, in.SpentToday = agent, &agent.Spec, r.ledger.Spent(agent, in.Now).Tokens
	if in.Tools, err = resolveTools(ctx, r.client, r.tools, agent); err != nil {
		return err
	}
	if task.Status.StartTime == nil {
		in.Queued = r.ledger.Queued(task, in.Agent)
	}
	if task.Spec.Session != "" && in.Queued == "" && state.session == nil {
		state.session, err = r.readSession(ctx, agent, task.Spec.Session)
	}
	if state.session != nil {
		in.Session, in.sessionUID = &state.session.Spec, state.session.UID
	}
	return err
}
