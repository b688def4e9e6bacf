// Package chaos_test runs the manager against the dev cluster under faults. The manager runs as a process of the
// test, under its real RBAC, and reaches the API server through a proxy, so that it can be killed at exact points.
package chaos_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/harness"
)

var (
	ctx                      = context.Background()
	cluster                  *harness.Cluster
	managerPath, toolboxFlag string
)

func TestChaos(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(3 * time.Minute)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	RunSpecs(t, "Chaos")
}

func kubectl(args ...string) string {
	GinkgoHelper()
	out, err := harness.Kubectl(ctx, "", args...)
	Expect(err).NotTo(HaveOccurred())
	return out
}

var _ = BeforeSuite(func() {
	var err error
	cluster, err = harness.Connect()
	Expect(err).NotTo(HaveOccurred())
	managerPath = filepath.Join(GinkgoT().TempDir(), "manager")
	out, err := exec.CommandContext(ctx, "go", "build", "-tags=grpcnotrace", "-ldflags=-s -w", "-o", managerPath, harness.Path("cmd", "manager")).CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), string(out))

	var deployed appsv1.Deployment
	Expect(cluster.Get(ctx, client.ObjectKey{Namespace: harness.SystemNamespace, Name: harness.ManagerName}, &deployed)).To(Succeed())
	Expect(deployed.Spec.Template.Spec.Containers[0].Args).To(ContainElement(HavePrefix("--toolbox-image="), &toolboxFlag))
	scale := func(replicas int32) {
		kubectl("-n", harness.SystemNamespace, "scale", "deployment", harness.ManagerName, fmt.Sprint("--replicas=", replicas))
	}
	scale(0)
	DeferCleanup(func() {
		scale(max(*deployed.Spec.Replicas, 1))
		kubectl("-n", harness.SystemNamespace, "rollout", "status", "deployment", harness.ManagerName, "--timeout=3m")
	})
	Eventually(kubectl).WithArguments("-n", harness.SystemNamespace, "get", "pods", "-o", "name").Should(BeEmpty())
})

// rig is a namespace, a witness of what its steps do, and the way to the API server for its managers.
type rig struct {
	// home has the Tools, the Agent and the pods. It is the namespace itself, or reins-shared.
	namespace, home string
	witness         *harness.Counter
	witnessURL      string
	kubeconfig      string
	// intercept is asked about each request, at each stage. If it returns true, the request goes no further.
	intercept atomic.Pointer[func(stage stage, request string) bool]
	// streams holds the function that cuts each open attach or log stream.
	streams sync.Map
}

type stage string

const (
	before   stage = "before"
	answered stage = "on the answer to"
	after    stage = "after"
)

func newRig() *rig { return newRigAt("") }

func newRigAt(home string) *rig {
	namespace, err := cluster.NewNamespace(ctx, "chaos")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(cluster.DeleteNamespace, ctx, namespace)
	r := &rig{namespace: namespace, home: cmp.Or(home, namespace), witness: &harness.Counter{}, kubeconfig: filepath.Join(GinkgoT().TempDir(), "kubeconfig")}
	r.witnessURL = serve(r.witness)
	proxy := httptest.NewServer(r.proxy())
	DeferCleanup(proxy.Listener.Close)
	Expect(os.WriteFile(r.kubeconfig, fmt.Appendf(nil,
		"{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}", proxy.URL), 0o600)).To(Succeed())
	for name, risk := range map[string]reins.Risk{"once": reins.RiskLow, "gated": reins.RiskHigh} {
		r.apply("Tool", name, `{description: Must not repeat., risk: %s, idempotent: false, sandbox: {network: Open},
			parameters: {properties: {key: {type: string}}}, script: 'wget -qO- "%s/$ARG_KEY"; sleep 0.3; echo "$ARG_KEY"'}`, risk, r.witnessURL)
	}
	return r
}

func serve(handler http.Handler) string {
	server, err := cluster.Serve(handler)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(server.Listener.Close)
	return server.URL
}

func (r *rig) apply(kind, name, spec string, values ...any) {
	GinkgoHelper()
	manifest := fmt.Sprintf("apiVersion: reins.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: %s", kind, name, fmt.Sprintf(spec, values...))
	namespace := r.namespace
	if kind != "AgentTask" && r.home != r.namespace {
		namespace = r.home
		DeferCleanup(func() { kubectl("delete", "--namespace", r.home, kind+"s.reins.dev/"+name) })
	}
	Eventually(cluster.ApplyYAML).WithArguments(ctx, namespace, manifest).Should(Succeed())
}

func (r *rig) proxy() http.Handler {
	config := rest.CopyConfig(cluster.Config)
	config.Impersonate.UserName = "system:serviceaccount:" + harness.SystemNamespace + ":" + harness.ManagerName
	config.NextProtos = []string{"http/1.1"}
	transport, err := rest.TransportFor(config)
	Expect(err).NotTo(HaveOccurred())
	target, err := url.Parse(config.Host)
	Expect(err).NotTo(HaveOccurred())
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		stops := func(at stage) bool {
			intercept := r.intercept.Load()
			return intercept != nil && (*intercept)(at, fmt.Sprintf("%s %s %s", request.Method, request.URL.Path, body))
		}
		if stops(before) {
			panic(http.ErrAbortHandler)
		}
		streaming, cut := context.WithCancel(request.Context())
		defer cut()
		if strings.HasSuffix(request.URL.Path, "/attach") || strings.HasSuffix(request.URL.Path, "/log") {
			r.streams.Store(request, cut)
			defer r.streams.Delete(request)
		}
		forwarded := request.WithContext(streaming)
		forwarded.Body = io.NopCloser(bytes.NewReader(body))
		(&httputil.ReverseProxy{
			Rewrite: func(p *httputil.ProxyRequest) { p.SetURL(target) }, Transport: transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
			ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
			ModifyResponse: func(*http.Response) error {
				if stops(answered) {
					return io.ErrUnexpectedEOF
				}
				return nil
			},
		}).ServeHTTP(w, forwarded)
		stops(after)
	})
}

// replica is a manager that starts again whenever it ends, as a pod would.
type replica struct {
	metrics, profiles string
	process           atomic.Pointer[os.Process]
}

func freeAddress() string {
	server := httptest.NewUnstartedServer(nil)
	defer server.Listener.Close()
	return server.Listener.Addr().String()
}

func (r *rig) startReplica(flags ...string) *replica {
	m := &replica{metrics: freeAddress(), profiles: freeAddress()}
	if r.home == r.namespace {
		flags = append(flags, "--namespaces="+r.namespace)
	}
	flags = slices.Concat(flags, []string{
		toolboxFlag, "--kubeconfig=" + r.kubeconfig, "--metrics-bind-address=" + m.metrics,
		"--pprof-bind-address=" + m.profiles, "--health-probe-bind-address=0", "--receiver-bind-address=127.0.0.1:0", "--zap-log-level=error",
	})
	running, stop := context.WithCancel(ctx)
	var supervisor sync.WaitGroup
	supervisor.Go(func() {
		for ; running.Err() == nil; time.Sleep(100 * time.Millisecond) {
			command := exec.CommandContext(running, managerPath, flags...)
			command.Env, command.Stderr = []string{"POD_NAMESPACE=" + harness.SystemNamespace}, GinkgoWriter
			if command.Start() == nil {
				m.process.Store(command.Process)
				_ = command.Wait()
			}
		}
	})
	DeferCleanup(func() {
		stop()
		supervisor.Wait()
	})
	return m
}

func (m *replica) kill() { _ = m.process.Load().Kill() }

func page(address, path string) string {
	response, err := http.Get("http://" + address + path) //nolint:noctx // Loopback.
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func (r *rig) expectNoJobs() {
	GinkgoHelper()
	Eventually(harness.Kubectl).WithArguments(ctx, "", "-n", r.home, "get", "jobs,pods", "--selector", reins.LabelTeam+"="+r.namespace, "-o", "name").Should(BeEmpty())
}
