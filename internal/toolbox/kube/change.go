package kube

import (
	"context"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/gitops"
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
	// confined is true if the change is refused when it would give pods more than they have.
	confined bool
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
	if !k.namespaced() {
		return fmt.Errorf("a %s belongs to no namespace, and this Tool changes only what is in namespace %s", k, c.namespace)
	}
	args.Name = before.GetName()
	e, err := plan(before)
	if err != nil {
		return err
	}
	apply := func(dryRun ...string) (*unstructured.Unstructured, error) {
		return c.resource(k).Patch(ctx, args.Name, e.patchType, []byte(text.JSON(e.patch)),
			metav1.PatchOptions{DryRun: dryRun, FieldManager: "reins", FieldValidation: metav1.FieldValidationStrict})
	}
	if c.Mode == tool.Verify {
		if err := c.awaitRollout(ctx, k, args.Name, e.resizes); err != nil || !e.repeatable {
			return err
		}
		if before, err = c.get(ctx, k, args.Name); err != nil {
			return err
		}
	}
	after, err := apply(metav1.DryRunAll)
	if err != nil {
		return err
	}
	if c.Mode == tool.Verify {
		if lines := visibleChanges(before, after); len(lines) > 0 {
			return fmt.Errorf("the change did not last; something has undone %s", lines[0])
		}
		c.printf("The change is in place.")
		return nil
	}
	if err := CheckPrivilege(before, after); e.confined && err != nil {
		return err
	}
	if c.Mode == tool.Preview {
		f, err := c.foresee(ctx, before, after)
		if err != nil {
			return err
		}
		f.warnings = append(e.warnings, f.warnings...)
		return c.preview(e.summary, before, visibleChanges(before, after), f)
	}
	if after, err = apply(); err != nil {
		return err
	}
	c.printf("Done: %s.", e.summary)
	c.section("Changes", visibleChanges(before, after))
	for _, claim := range gitops.Claims(before) {
		c.printf("It is managed by %s, which may revert this. %s", claim, gitAdvice)
	}
	return nil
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

// preview holds nothing that moves by itself, such as a time or a status, and a hash of all that people set.
func (c *client) preview(summary string, object *unstructured.Unstructured, lines []string, f forecast) error {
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
	if len(gitops.Claims(object)) > 0 {
		c.printf("%s", gitAdvice)
	}
	for _, warning := range f.warnings {
		c.printf("Warning: %s.", warning)
	}
	if len(f.unchecked) > 0 {
		c.printf("Not checked, for lack of the right to look: whether %s.", strings.Join(f.unchecked, "; whether "))
	}
	c.printf("Target state: %s", text.Hash(object.GetUID(), intent(object))[:16])
	return nil
}
