// Package simulated runs the real controllers against a real API server, with a stand-in for the nodes.
package simulated

import (
	"context"
	"errors"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"reins.dev/reins/internal/manager/controller"
	"reins.dev/reins/internal/model/provider"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/test/harness"
)

// Cluster is an API server with Reins' CRDs, and Nodes.
type Cluster struct {
	*harness.Cluster
	*Nodes

	environment *envtest.Environment
	stopNodes   func() error
}

// Start starts a Cluster from the programs in $KUBEBUILDER_ASSETS.
func Start() (*Cluster, error) { return start(harness.NewEnvironment()) }

func start(environment *envtest.Environment) (*Cluster, error) {
	rest, err := environment.Start()
	if err != nil {
		return nil, err
	}
	c := &Cluster{environment: environment}
	if c.Cluster, err = harness.New(rest); err == nil {
		c.Nodes = &Nodes{runners: map[string]*runner{}}
		c.stopNodes, err = c.run(manager.Options{}, c.setup)
	}
	if err != nil {
		return nil, errors.Join(err, environment.Stop())
	}
	return c, nil
}

// Stop ends the Cluster. Its managers must be stopped first.
func (c *Cluster) Stop() error { return errors.Join(c.stopNodes(), c.environment.Stop()) }

// StartManager runs the controllers for the given namespaces, or for all. They see the cluster through
// the client that options makes, if it makes one.
func (c *Cluster) StartManager(options manager.Options, namespaces ...string) (stop func() error, err error) {
	controller.Configure(&options, namespaces)
	return c.run(options, func(ctx context.Context, mgr manager.Manager) error {
		return controller.Setup(ctx, mgr, controller.Options{
			ToolboxImage: "reins.invalid/toolbox", Artifacts: artifact.NewStore(mgr.GetClient()), Streams: c.Nodes, Models: provider.New(),
		})
	})
}

func (c *Cluster) run(options manager.Options, setup func(context.Context, manager.Manager) error) (func() error, error) {
	options.Scheme, options.Metrics, options.Controller = c.Scheme(), server.Options{BindAddress: "0"}, config.Controller{SkipNameValidation: new(true)}
	mgr, err := manager.New(c.Config, options)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	if err := setup(ctx, mgr); err != nil {
		cancel()
		return nil, err
	}
	stopped := make(chan error, 1)
	go func() { stopped <- mgr.Start(ctx) }()
	return sync.OnceValue(func() error {
		cancel()
		return <-stopped
	}), nil
}
