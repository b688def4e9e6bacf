package bucket

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// Serve has every replica of a manager answer the API server at an address. Its certificate is the tls.crt and
// tls.key in tlsDir, or else one that it signs itself.
func (b *Bucket) Serve(mgr manager.Manager, address, tlsDir string) error {
	config := &tls.Config{MinVersion: tls.VersionTLS12, ClientAuth: tls.RequestClientCert, NextProtos: []string{"h2", "http/1.1"}}
	if err := addCertificate(mgr, config, tlsDir); err != nil {
		return fmt.Errorf("the archive's certificate: %w", err)
	}
	listener, err := tls.Listen("tcp", address, config)
	if err != nil {
		return fmt.Errorf("the archive's address: %w", err)
	}
	return mgr.Add(&manager.Server{Name: "archive", Listener: listener, ShutdownTimeout: new(5 * time.Second), Server: &http.Server{
		Handler:           &gate{cluster: mgr.GetAPIReader(), next: b.Handler()},
		ReadHeaderTimeout: 10 * time.Second, WriteTimeout: 2 * readTimeout, IdleTimeout: 2 * time.Minute,
	}})
}

func addCertificate(mgr manager.Manager, config *tls.Config, dir string) error {
	if dir != "" {
		watcher, err := certwatcher.New(filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key"))
		if err != nil {
			return err
		}
		config.GetCertificate = watcher.GetCertificate
		return mgr.Add(watcher)
	}
	certificate, key, err := cert.GenerateSelfSignedCertKey("reins-archive", nil, nil)
	if err != nil {
		return err
	}
	pair, err := tls.X509KeyPair(certificate, key)
	config.Certificates = []tls.Certificate{pair}
	return err
}

// gate lets only the API server through. That shows a client certificate which it keeps for the APIs that it passes
// requests on to, and publishes in a ConfigMap how to check it.
type gate struct {
	cluster client.Reader
	next    http.Handler

	mutex sync.Mutex
	// read is when roots and names were read.
	read  time.Time
	roots *x509.CertPool
	names []string
}

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := g.check(r.Context(), r.TLS.PeerCertificates); err != nil {
		refuse(w, apierrors.NewUnauthorized("the archive answers only the API server: "+err.Error()))
		return
	}
	g.next.ServeHTTP(w, r)
}

func (g *gate) check(ctx context.Context, chain []*x509.Certificate) error {
	if len(chain) == 0 {
		return errors.New("there is no client certificate")
	}
	roots, names, err := g.trusted(ctx)
	if err != nil {
		return err
	}
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool(), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
	for _, intermediate := range chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	if _, err := chain[0].Verify(options); err != nil {
		return err
	}
	if len(names) > 0 && !slices.Contains(names, chain[0].Subject.CommonName) {
		return errors.New("the certificate has another name")
	}
	return nil
}

// trusted reads the ConfigMap at most once a minute.
func (g *gate) trusted(ctx context.Context) (*x509.CertPool, []string, error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if time.Since(g.read) < time.Minute {
		return g.roots, g.names, nil
	}
	var published corev1.ConfigMap
	if err := g.cluster.Get(ctx, client.ObjectKey{Namespace: "kube-system", Name: "extension-apiserver-authentication"}, &published); err != nil {
		return nil, nil, err
	}
	roots, err := cert.NewPoolFromBytes([]byte(published.Data["requestheader-client-ca-file"]))
	var names []string
	if err == nil {
		err = json.Unmarshal([]byte(published.Data["requestheader-allowed-names"]), &names)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("the API server does not publish how to recognise it: %w", err)
	}
	g.read, g.roots, g.names = time.Now(), roots, names
	return roots, names, nil
}
