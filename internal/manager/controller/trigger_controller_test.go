package controller

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/manager/trigger"
)

func TestAnEditedScheduleAppliesAfterAFailedRead(t *testing.T) {
	g, scheme := NewWithT(t), runtime.NewScheme()
	g.Expect(reins.AddToScheme(scheme)).To(Succeed())
	edited := &reins.Trigger{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "check", Generation: 2}}
	edited.Spec.Schedule, edited.Spec.Task.Agent = &reins.Schedule{Cron: "@hourly"}, "default"
	edited.Status.ObservedGeneration, edited.Status.Schedule.NextTime = 1, new(metav1.NewTime(time.Now().AddDate(1, 0, 0)))
	api := fake.NewClientBuilder().WithScheme(scheme).WithObjects(edited).WithStatusSubresource(edited).Build()
	away := interceptor.NewClient(api, interceptor.Funcs{
		List: func(context.Context, client.WithWatch, client.ObjectList, ...client.ListOption) error {
			return errors.New("etcd is away")
		},
	})
	request := ctrl.Request{NamespacedName: client.ObjectKeyFromObject(edited)}
	for _, live := range []client.Reader{away, api} {
		_, _ = (&triggerReconciler{Store: trigger.Store{Client: api, Live: live}}).Reconcile(t.Context(), request)
	}
	g.Expect(api.Get(t.Context(), request.NamespacedName, edited)).To(Succeed())
	g.Expect(edited.Status.Schedule.NextTime.Time).To(BeTemporally("~", time.Now(), time.Hour))
}

func TestARunThatComesDueDuringAReconcileIsNotLate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, scheme := NewWithT(t), runtime.NewScheme()
		g.Expect(reins.AddToScheme(scheme)).To(Succeed())
		agent := &reins.Agent{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "default"}}
		check := &reins.Trigger{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "check"}}
		check.Spec.Schedule, check.Spec.Task.Agent = &reins.Schedule{Cron: "@every 1s"}, agent.Name
		api := fake.NewClientBuilder().WithScheme(scheme).WithObjects(agent, check).WithStatusSubresource(check).
			WithInterceptorFuncs(interceptor.Funcs{
				SubResourcePatch: func(ctx context.Context, c client.Client, _ string, o client.Object, p client.Patch, opts ...client.SubResourcePatchOption) error {
					time.Sleep(2 * time.Second)
					return c.Status().Patch(ctx, o, p, opts...)
				},
			}).Build()
		reconciler := &triggerReconciler{Store: trigger.Store{Client: api, Live: api}}
		g.Expect(reconciler.Reconcile(t.Context(), ctrl.Request{NamespacedName: client.ObjectKeyFromObject(check)})).
			To(Equal(ctrl.Result{RequeueAfter: time.Millisecond}))
	})
}
