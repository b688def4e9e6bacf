package controller

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/manager/ledger"
)

func TestALockThatTheCacheDoesNotShowIsNotGranted(t *testing.T) {
	g, scheme := NewWithT(t), runtime.NewScheme()
	g.Expect(reins.AddToScheme(scheme)).To(Succeed())
	cached := &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "holder", UID: "1", ResourceVersion: "1"}}
	stored := cached.DeepCopy()
	stored.ResourceVersion = "2"
	stored.Status.Steps = []reins.StepStatus{{Lock: "web", Tries: []reins.Try{{Kind: reins.TryRun, Outcome: reins.TryRunning}}}}
	r := &taskReconciler{
		client: fake.NewClientBuilder().WithScheme(scheme).WithObjects(cached).Build(),
		live:   fake.NewClientBuilder().WithScheme(scheme).WithObjects(stored).Build(),
		ledger: ledger.New(func(client.ObjectKey, int) {}),
	}
	r.ledger.Arrive(cached)
	rival := &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "rival", UID: "2"}}
	g.Expect(r.claimLocks(t.Context(), rival, []string{"shop/web"})).To(MatchError(errStale))
	g.Expect(r.claimLocks(t.Context(), rival, []string{"shop/db"})).To(Succeed())
}
