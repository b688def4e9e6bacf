package controller_test

import (
	"context"
	"fmt"
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/manager/controller"
	"reins.dev/reins/test/harness"
	"reins.dev/reins/test/storm"
)

// startTriggers runs the Trigger controller and the receiver, and returns a function that sends alerts to storm's Trigger.
func startTriggers() func(...reins.Alert) {
	GinkgoHelper()
	ports, err := harness.FreePorts(1)
	Expect(err).NotTo(HaveOccurred())
	address := fmt.Sprint("127.0.0.1:", ports[0])
	options := manager.Options{Scheme: cluster.Scheme(), Metrics: server.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)}}
	controller.Configure(&options, []string{namespace})
	mgr, err := manager.New(cluster.Config, options)
	Expect(err).NotTo(HaveOccurred())
	running, stop := context.WithCancel(ctx)
	Expect(controller.SetupTriggers(running, mgr, address, "", true)).To(Succeed())
	stopped := make(chan error, 1)
	go func() { stopped <- mgr.Start(running) }()
	DeferCleanup(func() error {
		stop()
		return <-stopped
	})
	return func(alerts ...reins.Alert) {
		GinkgoHelper()
		url := fmt.Sprintf("http://%s/alertmanager/%s/storm", address, namespace)
		Expect(storm.Post(ctx, http.DefaultClient, url, storm.Token, storm.Payload(alerts...))).To(Equal(http.StatusOK))
	}
}

var _ = Describe("The Trigger controller", func() {
	tasks := func() []reins.AgentTask {
		var list reins.AgentTaskList
		Expect(cluster.List(ctx, &list, client.InNamespace(namespace))).To(Succeed())
		return list.Items
	}
	BeforeEach(func() { Expect(cluster.ApplyYAML(ctx, namespace, storm.Manifests)).To(Succeed()) })

	It("starts another task by itself once the Agent that the first one lacked is there", func() {
		agent := &reins.Agent{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "storm"}}
		Expect(cluster.Delete(ctx, agent)).To(Succeed())
		startTriggers()(storm.Firing("alertname", "Down", "deployment", "web"))
		failed := tasks()[0]
		failed.Status.Phase, failed.Status.End = reins.PhaseFailed, &reins.Cause{Reason: reins.ReasonAgentNotFound}
		failed.Status.CompletionTime = new(metav1.NewMicroTime(time.Now().Add(-time.Minute)))
		Expect(cluster.Status().Update(ctx, &failed)).To(Succeed())
		Eventually(tasks).Should(HaveExactElements(HaveField("Annotations", HaveKey(reins.AnnotationRetry))))

		startManager(manager.Options{})
		Expect(cluster.Create(ctx, agent)).To(Succeed())
		Eventually(tasks).Should(HaveExactElements(HaveField("Status.Phase", reins.PhaseFailed), HaveField("Status.Result", "web")))
	})

	It("replaces a queued task when its alert grows more severe", func() {
		send := startTriggers()
		send(storm.Firing("alertname", "Down", "severity", "warning"))
		send(storm.Firing("alertname", "Down", "severity", "critical"))
		Expect(tasks()).To(HaveExactElements(HaveField("Spec.Cancel", true), HaveField("Spec.Cancel", false)))
	})

	It("reads the owners of pods whose names alone would make them replicas", func() {
		send := startTriggers()
		for _, name := range []string{"tenant-1", "tenant-2"} {
			Expect(cluster.ApplyYAML(ctx, namespace, `{apiVersion: v1, kind: Pod, metadata: {name: `+name+`}, spec: {
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},
  containers: [{name: app, image: app, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}}`)).To(Succeed())
			send(storm.Firing("alertname", "Down", "pod", name))
		}
		Expect(tasks()).To(HaveLen(2))
	})
})
