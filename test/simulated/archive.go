package simulated

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"reins.dev/reins/internal/manager/controller"
	"reins.dev/reins/internal/model/provider"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/test/harness"
)

// StartAggregating starts a Cluster whose API server can pass requests on to an archive. It writes a file
// named kubeconfig in the folder, and the API server's client certificate.
func StartAggregating(folder string) (*Cluster, error) {
	certificate, key := filepath.Join(folder, "proxy.crt"), filepath.Join(folder, "proxy.key")
	if err := WriteClientCertificate("front-proxy-client", certificate, key); err != nil {
		return nil, err
	}
	environment := harness.NewEnvironment()
	environment.ControlPlane.GetAPIServer().Configure().
		Set("proxy-client-cert-file", certificate).Set("proxy-client-key-file", key).
		Set("requestheader-client-ca-file", certificate).Set("requestheader-allowed-names", "front-proxy-client").
		Set("requestheader-username-headers", "X-Remote-User")
	c, err := start(environment)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(folder, "kubeconfig"), environment.KubeConfig, 0o600); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

// WriteClientCertificate writes a certificate that signs itself, and its key.
func WriteClientCertificate(name, certificateFile, keyFile string) error {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	encodedKey, err := keyutil.MarshalPrivateKeyToPEM(key)
	return errors.Join(err, os.WriteFile(keyFile, encodedKey, 0o600),
		os.WriteFile(certificateFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
}

// StartArchiving runs the controllers with an archive, or with none if the options have no bucket. It serves the
// archive at a port of loopback, and registers that with the API server.
func (c *Cluster) StartArchiving(ctx context.Context, archive controller.ArchiveOptions, port int) (stop func() error, err error) {
	if archive.Bucket != nil {
		if err := c.ApplyYAML(ctx, "default", fmt.Sprintf(`
apiVersion: v1
kind: Service
metadata: {name: reins-archive}
spec: {type: ExternalName, externalName: localhost}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: archive.reins.dev}
spec: {group: reins.dev, version: archive, groupPriorityMinimum: 1000, versionPriority: 1, insecureSkipTLSVerify: true,
  service: {name: reins-archive, namespace: default, port: %d}}`, port)); err != nil {
			return nil, err
		}
	}
	var options manager.Options
	controller.Configure(&options, nil)
	return c.run(options, func(ctx context.Context, mgr manager.Manager) error {
		archive.Artifacts = artifact.NewStore(mgr.GetClient())
		if archive.Bucket != nil {
			if err := archive.Bucket.Serve(mgr, fmt.Sprint("127.0.0.1:", port), ""); err != nil {
				return err
			}
		}
		return errors.Join(controller.SetupArchive(mgr, archive), controller.Setup(ctx, mgr, controller.Options{
			ToolboxImage: "reins.invalid/toolbox", Streams: c.Nodes, Models: provider.New(), KeepSetups: archive.Bucket != nil, Artifacts: archive.Artifacts,
		}))
	})
}
