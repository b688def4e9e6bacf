package kube

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/kubectl/pkg/polymorphichelpers"

	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/tool"
)

// maxPreview keeps a preview whole for the approver: a change that they cannot see is refused.
const maxPreview = 100 << 10

// edit is a change to one object.
type edit struct {
	// summary says what is done, in the imperative.
	summary   string
	patchType types.PatchType
	patch     any
	// repeatable is true if applying the patch again changes nothing, which the check then relies on.
	repeatable bool
	// resizes is true if the number of pods changes, which takes effect even in a workload that is held.
	resizes bool
	// warnings are for the approver.
	warnings []string
}

func changing(p tool.Program) tool.Program {
	p.Changes = true
	return p
}

// change previews, makes or checks an edit, as the mode says.
func (c *client) change(ctx context.Context, args objectArgs, plan func(*unstructured.Unstructured) (edit, error)) error {
	k, before, err := c.object(ctx, args)
	if err != nil {
		return err
	}
	e, err := plan(before)
	if err != nil {
		return err
	}
	apply := func(dryRun ...string) ([]string, error) {
		after, err := c.resource(k).Patch(ctx, args.Name, e.patchType, []byte(text.JSON(e.patch)),
			metav1.PatchOptions{DryRun: dryRun, FieldManager: "reins", FieldValidation: metav1.FieldValidationStrict})
		if err != nil {
			return nil, err
		}
		return visibleChanges(before, after), nil
	}

	switch c.Mode {
	case tool.Preview:
		lines, err := apply(metav1.DryRunAll)
		if err != nil {
			return err
		}
		return c.preview(e.summary, before, lines, append(e.warnings, partitionWarning(before, lines)...)...)
	case tool.Verify:
		if err := c.awaitRollout(ctx, k, args.Name, e.resizes); err != nil || !e.repeatable {
			return err
		}
		if before, err = c.get(ctx, k, args.Name); err != nil {
			return err
		}
		lines, err := apply(metav1.DryRunAll)
		if err == nil && len(lines) > 0 {
			return fmt.Errorf("the change did not last; something has undone %s", lines[0])
		} else if err == nil {
			c.printf("The change is in place.")
		}
		return err
	}
	lines, err := apply()
	if err == nil {
		c.printf("Done: %s.", e.summary)
		c.section("Changes", lines)
	}
	return err
}

// intent is the part of an object that people set.
func intent(object *unstructured.Unstructured) map[string]any {
	content := withoutBookkeeping(object).Object
	delete(content, "status")
	return content
}

func visibleChanges(before, after *unstructured.Unstructured) []string {
	return maskedChanges(intent(before), intent(after))
}

// partitionWarning says if a StatefulSet would keep some of its pods from a new template.
func partitionWarning(object *unstructured.Unstructured, changes []string) []string {
	partition := field[int64](object, "spec", "updateStrategy", "rollingUpdate", "partition")
	if partition == 0 || !slices.ContainsFunc(changes, func(change string) bool { return strings.Contains(change, "spec.template.") }) {
		return nil
	}
	return []string{fmt.Sprintf("its partition is %d, so the pods with a lower number stay as they are", partition)}
}

// preview holds nothing that moves by itself, such as a time or a status, and a hash of all that people set.
func (c *client) preview(summary string, object *unstructured.Unstructured, lines []string, warnings ...string) error {
	if size := len(text.JSON(lines)); size > maxPreview {
		return fmt.Errorf("the change takes %d bytes to show, and a person can be shown %d; make it in parts", size, maxPreview)
	}
	c.printf("Will %s in namespace %s.", summary, c.namespace)
	if len(lines) == 0 {
		c.printf("It is already so; nothing would change.")
	}
	c.section("Changes", lines)
	for _, manager := range managers(object) {
		c.printf("Warning: it is managed by %s.", manager)
	}
	for _, warning := range warnings {
		c.printf("Warning: %s.", warning)
	}
	c.printf("Target state: %s", text.Hash(object.GetUID(), intent(object))[:16])
	return nil
}

// poll waits until done, through faults that may pass. Running out of time is not one of those.
func (c *client) poll(ctx context.Context, done wait.ConditionWithContextFunc) error {
	err := wait.PollUntilContextTimeout(ctx, 500*time.Millisecond, c.Wait, true, func(ctx context.Context) (bool, error) {
		ok, err := done(ctx)
		if tool.ExitCode(c.classify(err)) == tool.ExitTransient {
			return false, nil
		}
		return ok, err
	})
	if wait.Interrupted(err) {
		return errors.New("it is not ready after " + c.Wait.String())
	}
	return err
}

// awaitRollout waits until a workload runs what it is told to, and otherwise shows how it is.
func (c *client) awaitRollout(ctx context.Context, k kind, name string, resized bool) error {
	if !slices.ContainsFunc(rollingKinds, func(rolling kind) bool { return rolling.Resource == k.Resource }) {
		return nil
	}
	viewer, err := polymorphichelpers.StatusViewerFor(k.GroupVersionKind.GroupKind())
	if err != nil {
		return err
	}
	var object *unstructured.Unstructured
	err = c.poll(ctx, func(ctx context.Context) (bool, error) {
		current, err := c.resource(k).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		if object = current; isHeld(object) {
			return !resized || isReady(object), nil
		}
		// A missed progress deadline is an error here, but one from before a rollback stays until that is complete.
		_, done, _ := viewer.Status(object, 0)
		return done, nil
	})
	if object == nil {
		return err
	}
	line, _ := workloadState(object)
	c.printf("%s", line)
	if err == nil {
		if isHeld(object) {
			c.printf("It is paused or updates on delete, so no rollout was waited for.")
		}
		return nil
	}
	if t, err := c.targetOf(ctx, object); err == nil {
		c.section("Pods", podLines(t.pods, 3))
	}
	return fmt.Errorf("the change was made, but %w", err)
}

// isHeld reports whether a workload leaves its pods as they are when its template changes.
func isHeld(object *unstructured.Unstructured) bool {
	return field[bool](object, "spec", "paused") || field[string](object, "spec", "updateStrategy", "type") == "OnDelete"
}
