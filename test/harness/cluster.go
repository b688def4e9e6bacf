// Package harness drives a real cluster for the tests and the benchmark.
package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	reins "reins.dev/reins/api/v1alpha1"
)

// Where the manager runs.
const (
	SystemNamespace = "reins-system"
	ManagerName     = "reins-manager"
)

// Cluster is the cluster that make dev-up leaves, as its administrator.
type Cluster struct {
	client.WithWatch
	Config    *rest.Config
	Clientset kubernetes.Interface
	// HostIP is the address at which pods reach the servers on this host that listen at ListenIP.
	HostIP, ListenIP string
	// ForwardPorts is true where the host has no route to pods.
	ForwardPorts bool
}

// Path returns the absolute path of a file in the repository.
func Path(elements ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{file, "..", "..", ".."}, elements...)...)
}

// NewEnvironment returns an API server with Reins' CRDs and no controllers, yet to be started.
func NewEnvironment() *envtest.Environment {
	return &envtest.Environment{CRDDirectoryPaths: []string{Path("config", "crd", "bases")}, ErrorIfCRDPathMissing: true}
}

// Connect opens the development cluster. It never reads $KUBECONFIG, so that no test touches another cluster.
func Connect() (*Cluster, error) {
	config, err := clientcmd.BuildConfigFromFlags("", Path("bin", "kubeconfig"))
	if err != nil {
		return nil, fmt.Errorf("no cluster; run make dev-up: %w", err)
	}
	cluster, err := New(config)
	if err != nil {
		return nil, err
	}
	env, err := os.ReadFile(Path("bin", "cluster.env"))
	if err != nil {
		return nil, fmt.Errorf("no cluster; run make dev-up: %w", err)
	}
	for line := range strings.Lines(string(env)) {
		switch name, value, _ := strings.Cut(strings.TrimSpace(line), "="); name {
		case "HOST_IP":
			cluster.HostIP, cluster.ListenIP = value, value
		case "LISTEN_IP":
			cluster.ListenIP = value
		case "FORWARD_PORTS":
			cluster.ForwardPorts = value == "true"
		}
	}
	if _, err := cluster.Clientset.Discovery().ServerVersion(); err != nil {
		return nil, fmt.Errorf("the cluster does not answer; run make dev-up: %w", err)
	}
	return cluster, nil
}

// New opens the cluster that config names, with servers on loopback.
func New(config *rest.Config) (*Cluster, error) {
	log.SetLogger(logr.Discard())
	config = rest.CopyConfig(config)
	config.QPS = -1
	scheme := kruntime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), reins.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	c, err := client.NewWithWatch(config, client.Options{Scheme: scheme})
	if err != nil {
		return nil, err
	}
	clientset, err := kubernetes.NewForConfig(config)
	return &Cluster{WithWatch: c, Config: config, Clientset: clientset, HostIP: "127.0.0.1", ListenIP: "127.0.0.1"}, err
}

// As returns the cluster as another user sees it.
func (c *Cluster) As(user string, groups ...string) (*Cluster, error) {
	config := rest.CopyConfig(c.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: groups}
	other, err := New(config)
	if err != nil {
		return nil, err
	}
	other.HostIP, other.ListenIP, other.ForwardPorts = c.HostIP, c.ListenIP, c.ForwardPorts
	return other, nil
}

// NewNamespace creates a namespace that enforces the restricted Pod Security level, and waits until it can run pods.
func (c *Cluster) NewNamespace(ctx context.Context, prefix string) (string, error) {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: prefix + "-", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	if err := c.Create(ctx, namespace); err != nil {
		return "", err
	}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: "default"}}
	return namespace.Name, client.IgnoreAlreadyExists(c.Create(ctx, account))
}

// DeleteNamespace starts to remove a namespace.
func (c *Cluster) DeleteNamespace(ctx context.Context, name string) error {
	return client.IgnoreNotFound(c.Delete(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
}

// ApplyYAML applies manifests in order, on the server, refusing unknown fields.
func (c *Cluster) ApplyYAML(ctx context.Context, namespace, manifests string, options ...client.ApplyOption) error {
	options = append(options, client.FieldOwner("harness"), client.ForceOwnership)
	return EachManifest(namespace, manifests, func(object *unstructured.Unstructured) error {
		return c.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), options...)
	})
}

// EachManifest goes through manifests in order. Those that name no namespace get the given one.
func EachManifest(namespace, manifests string, visit func(*unstructured.Unstructured) error) error {
	decoder := yaml.NewYAMLOrJSONDecoder(strings.NewReader(manifests), 4096)
	for {
		var object unstructured.Unstructured
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if len(object.Object) == 0 {
			continue
		}
		if object.GetNamespace() == "" {
			object.SetNamespace(namespace)
		}
		if err := visit(&object); err != nil {
			return fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
}

// Kubectl runs kubectl, with the plugin on its path, and returns all that it printed.
func Kubectl(ctx context.Context, stdin string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, Path("bin", "kubectl"), args...) //nolint:gosec // Our own tools.
	command.Env = append(os.Environ(), "KUBECONFIG="+Path("bin", "kubeconfig"), "PATH="+Path("bin")+":"+os.Getenv("PATH"))
	command.Stdin, command.WaitDelay = strings.NewReader(stdin), time.Second
	out, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("kubectl %s: %w: %s", strings.Join(args, " "), err, bytes.TrimSpace(out))
	}
	return string(out), err
}

// AwaitTask watches a task until it is as wanted. If ctx ends first, the error says how it stood.
func (c *Cluster) AwaitTask(ctx context.Context, namespace, name string, wanted func(*reins.AgentTask) bool) (*reins.AgentTask, error) {
	task := &reins.AgentTask{}
	err := wait.PollUntilContextCancel(ctx, 200*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		watcher, err := c.Watch(ctx, &reins.AgentTaskList{}, client.InNamespace(namespace), client.MatchingFields{"metadata.name": name})
		if err != nil {
			return false, nil //nolint:nilerr // The API server may be restarting.
		}
		defer watcher.Stop()
		for event := range watcher.ResultChan() {
			if seen, ok := event.Object.(*reins.AgentTask); ok {
				task = seen
				if wanted(task) {
					return true, nil
				}
				if task.Done() {
					return false, errors.New("it ended")
				}
			}
		}
		return false, nil
	})
	if err != nil {
		return task, fmt.Errorf("waiting for task %s/%s, which is %s (%s): %w", namespace, name, task.Status.Phase, task.Status.Message, err)
	}
	return task, nil
}
