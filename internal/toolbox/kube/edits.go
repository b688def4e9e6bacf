package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/kubectl/pkg/polymorphichelpers"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/tool"
)

func nested(value any, path ...string) any {
	for _, key := range slices.Backward(path) {
		value = map[string]any{key: value}
	}
	return value
}

func checkRolls(object *unstructured.Unstructured) error {
	if isHeld(object) {
		return fmt.Errorf("%s is paused or updates only on delete, so its pods would stay as they are; resume it, or delete its pods", title(object))
	}
	return nil
}

// RolloutRestart replaces a workload's pods as kubectl rollout restart does.
var RolloutRestart = changing(program(func(c *client, ctx context.Context, args objectArgs) error {
	// With whole seconds, two restarts in one second would be one.
	stamp := time.Now().UTC().Format(time.RFC3339Nano)
	if c.Mode == tool.Preview {
		stamp = "the time of the restart"
	}
	return c.change(ctx, args, func(object *unstructured.Unstructured) (edit, error) {
		return edit{
			summary: "restart the pods of " + title(object), patchType: types.MergePatchType,
			patch: nested(stamp, "spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/restartedAt"),
		}, checkRolls(object)
	})
}))

type undoArgs struct {
	objectArgs
	Revision int64 `json:"revision"`
}

// RolloutUndo gives a workload the pod template of an earlier revision.
var RolloutUndo = changing(program(func(c *client, ctx context.Context, args undoArgs) error {
	return c.change(ctx, args.objectArgs, func(object *unstructured.Unstructured) (edit, error) {
		if c.Mode == tool.Verify {
			return edit{}, nil // The revision has a new number by now.
		}
		revisions, err := c.revisions(object)
		if err != nil {
			return edit{}, err
		}
		var numbers []string
		for i, r := range revisions {
			if i == 0 && r.number == args.Revision {
				return edit{}, fmt.Errorf("revision %d is the one that %s has now; leave revision out for the one before it", r.number, title(object))
			}
			if r.number == args.Revision || args.Revision == 0 && i == 1 {
				cause, err := c.restoreCause(ctx, object, r.number)
				return edit{
					summary: fmt.Sprintf("roll %s back to revision %d", title(object), r.number), patchType: types.JSONPatchType,
					patch: append(cause, operation{"replace", "/spec/template", r.template}),
				}, cmp.Or(err, checkRolls(object))
			}
			numbers = append(numbers, fmt.Sprint(r.number))
		}
		if args.Revision == 0 {
			return edit{}, fmt.Errorf("%s has no earlier revision", title(object))
		}
		return edit{}, tool.NotFound("revision", fmt.Sprint(args.Revision), numbers)
	})
}))

// operation is one step of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// restoreCause gives a Deployment the change-cause of an earlier revision. Its controller would
// otherwise copy the cause of the change that is being undone onto the restored revision.
func (c *client) restoreCause(ctx context.Context, object *unstructured.Unstructured, revision int64) ([]operation, error) {
	if object.GetKind() != "Deployment" {
		return nil, nil
	}
	const key = polymorphichelpers.ChangeCauseAnnotation
	path := "/metadata/annotations/" + strings.ReplaceAll(key, "/", "~1")
	set, err := c.replicaSetOf(ctx, object, fmt.Sprint(revision))
	switch cause := set.Annotations[key]; {
	case err != nil || cause == object.GetAnnotations()[key]:
		return nil, err
	case cause == "":
		return []operation{{Op: "remove", Path: path}}, nil
	case len(object.GetAnnotations()) == 0:
		return []operation{{"add", "/metadata/annotations", map[string]string{key: cause}}}, nil
	default:
		return []operation{{"add", path, cause}}, nil
	}
}

type scaleArgs struct {
	objectArgs
	Replicas int32 `json:"replicas"`
}

// ScaleWorkload sets a workload's replicas.
var ScaleWorkload = changing(program(func(c *client, ctx context.Context, args scaleArgs) error {
	return c.change(ctx, args.objectArgs, func(object *unstructured.Unstructured) (edit, error) {
		e := edit{
			summary:   fmt.Sprintf("scale %s to %d", title(object), args.Replicas),
			patchType: types.MergePatchType, patch: nested(args.Replicas, "spec", "replicas"), repeatable: true, resizes: true,
		}
		if c.Mode != tool.Preview {
			return e, nil
		}
		var err error
		e.warnings, err = c.scalersOf(ctx, object)
		return e, err
	})
}))

// scalersOf warns of each autoscaler that sets a workload's replicas.
func (c *client) scalersOf(ctx context.Context, workload *unstructured.Unstructured) (warnings []string, err error) {
	scalers, err := c.AutoscalingV2().HorizontalPodAutoscalers(c.namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for _, scaler := range scalers.Items {
		if ref := scaler.Spec.ScaleTargetRef; ref.Kind == workload.GetKind() && ref.Name == workload.GetName() {
			warnings = append(warnings, "HorizontalPodAutoscaler "+scaler.Name+" sets its replicas, and will override this")
		}
	}
	return warnings, nil
}

type patchArgs struct {
	objectArgs
	Patch map[string]any `json:"patch"`
}

// PatchResource merges fields into an object, as kubectl patch does.
var PatchResource = changing(program(func(c *client, ctx context.Context, args patchArgs) error {
	return c.change(ctx, args.objectArgs, func(object *unstructured.Unstructured) (edit, error) {
		if object.GetKind() == "Secret" {
			return edit{}, errors.New("a Secret's values must not pass through a task")
		}
		if err := UnmaskPatch(args.Patch, object); err != nil {
			return edit{}, err
		}
		e := edit{summary: "patch " + title(object), patchType: types.MergePatchType, patch: args.Patch, repeatable: true, confined: true}
		if scheme.Scheme.Recognizes(object.GroupVersionKind()) {
			e.patchType = types.StrategicMergePatchType
		}
		return e, nil
	})
}))

// UnmaskPatch keeps a patch from writing the marker over a credential. It restores those in the files of a ConfigMap.
func UnmaskPatch(patch map[string]any, object *unstructured.Unstructured) error {
	refusal := errors.New("the patch has " + mask.Marker + " in it, which would overwrite a credential; " +
		"leave that field out, or in a ConfigMap's file, keep each masked line exactly as it was shown")
	rest := maps.Clone(patch)
	if data, ok := patch["data"].(map[string]any); ok {
		delete(rest, "data")
		for key, value := range data {
			if edited, isText := value.(string); isText {
				if data[key], ok = unmask(edited, field[string](object, "data", key)); !ok {
					return refusal
				}
			}
		}
	}
	if strings.Contains(text.JSON(rest), mask.Marker) {
		return refusal
	}
	return nil
}
