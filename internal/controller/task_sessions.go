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
func sessionOf(agent *reins.Agent, name string) *reins.Session {
	return &reins.Session{ObjectMeta: metav1.ObjectMeta{
		Namespace: agent.Namespace, Name: strings.TrimPrefix(text.Slug(name, 40)+"-"+text.Hash(agent.UID, name)[:20], "-"),
	}}
}

func (r *taskReconciler) readSession(ctx context.Context, agent *reins.Agent, name string) (*reins.Session, error) {
	session := sessionOf(agent, name)
	if err := r.live.Get(ctx, client.ObjectKeyFromObject(session), session); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	session.Spec.Agent, session.Spec.Session = agent.Name, name
	return session, nil
}

func (r *taskReconciler) storeSession(ctx context.Context, in *gathered, memory *reins.SessionSpec) error {
	session := sessionOf(in.agent, memory.Session)
	_, err := controllerutil.CreateOrUpdate(ctx, r.client, session, func() error {
		// A Session that was deleted while the task ran stays forgotten.
		session.Spec = *memory
		if in.sessionUID != "" && session.UID != in.sessionUID {
			session.Spec.Summary, session.Spec.Turns = "", memory.Turns[len(memory.Turns)-1:]
		}
		return controllerutil.SetOwnerReference(in.agent, session, r.client.Scheme())
	})
	return err
}
