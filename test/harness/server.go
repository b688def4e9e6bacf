package harness

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Serve starts an HTTP server on this host, at an address that pods can reach.
func (c *Cluster) Serve(handler http.Handler) (*httptest.Server, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(c.ListenIP, "0")) //nolint:noctx // Listening does not block.
	if err != nil {
		return nil, err
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}} //nolint:gosec // For tests only.
	server.Start()
	server.URL = "http://" + c.Advertise(listener.Addr().String())
	return server, nil
}

// FreePorts finds ports on loopback that nothing listens on. They are below those that the kernel hands out, so that no
// other socket gets one by chance while its server is starting.
func FreePorts(n int) (ports []int, err error) {
	const lowest, count = 20_000, 10_000
	for _, offset := range rand.Perm(count) {
		var listener net.Listener
		if listener, err = net.Listen("tcp", fmt.Sprint("127.0.0.1:", lowest+offset)); err != nil { //nolint:noctx // Listening does not block.
			continue
		}
		_ = listener.Close()
		if ports = append(ports, lowest+offset); len(ports) == n {
			return ports, nil
		}
	}
	return nil, fmt.Errorf("fewer than %d ports are free: %w", n, err)
}

// Advertise turns the address that a server listens at into the one at which pods reach it.
func (c *Cluster) Advertise(listening string) string {
	return strings.Replace(listening, c.ListenIP, c.HostIP, 1)
}

var forwarded = regexp.MustCompile(`127\.0\.0\.1:\d+`)

// Reach returns an address at which this host reaches a port of a pod or a Service, until ctx ends. The target is
// written as for kubectl port-forward, and ip is its own address.
func (c *Cluster) Reach(ctx context.Context, namespace, target, ip string, port int) (string, error) {
	if !c.ForwardPorts {
		return net.JoinHostPort(ip, strconv.Itoa(port)), nil
	}
	command := exec.CommandContext(ctx, Path("bin", "kubectl"), "--kubeconfig", Path("bin", "kubeconfig"), "--namespace", namespace,
		"port-forward", "--address=127.0.0.1", target, fmt.Sprint(":", port))
	out, err := command.StdoutPipe()
	if err = cmp.Or(err, command.Start()); err != nil {
		return "", err
	}
	first, _ := bufio.NewReader(out).ReadString('\n')
	go func() {
		_, _ = io.Copy(io.Discard, out)
		_ = command.Wait()
	}()
	if address := forwarded.FindString(first); address != "" {
		return address, nil
	}
	return "", fmt.Errorf("no port of %s/%s could be forwarded", namespace, target)
}

// Receiver returns the address of a Service of the manager, as Reach does.
func (c *Cluster) Receiver(ctx context.Context, namespace, name string) (string, error) {
	var service corev1.Service
	if err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &service); err != nil {
		return "", err
	}
	return c.Reach(ctx, namespace, "service/"+name, service.Spec.ClusterIP, int(service.Spec.Ports[0].Port))
}

// Counter is a handler that counts requests by path, as a witness outside the cluster of what steps did.
type Counter struct {
	mu   sync.Mutex
	hits map[string]int
}

func (c *Counter) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.hits == nil {
		c.hits = map[string]int{}
	}
	c.hits[r.URL.Path]++
}

// Hits returns how often a path was requested.
func (c *Counter) Hits(path string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.hits[path]
}
