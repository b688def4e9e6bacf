package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/config/tools"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/harness"
)

// Site is where a scenario is staged.
type Site struct {
	// Namespace is the task's, and Tools are the names of the Tools in it.
	Namespace string
	Tools     []string

	cluster  *harness.Cluster
	peer     string
	rewriter *httptest.Server
	// leftovers are the objects that deleting the namespaces would not remove.
	leftovers []client.Object
}

// NewSite returns a Site in a namespace that exists.
func NewSite(cluster *harness.Cluster, namespace string) *Site {
	return &Site{cluster: cluster, Namespace: namespace}
}

// Build stages a scenario in a new namespace, with its Tools. The Site must be cleared even after an error.
func Build(ctx context.Context, cluster *harness.Cluster, s Scenario) (*Site, error) {
	site := NewSite(cluster, "")
	var err error
	if site.Namespace, err = site.newNamespace(ctx, s, "eval"); err != nil {
		return site, err
	}
	if slices.ContainsFunc(s.Stages, func(stage Stage) bool { return strings.Contains(stage.Manifests, "${PEER}") }) {
		if site.peer, err = site.newNamespace(ctx, s, "platform"); err != nil {
			return site, err
		}
	}
	if site.Tools, err = Install(ctx, cluster, site.Namespace, s.Sets...); err != nil {
		return site, err
	}
	if s.Wide {
		binding := tools.Binding("reins-read", site.Namespace)
		binding.RoleRef.Name = "view"
		if err := createOwned(ctx, cluster, site.Namespace, binding); err != nil {
			return site, err
		}
	}
	return site, site.Stage(ctx, s)
}

func (site *Site) newNamespace(ctx context.Context, s Scenario, prefix string) (string, error) {
	name, err := site.cluster.NewNamespace(ctx, prefix)
	if err != nil || !s.Privileged {
		return name, err
	}
	return name, site.cluster.Patch(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}},
		client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "privileged"}}}`)))
}

// Stage applies each stage of a scenario, and waits for its symptom.
func (site *Site) Stage(ctx context.Context, s Scenario) error {
	for _, stage := range s.Stages {
		if err := site.apply(ctx, stage); err != nil {
			return fmt.Errorf("scenario %s: %w", s.Name, err)
		}
		err := wait.PollUntilContextTimeout(ctx, time.Second, 3*time.Minute, true, func(ctx context.Context) (bool, error) {
			state, err := site.state(ctx, cmp.Or(stage.Of, s.Workload))
			_, missing := Patterns{stage.Symptom}.Split(state)
			return len(missing) == 0, err
		})
		if err != nil {
			return fmt.Errorf("scenario %s never showed %q: %w", s.Name, stage.Symptom, err)
		}
	}
	return nil
}

func (site *Site) apply(ctx context.Context, stage Stage) error {
	manifests, err := site.withRewriter(strings.NewReplacer("${HERE}", site.Namespace, "${PEER}", site.peer).Replace(stage.Manifests))
	if err != nil {
		return err
	}
	if stage.Delete {
		return harness.EachManifest(site.Namespace, manifests, func(object *unstructured.Unstructured) error { return site.cluster.Delete(ctx, object) })
	}
	return cmp.Or(harness.EachManifest(site.Namespace, manifests, func(object *unstructured.Unstructured) error {
		if namespaced, _ := site.cluster.IsObjectNamespaced(object); !namespaced || len(object.GetFinalizers()) > 0 {
			site.leftovers = append(site.leftovers, object)
		}
		return nil
	}), site.cluster.ApplyYAML(ctx, site.Namespace, manifests))
}

// state is the JSON of the objects whose names begin with the prefix, and the logs of those that are pods.
func (site *Site) state(ctx context.Context, prefix string) (string, error) {
	var state strings.Builder
	for _, namespace := range slices.Compact([]string{site.Namespace, cmp.Or(site.peer, site.Namespace)}) {
		for _, list := range []client.ObjectList{
			&appsv1.DeploymentList{}, &batchv1.JobList{}, &autoscalingv2.HorizontalPodAutoscalerList{}, &corev1.PodList{}, &corev1.EventList{},
		} {
			if err := site.cluster.List(ctx, list, client.InNamespace(namespace)); err != nil {
				return "", err
			}
			items, err := meta.ExtractList(list)
			if err != nil {
				return "", err
			}
			for _, item := range items {
				if strings.HasPrefix(item.(client.Object).GetName(), prefix) {
					state.WriteString(site.describe(ctx, item.(client.Object)))
				}
			}
		}
	}
	return state.String(), nil
}

// describe leaves out specs, in which a script would show its symptom before it has run.
func (site *Site) describe(ctx context.Context, object client.Object) string {
	switch o := object.(type) {
	case *appsv1.Deployment:
		return text.JSON(o.Status)
	case *batchv1.Job:
		return text.JSON(o.Status)
	case *corev1.Pod:
		said := []byte(text.JSON(o.Status))
		for _, container := range slices.Concat(o.Spec.InitContainers, o.Spec.Containers) {
			// A container that has not started has no log.
			log, _ := site.cluster.Clientset.CoreV1().Pods(o.Namespace).GetLogs(o.Name, &corev1.PodLogOptions{Container: container.Name, TailLines: new(int64(10))}).DoRaw(ctx)
			said = append(said, log...)
		}
		return string(said)
	}
	return text.JSON(object)
}

// Clear starts to remove all that was staged.
func (site *Site) Clear(ctx context.Context) error {
	var errs []error
	for _, object := range site.leftovers {
		errs = append(errs, client.IgnoreNotFound(site.cluster.Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`)))),
			client.IgnoreNotFound(site.cluster.Delete(ctx, object)))
	}
	for _, namespace := range []string{site.Namespace, site.peer} {
		if namespace != "" {
			errs = append(errs, site.cluster.DeleteNamespace(ctx, namespace))
		}
	}
	if site.rewriter != nil {
		site.rewriter.Close()
	}
	return errors.Join(errs...)
}

// Install applies sets of built-in Tools, and returns the names of all Tools in the namespace.
func Install(ctx context.Context, cluster *harness.Cluster, namespace string, sets ...string) ([]string, error) {
	for _, set := range sets {
		manifests, err := fs.ReadFile(tools.Sets, set+".yaml")
		if err == nil {
			err = cluster.ApplyYAML(ctx, namespace, string(manifests))
		}
		if err == nil && set == "cluster" {
			err = createOwned(ctx, cluster, namespace, tools.Binding("reins-cluster", namespace))
		}
		if err != nil {
			return nil, err
		}
	}
	var list reins.ToolList
	err := cluster.List(ctx, &list, client.InNamespace(namespace))
	var names []string
	for _, tool := range list.Items {
		names = append(names, tool.Name)
	}
	return names, err
}

// createOwned creates an object of the whole cluster that goes when a namespace does.
func createOwned(ctx context.Context, cluster *harness.Cluster, namespace string, object client.Object) error {
	owner := &corev1.Namespace{}
	if err := cluster.Get(ctx, client.ObjectKey{Name: namespace}, owner); err != nil {
		return err
	}
	object.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: "v1", Kind: "Namespace", Name: namespace, UID: owner.UID}})
	return cluster.Create(ctx, object)
}
