package controller

import (
	"context"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

// +kubebuilder:rbac:groups=reins.dev,resources=sessions,verbs=get;create;update

// sessionOf names a Session after its Agent's UID, so that not even a new Agent of the same name inherits it.
// It is in the task's namespace, so the teams of a shared Agent each have their own.
func sessionOf(agent *reins.Agent, task *reins.AgentTask) *reins.Session {
	name := task.Spec.Session
	return &reins.Session{ObjectMeta: metav1.ObjectMeta{
		Namespace: task.Namespace, Name: strings.TrimPrefix(text.Slug(name, 40)+"-"+text.Hash(agent.UID, name)[:20], "-"),
	}}
}

func (r *taskReconciler) readSession(ctx context.Context, agent *reins.Agent, task *reins.AgentTask) (*reins.Session, error) {
	session := sessionOf(agent, task)
	if err := r.live.Get(ctx, client.ObjectKeyFromObject(session), session); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	session.Spec.Agent, session.Spec.Session = agent.Name, task.Spec.Session
	return session, nil
}

func (r *taskReconciler) storeSession(ctx context.Context, in *gathered, memory *reins.SessionSpec) error {
	session := sessionOf(in.agent, in.Task)
	_, err := controllerutil.CreateOrUpdate(ctx, r.client, session, func() error {
		// A Session that was deleted while the task ran stays forgotten.
		session.Spec = *memory
		if in.sessionUID != "" && session.UID != in.sessionUID {
			session.Spec.Summary, session.Spec.Turns = "", memory.Turns[len(memory.Turns)-1:]
		}
		switch {
		// A conversation about a task goes when that task does.
		case in.Past != nil && in.Past.About != nil:
			session.OwnerReferences = in.Past.About.ChildMeta("").OwnerReferences
		case in.agent.Namespace == session.Namespace && len(session.OwnerReferences) == 0:
			return controllerutil.SetOwnerReference(in.agent, session, r.client.Scheme())
		}
		return nil
	})
	return err
}
