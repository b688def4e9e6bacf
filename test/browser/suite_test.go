package browser_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/web"
	"reins.dev/reins/test/browser"
	"reins.dev/reins/test/harness"
	"reins.dev/reins/test/simulated"
)

// The manager runs the tasks of two namespaces. In a third, the specs write the status themselves.
const shop, staging, unmanaged = "shop", "staging", "records"

var (
	ctx                = context.Background()
	cluster, asManager *simulated.Cluster
)

func TestThePage(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(20 * time.Second)
	SetDefaultEventuallyPollingInterval(25 * time.Millisecond)
	RunSpecs(t, "The page")
}

var _ = BeforeSuite(func() {
	var err error
	cluster, err = simulated.Start()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(cluster.Stop)
	asManager, err = cluster.Secure(ctx)
	Expect(err).NotTo(HaveOccurred())
	model, err := cluster.Serve(&harness.Model{Script: func(harness.ModelRequest) harness.ModelReply {
		return harness.ModelReply{Text: harness.Stop("**Scripted:** <img src=x> in /var/log/*/app*.log")}
	}})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(model.Close)
	for _, namespace := range []string{shop, staging, unmanaged} {
		Expect(cluster.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})).To(Succeed())
	}
	for _, namespace := range []string{shop, staging} {
		object(namespace, "Tool", "look", `{description: Looks., risk: Low, command: [echo], parameters: {properties: {at: {type: string}}}}`)
		object(namespace, "Tool", "scale", `{description: Scales., risk: High, parameters: {properties: {to: {type: string}}},
  command: [scale, "{{ args.to }}"]}`)
		object(namespace, "Agent", "default", fmt.Sprintf(`{tools: [look, scale], model: {name: scripted, baseURL: %q}}`, model.URL))
	}
	object(shop, "Tool", "drop", `{description: Drops., risk: High, approvers: 2, command: [drop], parameters: {properties: {to: {type: string}}}}`)
	object(shop, "Agent", "pair", `{tools: [drop]}`)
	for user, roles := range map[string]string{"sam": "user approver", "kim": "approver", "val": "viewer"} {
		Expect(cluster.Grant(ctx, "", user, strings.Fields(roles)...)).To(Succeed())
	}
	stop, err := asManager.StartManager(manager.Options{}, shop, staging)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(stop)
})

var _ = AfterEach(func() {
	for _, namespace := range []string{shop, staging, unmanaged} {
		Expect(cluster.DeleteAllOf(ctx, &reins.AgentTask{}, client.InNamespace(namespace))).To(Succeed())
	}
	Eventually(func() ([]reins.AgentTask, error) {
		var left reins.AgentTaskList
		err := cluster.List(ctx, &left)
		return left.Items, err
	}).Should(BeEmpty())
})

func object(namespace, kind, name, spec string) {
	GinkgoHelper()
	Expect(cluster.ApplyYAML(ctx, namespace, fmt.Sprintf("apiVersion: reins.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: %s", kind, name, spec))).To(Succeed())
}

// person is a user with a page of their own.
type person struct {
	*desk.Desk
	browser.Tab
	address string
	stop    context.CancelFunc
	// hung makes the API server stop answering this person.
	hung atomic.Bool
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func connect(user string) *person {
	GinkgoHelper()
	p, config := &person{}, rest.CopyConfig(cluster.Config)
	config.Impersonate.UserName = user
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if p.hung.Load() {
				<-r.Context().Done()
				return nil, r.Context().Err()
			}
			return next.RoundTrip(r)
		})
	})
	var err error
	p.Desk, err = desk.New(config)
	Expect(err).NotTo(HaveOccurred())
	return p
}

// visit serves a user's page of all namespaces, and opens a path of it.
func visit(user, path string) *person {
	GinkgoHelper()
	return visitIn("", user, path)
}

func visitIn(namespace, user, path string) *person {
	GinkgoHelper()
	p := connect(user)
	var serving context.Context
	serving, p.stop = context.WithCancel(ctx)
	DeferCleanup(p.stop)
	server, err := web.Listen(serving, p.Desk, web.Options{Cluster: "simulated", Namespace: namespace})
	Expect(err).NotTo(HaveOccurred())
	go server.Serve(serving) //nolint:errcheck // The specs see whether it serves.
	p.Tab, p.address = browser.NewTab(ctx), server.URL()
	p.open(path)
	return p
}

func (p *person) open(path string) {
	GinkgoHelper()
	p.Do(chromedp.Navigate(p.address + path))
}

func (p *person) decide(task, step string, decision reins.Decision, comment string) {
	GinkgoHelper()
	waiting := asks(shop, task, step)
	Expect(p.Decide(ctx, waiting, desk.Choice{Step: step, Digest: waiting.Status.Step(step).Digest, Decision: decision, Comment: comment})).Error().To(Succeed())
}

// snap saves a screenshot, if $SCREENSHOTS names a folder.
func (p *person) snap(name string) {
	GinkgoHelper()
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		image, err := chromedp.Run(p.Tab, chromedp.FullScreenshot(100))
		Expect(err).NotTo(HaveOccurred())
		Expect(os.WriteFile(filepath.Join(folder, name+".png"), image, 0o600)).To(Succeed())
	}
}

func await(namespace, name string, wanted func(*reins.AgentTask) bool) *reins.AgentTask {
	GinkgoHelper()
	bounded, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	task, err := cluster.AwaitTask(bounded, namespace, name, wanted)
	Expect(err).NotTo(HaveOccurred())
	return task
}

func asks(namespace, name, step string) *reins.AgentTask {
	GinkgoHelper()
	return await(namespace, name, func(task *reins.AgentTask) bool {
		return task.Status.Step(step) != nil && task.Status.Step(step).NeedsPerson()
	})
}
