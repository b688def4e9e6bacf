// Package web is the page of kubectl reins ui. It runs on the person's own machine, with that person's credentials.
package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"reins.dev/reins/internal/people/desk"
)

//go:embed static templates
var files embed.FS

// Options says what a Server shows.
type Options struct {
	// Port is the port on loopback; 0 takes any that is free.
	Port int
	// Namespace is the one to show; empty shows all.
	Namespace string
	// Cluster is the name by which the person knows the cluster.
	Cluster string
}

// Server serves the page to one person.
type Server struct {
	Options
	desk     *desk.Desk
	index    *desk.Index
	user     string
	offers   *offers
	listener net.Listener
	// base is a secret path. Other users of the machine can reach loopback, and a cookie would go to every port of it.
	base string
}

// Listen reads the tasks, and opens a port on loopback.
func Listen(ctx context.Context, d *desk.Desk, options Options) (*Server, error) {
	s := &Server{Options: options, desk: d, base: "/" + strings.ToLower(rand.Text())}
	var err error
	if s.user, err = d.User(ctx); err != nil {
		return nil, err
	}
	if s.index, err = d.Index(ctx, options.Namespace); err != nil {
		return nil, err
	}
	s.offers = newOffers(d)
	s.offers.followAgents(ctx, options.Namespace)
	s.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(options.Port)))
	return s, err
}

// URL is the address of the page. Whoever has it, on this machine, acts as the person.
func (s *Server) URL() string { return fmt.Sprintf("http://%s%s/", s.listener.Addr(), s.base) }

// Serve answers until the context ends.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler:           guard(s.listener.Addr().String(), s.base, s.routes()),
		ReadHeaderTimeout: 10 * time.Second,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Server) routes() http.Handler {
	const task = "/tasks/{namespace}/{name}"
	mux := http.NewServeMux()
	mux.Handle("GET /static/", http.FileServerFS(files))
	mux.HandleFunc("GET /{$}", s.serveList)
	mux.HandleFunc("GET /report", s.serveReport)
	mux.HandleFunc("GET /report.csv", s.serveReportCSV)
	mux.HandleFunc("GET "+task, s.serveTask)
	mux.HandleFunc("GET "+task+"/steps/{step}", s.serveOutput)
	mux.HandleFunc("GET "+task+"/calls/{number}", asText(s.onTask(s.exchange)))
	mux.HandleFunc("GET "+task+"/runbook", asText(s.onTask(s.runbook)))
	mux.HandleFunc("POST /tasks", asText(s.ask))
	mux.HandleFunc("POST "+task+"/decide", asText(s.onTask(s.decide)))
	mux.HandleFunc("POST "+task+"/cancel", asText(s.onTask(s.cancel)))
	mux.HandleFunc("POST "+task+"/again", asText(s.onTask(s.again)))
	mux.HandleFunc("POST "+task+"/ask", asText(s.onTask(s.followUp)))
	mux.HandleFunc("POST "+task+"/judge", asText(s.onTask(s.judge)))
	return mux
}

const maxFormBytes = 256 << 10

// guard lets through only requests that name this address, know the secret path, and, if they change anything,
// come from the page itself.
func guard(address, base string, next http.Handler) http.Handler {
	_, port, _ := net.SplitHostPort(address)
	next = http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(http.StripPrefix(base, next), maxFormBytes))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
				"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
			"Cross-Origin-Opener-Policy":   "same-origin",
			"Cross-Origin-Resource-Policy": "same-origin",
			"Referrer-Policy":              "no-referrer",
			"X-Content-Type-Options":       "nosniff",
			"Cache-Control":                "no-store",
		} {
			w.Header().Set(name, value)
		}
		prefix := r.URL.Path[:min(len(r.URL.Path), len(base)+1)]
		if r.Host != address && r.Host != "localhost:"+port || subtle.ConstantTimeCompare([]byte(prefix), []byte(base+"/")) != 1 {
			http.Error(w, "Open the whole address that kubectl reins ui printed.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
