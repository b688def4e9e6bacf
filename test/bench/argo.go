package main

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"reins.dev/reins/test/harness"
)

var argoVersion = schema.GroupVersion{Group: "argoproj.io", Version: "v1alpha1"}

const argoExecutorRole = `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: executor}
rules: [{apiGroups: [argoproj.io], resources: [workflowtaskresults], verbs: [create, patch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: executor}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: executor}
subjects: [{kind: ServiceAccount, name: default}]
`

func hasArgo(cluster *harness.Cluster) bool {
	_, err := cluster.RESTMapper().RESTMapping(argoVersion.WithKind("Workflow").GroupKind())
	return err == nil
}

// timeArgo is from creating the Workflows to their last success, in one run, as that takes minutes.
// Argo treats all images alike, so one time serves both.
func (b *bench) timeArgo(ctx context.Context, w workload) (time.Duration, error) {
	if took, ok := b.argoTimes[w.name]; ok {
		return took, nil
	}
	// By default, Argo's pods do not meet the restricted level.
	namespace := &corev1.Namespace{}
	namespace.Name = b.namespace
	if err := b.merge(ctx, namespace, `{"metadata":{"labels":null}}`); err != nil {
		return 0, err
	}
	if err := b.ApplyYAML(ctx, b.namespace, argoExecutorRole); err != nil {
		return 0, err
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(argoVersion.WithKind("WorkflowList"))

	workflows := make([]client.Object, w.tasks)
	for i := range workflows {
		workflows[i] = b.workflow(fmt.Sprint("run-", i), w.steps)
	}
	took, err := b.timeAll(ctx, list, workflows, workflowSucceeded)
	if err != nil {
		return 0, err
	}
	if err := b.DeleteAllOf(ctx, b.workflow("", nil), client.InNamespace(b.namespace)); err != nil {
		return 0, err
	}
	b.argoTimes[w.name] = took
	return took, b.awaitQuiet(ctx)
}

func (b *bench) workflow(name string, steps []step) *unstructured.Unstructured {
	type object = map[string]any
	var tasks, templates []any
	for _, s := range steps {
		tasks = append(tasks, object{"name": s.id, "template": s.id, "dependencies": s.after})
		templates = append(templates, object{"name": s.id, "container": object{
			"image": busybox, "command": []string{"sh", "-c", s.script}, "resources": stepResources,
		}})
	}
	return &unstructured.Unstructured{Object: object{
		"apiVersion": argoVersion.String(), "kind": "Workflow", "metadata": object{"namespace": b.namespace, "name": name},
		"spec": object{"entrypoint": "main", "templates": append(templates, object{"name": "main", "dag": object{"tasks": tasks}})},
	}}
}

func workflowSucceeded(object client.Object) (bool, error) {
	status, _, _ := unstructured.NestedMap(object.(*unstructured.Unstructured).Object, "status")
	if status["phase"] == "Failed" || status["phase"] == "Error" {
		return false, fmt.Errorf("%v: %v", status["phase"], status["message"])
	}
	return status["phase"] == "Succeeded", nil
}
