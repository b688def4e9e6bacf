package kube

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kubectl/pkg/polymorphichelpers"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/toolbox/kube/diagnosis"
)

// RolloutHistory lists a workload's revisions, each with what it changed.
var RolloutHistory = reading(func(c *client, ctx context.Context, args named) error {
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
	// made is zero if it is not known.
	made time.Time
}

// revisions returns the newest first.
func (c *client) revisions(object *unstructured.Unstructured) ([]revision, error) {
	viewer, err := polymorphichelpers.HistoryViewerFor(object.GroupVersionKind().GroupKind(), c)
	if err != nil {
		return nil, err
	}
	history, err := viewer.GetHistory(object.GetNamespace(), object.GetName())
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
			r.made = set.CreationTimestamp.Time
			// A rollback uses an old ReplicaSet again, under a new number.
			if set.Annotations[revisionAnnotation+"-history"] != "" {
				r.made = time.Time{}
			}
			r.note = fmt.Sprintf(" (first made %s ago, %d/%d ready)", diagnosis.Between(set.CreationTimestamp.Time, time.Now()), set.Status.ReadyReplicas, set.Status.Replicas)
			if reason := set.Annotations[polymorphichelpers.ChangeCauseAnnotation]; reason != "" {
				r.note += fmt.Sprintf(" %q", mask.Line(reason, 120))
			}
		}
		revisions = append(revisions, r)
	}
	return revisions, nil
}

func (c *client) historyLines(object *unstructured.Unstructured, most, mostChanges int) ([]string, error) {
	revisions, err := c.revisions(object)
	var lines []string
	for i, r := range revisions[:min(len(revisions), most)] {
		lines = append(lines, fmt.Sprintf("revision %d%s", r.number, r.note))
		if i+1 < len(revisions) {
			for _, change := range first(templateChanges(revisions[i+1], r), mostChanges) {
				lines = append(lines, "  "+change)
			}
		}
	}
	return lines, err
}

// rollouts returns what each revision changed, the newest first. The oldest has no changes.
func (c *client) rollouts(object *unstructured.Unstructured) ([]diagnosis.Rollout, error) {
	revisions, err := c.revisions(object)
	rollouts := make([]diagnosis.Rollout, len(revisions))
	for i, r := range revisions {
		rollouts[i] = diagnosis.Rollout{Revision: r.number, Time: r.made}
		if i+1 < len(revisions) {
			rollouts[i].Previous, rollouts[i].Changes = revisions[i+1].number, templateChanges(revisions[i+1], r)
		}
	}
	if len(rollouts) > 0 && rollouts[0].Time.IsZero() {
		for _, entry := range object.GetManagedFields() {
			if entry.Time != nil && entry.Time.After(rollouts[0].Time) && slices.Contains(ownedFields(entry), "spec.template") {
				rollouts[0].Time = entry.Time.Time
			}
		}
	}
	return rollouts, err
}

// templateChanges shows no credential, but says if one has changed.
func templateChanges(before, after revision) []string {
	wrap := func(r revision) *unstructured.Unstructured { return &unstructured.Unstructured{Object: r.template} }
	lines := visibleChanges(wrap(before), wrap(after))
	for i, line := range lines {
		lines[i] = mask.Line(strings.TrimPrefix(line, "spec."), maxMessage)
	}
	return lines
}
