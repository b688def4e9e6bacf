package desk_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/test/harness"
)

func TestFollow(t *testing.T) {
	g, environment := NewWithT(t), harness.NewEnvironment()
	g.SetDefaultEventuallyTimeout(20 * time.Second)
	config, err := environment.Start()
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(environment.Stop()).To(Succeed()) })
	ctx := t.Context()
	d, err := desk.New(config)
	g.Expect(err).NotTo(HaveOccurred())
	create := func(name string) *reins.AgentTask {
		task := &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}, Spec: reins.AgentTaskSpec{Input: "Why?"}}
		g.Expect(d.Create(ctx, task)).To(Succeed())
		return task
	}
	deleted := Receive(HaveField("Err", MatchError(desk.ErrDeleted)))

	task := create("why")
	updates := d.Follow(ctx, task)
	g.Eventually(updates).Should(Receive(HaveField("Task.Spec.Cancel", false)))
	create("other")
	g.Expect(d.Cancel(ctx, task)).To(Succeed())
	g.Eventually(updates).Should(Receive(And(HaveField("Task.Name", "why"), HaveField("Task.Spec.Cancel", true))))
	g.Expect(d.Delete(ctx, task)).To(Succeed())
	g.Eventually(updates).Should(deleted, "while it is followed")
	g.Eventually(d.Follow(ctx, task)).Should(deleted, "before it is followed")
	successor := create("why")
	g.Eventually(d.Follow(ctx, task)).Should(deleted, "and its name taken by another")

	brief, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	latest, err := desk.Await(brief, d, successor, &reins.AgentTaskList{}, (*reins.AgentTask).Done)
	g.Expect(err).To(MatchError(context.DeadlineExceeded))
	g.Expect(latest.UID).To(Equal(successor.UID))

	limited := rest.CopyConfig(config)
	limited.Impersonate.UserName = "nobody"
	stranger, err := desk.New(limited)
	g.Expect(err).NotTo(HaveOccurred())
	g.Eventually(stranger.Follow(ctx, successor)).Should(Receive(HaveField("Err", Satisfy(apierrors.IsForbidden))))
}
