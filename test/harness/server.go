package harness

import (
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
)

// Serve starts an HTTP server on this host, at an address that pods can reach.
func (c *Cluster) Serve(handler http.Handler) (*httptest.Server, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(c.HostIP, "0")) //nolint:noctx // Listening does not block.
	if err != nil {
		return nil, err
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}} //nolint:gosec // For tests only.
	server.Start()
	return server, nil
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
