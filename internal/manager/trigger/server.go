package trigger

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

const shutdownTimeout = 5 * time.Second

// Server runs a Receiver on every replica of a manager, leader or not.
type Server struct {
	manager.Server
	receiver *Receiver
	certs    *certwatcher.CertWatcher
}

// Listen binds the address at once, so that a replica is never ready with its port closed.
// If tlsDir is set, it serves the tls.crt and tls.key in it, and follows their renewal.
func Listen(receiver *Receiver, address, tlsDir string) (s *Server, err error) {
	s = &Server{receiver: receiver, Server: manager.Server{Name: "receiver", ShutdownTimeout: new(shutdownTimeout), Server: &http.Server{
		Handler: receiver.Handler(), MaxHeaderBytes: 32 << 10,
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: requestTimeout, WriteTimeout: 2 * requestTimeout, IdleTimeout: 6 * time.Minute,
	}}}
	if tlsDir != "" {
		if s.certs, err = certwatcher.New(filepath.Join(tlsDir, "tls.crt"), filepath.Join(tlsDir, "tls.key")); err != nil {
			return nil, fmt.Errorf("the receiver's certificate: %w", err)
		}
	}
	if s.Listener, err = net.Listen("tcp", address); err != nil {
		return nil, fmt.Errorf("the receiver's address: %w", err)
	}
	if s.certs != nil {
		s.Listener = tls.NewListener(s.Listener, &tls.Config{GetCertificate: s.certs.GetCertificate, MinVersion: tls.VersionTLS12})
	}
	return s, nil
}

// Start serves until ctx ends. It then finishes the requests in hand and stores their counts.
func (s *Server) Start(ctx context.Context) error {
	flush := func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
		defer cancel()
		s.receiver.tally.flush(ctx, s.receiver.store)
	}
	defer flush(ctx)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.Server.Start(ctx) })
	if s.certs != nil {
		group.Go(func() error { return s.certs.Start(ctx) })
	}
	wait.UntilWithContext(ctx, flush, time.Second)
	return group.Wait()
}
