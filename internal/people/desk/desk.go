// Package desk is what a person does with tasks, with that person's own credentials: list, follow,
// decide, cancel and repeat them. The terminal and the page both work through it.
package desk

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/record/artifact"
)

// Scheme knows the kinds of Kubernetes and of Reins.
var Scheme = func() *runtime.Scheme {
	utilruntime.Must(reins.AddToScheme(scheme.Scheme))
	return scheme.Scheme
}()

// Desk is one person's connection to a cluster.
type Desk struct {
	client.WithWatch
	tables    *rest.RESTClient
	artifacts *artifact.Store
	person    person
}

// New makes a Desk. It does not contact the cluster yet.
func New(config *rest.Config) (*Desk, error) {
	config = rest.CopyConfig(config)
	// An export reads an Artifact for each step, which client-go's 5 requests a second would drag out.
	config.QPS = -1
	connection, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	objects, err := client.NewWithWatch(config, client.Options{Scheme: Scheme, HTTPClient: connection})
	if err != nil {
		return nil, err
	}
	config.APIPath, config.GroupVersion = "/apis", &reins.GroupVersion
	config.NegotiatedSerializer = serializer.NewCodecFactory(Scheme).WithoutConversion()
	tables, err := rest.RESTClientForConfigAndClient(config, connection)
	return &Desk{WithWatch: objects, tables: tables, artifacts: artifact.NewStore(objects)}, err
}

// Step finds a step, or says which there are.
func Step(task *reins.AgentTask, id string) (*reins.StepStatus, error) {
	if step := task.Status.Step(id); step != nil {
		return step, nil
	}
	var ids []string
	for i := range task.Status.Steps {
		ids = append(ids, task.Status.Steps[i].ID)
	}
	if len(ids) == 0 {
		return nil, fmt.Errorf("task %s has no steps", task.Name)
	}
	return nil, fmt.Errorf("task %s has no step %q; it has %s", task.Name, id, view.Line(strings.Join(ids, ", ")))
}
