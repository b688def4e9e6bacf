package kube

import (
	"context"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kubectl/pkg/polymorphichelpers"
)

// RolloutHistory lists a workload's revisions, each with what it changed.
var RolloutHistory = program(func(c *client, ctx context.Context, args named) error {
	object, err := c.lookUp(ctx, args.Name, rollingKinds)
	if err != nil {
		return err
	}
	lines, err := c.historyLines(object, 10, 10)
	c.section("Revisions of "+title(object)+", the current one first", lines)
	return err
})

type revision struct {
	number   int64
	template map[string]any
	note     string
}

// revisions returns the newest first.
func (c *client) revisions(object *unstructured.Unstructured) ([]revision, error) {
	viewer, err := polymorphichelpers.HistoryViewerFor(object.GroupVersionKind().GroupKind(), c)
	if err != nil {
		return nil, err
	}
	history, err := viewer.GetHistory(c.namespace, object.GetName())
	if err != nil {
		return nil, err
	}
	var revisions []revision
	for _, number := range slices.Backward(slices.Sorted(maps.Keys(history))) {
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(history[number])
		if err != nil {
			return nil, err
		}
		r := revision{number: number}
		r.template, _, _ = unstructured.NestedMap(content, "spec", "template")
		unstructured.RemoveNestedField(r.template, "metadata", "labels", appsv1.DefaultDeploymentUniqueLabelKey)
		if set, ok := history[number].(*appsv1.ReplicaSet); ok {
			r.note = fmt.Sprintf(" (first made %s ago, %d/%d ready)", age(set.CreationTimestamp.Time), set.Status.ReadyReplicas, set.Status.Replicas)
			if reason := set.Annotations[polymorphichelpers.ChangeCauseAnnotation]; reason != "" {
				r.note += fmt.Sprintf(" %q", brief(reason, 120))
			}
		}
		revisions = append(revisions, r)
	}
	return revisions, nil
}

func (c *client) historyLines(object *unstructured.Unstructured, most, mostChanges int) ([]string, error) {
	revisions, err := c.revisions(object)
	for _, r := range revisions {
		hideVariables(r.template)
	}
	var lines []string
	for i, r := range revisions[:min(len(revisions), most)] {
		lines = append(lines, fmt.Sprintf("revision %d%s", r.number, r.note))
		if i+1 < len(revisions) {
			for _, change := range first(changes("", revisions[i+1].template, r.template), mostChanges) {
				lines = append(lines, "  "+brief(change, maxMessage))
			}
		}
	}
	return lines, err
}
