package desk

import (
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// lacksSelectors reports whether the server refused to select by a field. Kubernetes 1.30 cannot for custom resources.
func lacksSelectors(err error) bool {
	return apierrors.IsBadRequest(err) && strings.Contains(err.Error(), "field label not supported")
}

// List selects by fields itself where the server cannot.
func (d *Desk) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	err := d.WithWatch.List(ctx, list, options...)
	all := (&client.ListOptions{}).ApplyOptions(options)
	selector := all.FieldSelector
	if !lacksSelectors(err) || selector == nil {
		return err
	}
	all.FieldSelector = fields.Everything()
	if err := d.WithWatch.List(ctx, list, all); err != nil {
		return err
	}
	items, err := meta.ExtractList(list)
	if err != nil {
		return err
	}
	return meta.SetList(list, slices.DeleteFunc(items, func(item runtime.Object) bool { return !selects(selector, item) }))
}

func selects(selector fields.Selector, item runtime.Object) bool {
	// An object that was decoded can be converted.
	object, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(item)
	values := fields.Set{}
	for _, requirement := range selector.Requirements() {
		values[requirement.Field], _, _ = unstructured.NestedString(object, strings.Split(requirement.Field, ".")...)
	}
	return selector.Matches(values)
}
