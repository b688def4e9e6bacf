// Command manager runs the Reins controllers and the alert receiver.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/manager/controller"
	"reins.dev/reins/internal/manager/sandbox"
	"reins.dev/reins/internal/manager/telemetry"
	"reins.dev/reins/internal/model/provider"
	"reins.dev/reins/internal/record/artifact"
)

type settings struct {
	manager                         manager.Options
	toolboxImage, namespaces        string
	stepDefaults                    sandbox.Defaults
	receiverAddress, receiverTLSDir string
	archive                         archiveSettings
}

func main() {
	var s settings
	flag.StringVar(&s.toolboxImage, "toolbox-image", "", "The image that holds reins-step and the built-in tools. Required.")
	flag.Func("step-defaults", "Labels, annotations, scheduling, pull secrets and resources for the pods of all steps, as JSON.", s.stepDefaults.Set)
	flag.StringVar(&s.namespaces, "namespaces", "", "The namespaces to serve, with commas between. Empty means all.")
	flag.BoolVar(&s.manager.LeaderElection, "leader-elect", true, "Run tasks only while holding the lease. Without it, run just one manager.")
	flag.StringVar(&s.manager.LeaderElectionID, "leader-election-id", "reins-manager", "The name of the lease. Each shard needs its own.")
	flag.StringVar(&s.manager.Metrics.BindAddress, "metrics-bind-address", ":8080", "Where to serve metrics; 0 for nowhere.")
	flag.StringVar(&s.manager.HealthProbeBindAddress, "health-probe-bind-address", ":8081", "Where to serve /healthz and /readyz.")
	flag.StringVar(&s.manager.PprofBindAddress, "pprof-bind-address", "", "Where to serve profiles. Empty means nowhere.")
	flag.StringVar(&s.receiverAddress, "receiver-bind-address", ":8082", "Where to receive alerts; 0 for nowhere.")
	flag.StringVar(&s.receiverTLSDir, "receiver-tls-dir", "", "A folder with tls.crt and tls.key for the receiver. Empty means plain HTTP.")
	s.archive.addFlags()
	var logging zap.Options
	logging.BindFlags(flag.CommandLine)
	flag.Parse()
	logger := zap.New(zap.UseFlagOptions(&logging))
	log.SetLogger(logger)
	klog.SetLogger(logger)

	if err := run(signals.SetupSignalHandler(), s); err != nil {
		logger.Error(err, "The manager stopped")
		os.Exit(1)
	}
}

func run(ctx context.Context, s settings) error {
	if s.toolboxImage == "" {
		return errors.New("--toolbox-image is required")
	}
	// The chart sets GOMEMLIMIT to the container's limit, which must also hold what the garbage collector does not count.
	debug.SetMemoryLimit(debug.SetMemoryLimit(-1) / 4 * 3)
	mgr, err := newManager(s)
	if err != nil {
		return err
	}
	streams, err := sandbox.NewStreams(mgr.GetConfig())
	if err != nil {
		return err
	}
	observer, err := telemetry.Setup(ctx, mgr)
	if err != nil {
		return fmt.Errorf("setting up telemetry: %w", err)
	}
	artifacts := artifact.NewStore(mgr.GetClient())
	if err := errors.Join(
		s.archive.setup(mgr, artifacts),
		controller.Setup(ctx, mgr, controller.Options{
			ToolboxImage: s.toolboxImage, StepDefaults: s.stepDefaults, WholeCluster: s.namespaces == "",
			KeepSetups: s.archive.url != "", Artifacts: artifacts,
			Streams: streams, Models: provider.New(), Observers: []controller.Observer{observer},
		}),
		controller.SetupTriggers(ctx, mgr, s.receiverAddress, s.receiverTLSDir, s.namespaces == ""),
		controller.SetupNotifications(mgr),
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("cache", func(request *http.Request) error {
			if !mgr.GetCache().WaitForCacheSync(request.Context()) {
				return errors.New("the cache has not synced")
			}
			return nil
		}),
	); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func newManager(s settings) (manager.Manager, error) {
	cluster, err := config.GetConfig()
	if err != nil {
		return nil, err
	}
	cluster.QPS = -1 // The API server's own fairness does the limiting.
	// Beside the API server, time is dearer than bytes, and an Artifact comes back whole in the answer to its write.
	cluster.DisableCompression = true
	options := s.manager
	options.Scheme = runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(options.Scheme), reins.AddToScheme(options.Scheme)); err != nil {
		return nil, err
	}
	// A leader that is stopped hands over within a second, and one that crashes within about ten.
	options.LeaderElectionNamespace, options.LeaderElectionReleaseOnCancel = os.Getenv("POD_NAMESPACE"), true
	options.LeaseDuration, options.RenewDeadline, options.RetryPeriod = new(10*time.Second), new(8*time.Second), new(time.Second)
	controller.Configure(&options, strings.FieldsFunc(s.namespaces, func(r rune) bool { return r == ',' || r == ' ' }))
	return manager.New(cluster, options)
}
