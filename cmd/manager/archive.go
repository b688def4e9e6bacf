package main

import (
	"errors"
	"flag"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"reins.dev/reins/internal/manager/controller"
	"reins.dev/reins/internal/record/archive/bucket"
	"reins.dev/reins/internal/record/artifact"
)

type archiveSettings struct {
	url, region, address, tlsDir string
	keep, patience               time.Duration
	limit                        resource.QuantityValue
}

func (s *archiveSettings) addFlags() {
	flag.StringVar(&s.url, "archive-url", "", "The archive's bucket, as https://HOST/BUCKET[/PREFIX]. Empty means no archive.")
	flag.StringVar(&s.region, "archive-region", "", "The bucket's region. Empty asks its server.")
	flag.StringVar(&s.address, "archive-bind-address", "", "Where to serve the archive to the API server. Empty means nowhere.")
	flag.StringVar(&s.tlsDir, "archive-tls-dir", "", "A folder with tls.crt and tls.key for that. Empty means a self-signed certificate.")
	flag.DurationVar(&s.keep, "archive-keep", 24*time.Hour, "How long an archived task keeps its output in the cluster.")
	flag.DurationVar(&s.patience, "archive-patience", 5*time.Minute, "How long a namespace's deletion waits for a bucket that is down.")
	s.limit.Quantity = resource.MustParse("1Gi")
	flag.Var(&s.limit, "history-limit", "What ended tasks may hold in etcd before the oldest lose their output; 0 for no limit.")
}

func (s *archiveSettings) setup(mgr manager.Manager, artifacts *artifact.Store) error {
	if s.keep < 0 || s.patience < 0 || s.limit.Sign() < 0 {
		return errors.New("--archive-keep, --archive-patience and --history-limit cannot be negative")
	}
	options := controller.ArchiveOptions{Artifacts: artifacts, Keep: s.keep, Limit: s.limit.Value(), Patience: s.patience}
	if s.url == "" {
		return controller.SetupArchive(mgr, options)
	}
	keys, err := bucket.KeysFromEnvironment()
	if err != nil {
		return err
	}
	if options.Bucket, err = bucket.Open(s.url, s.region, keys); err != nil {
		return err
	}
	if s.address != "" {
		err = options.Bucket.Serve(mgr, s.address, s.tlsDir)
	}
	return errors.Join(err, controller.SetupArchive(mgr, options))
}
