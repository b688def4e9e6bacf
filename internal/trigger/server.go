package trigger

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const shutdownTimeout = 5 * time.Second

// Server runs a Receiver on every replica of a manager.
type Server struct {
	receiver *Receiver
	listener net.Listener
	certs    *certwatcher.CertWatcher
}

// Listen binds the address at once, so that a replica is never ready with its port closed.
// If tlsDir is set, it serves the tls.crt and tls.key in it, and follows their renewal.
func Listen(receiver *Receiver, address, tlsDir string) (server *Server, err error) {
	server = &Server{receiver: receiver}
	if tlsDir != "" {
		if server.certs, err = certwatcher.New(filepath.Join(tlsDir, "tls.crt"), filepath.Join(tlsDir, "tls.key")); err != nil {
			return nil, fmt.Errorf("the receiver's certificate: %w", err)
		}
	}
	if server.listener, err = net.Listen("tcp", address); err != nil {
		return nil, fmt.Errorf("the receiver's address: %w", err)
	}
	if server.certs != nil {
		server.listener = tls.NewListener(server.listener, &tls.Config{GetCertificate: server.certs.GetCertificate, MinVersion: tls.VersionTLS12})
	}
	return server, nil
}

// NeedLeaderElection is false: every replica serves.
func (*Server) NeedLeaderElection() bool { return false }

// Start serves until ctx ends. It then finishes the requests in hand and stores their counts.
func (s *Server) Start(ctx context.Context) error {
	server := &http.Server{
		Handler: s.receiver.Handler(), MaxHeaderBytes: 32 << 10,
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: requestTimeout, WriteTimeout: 2 * requestTimeout, IdleTimeout: 6 * time.Minute,
	}
	failed := make(chan error, 2)
	go func() { failed <- server.Serve(s.listener) }()
	if s.certs != nil {
		go func() { failed <- s.certs.Start(ctx) }()
	}
	flush := func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
		defer cancel()
		s.receiver.tally.flush(ctx, s.receiver.store)
	}
	go wait.UntilWithContext(ctx, flush, time.Second)

	select {
	case err := <-failed:
		if err != nil {
			return errors.Join(fmt.Errorf("the receiver: %w", err), server.Close())
		}
	case <-ctx.Done():
	}
	ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if err := server.Shutdown(ending); err != nil {
		log.FromContext(ctx).Info("Closing alert requests that did not finish; their senders will retry")
		_ = server.Close()
	}
	flush(ctx)
	return nil
}
