package kube

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"

	"reins.dev/reins/internal/toolbox/kube/diagnosis"
	"reins.dev/reins/internal/toolbox/tool"
)

// parseName reads NAME or KIND/NAME, and returns the kinds that it may mean. kindName is empty if none was given.
func (c *client) parseName(given string) (kinds []kind, kindName, name string, err error) {
	prefix, name, qualified := strings.Cut(strings.TrimSpace(given), "/")
	if !qualified {
		return targetKinds, "", prefix, nil
	}
	k, err := c.kindNamed(prefix)
	if err != nil {
		return nil, "", "", fmt.Errorf("%w; give NAME or KIND/NAME, and the namespace as its own argument", err)
	}
	return []kind{k}, k.String(), name, nil
}

// get returns the object of one kind that has the name.
func (c *client) get(ctx context.Context, k kind, name string) (*unstructured.Unstructured, error) {
	objects, err := c.allNamed(ctx, name, []kind{k})
	if err != nil {
		return nil, err
	}
	return objects[0], nil
}

// lookUp finds the object that NAME or KIND/NAME means. Of several workloads with one name it takes one that is
// not healthy, and says so.
func (c *client) lookUp(ctx context.Context, name string, kinds []kind) (*unstructured.Unstructured, error) {
	name = strings.TrimSpace(name)
	if prefix, rest, qualified := strings.Cut(name, "/"); qualified {
		bare, _, _ := strings.Cut(prefix, ".")
		if k, ok := among(kinds, bare); ok {
			return c.get(ctx, k, rest)
		}
		return nil, fmt.Errorf("%q is not one of the kinds %v; give NAME or KIND/NAME, and the namespace as its own argument", prefix, kinds)
	}
	objects, err := c.allNamed(ctx, name, kinds)
	if err != nil {
		return nil, err
	}
	workloads := slices.DeleteFunc(slices.Clone(objects), func(object *unstructured.Unstructured) bool { return workloadOf(object) == nil })
	if len(workloads) < 2 {
		return objects[0], nil
	}
	chosen := workloads[max(slices.IndexFunc(workloads, func(object *unstructured.Unstructured) bool { return !isReady(object) }), 0)]
	for _, other := range workloads {
		if other != chosen {
			c.printf("(This is %s. For %s, give the name %s/%s.)", title(chosen), title(other), strings.ToLower(other.GetKind()), name)
		}
	}
	return chosen, nil
}

// allNamed returns the objects that have a name, in the order of their kinds, or an error that says what to try.
// If every namespace was asked about, the client is from then on in the one that has the name.
func (c *client) allNamed(ctx context.Context, name string, kinds []kind) (objects []*unstructured.Unstructured, err error) {
	name = strings.TrimSpace(name)
	if name == "" {
		return nil, errors.New("name is empty")
	}
	if c.namespace == everywhere && kinds[0].namespaced() {
		if err := c.enterNamespaceOf(ctx, name, kinds); err != nil {
			return nil, err
		}
	}
	for _, k := range kinds {
		if object, err := c.resource(k).Get(ctx, name, metav1.GetOptions{}); err == nil {
			objects = append(objects, object)
		} else if !apierrors.IsNotFound(err) && len(objects) == 0 {
			return nil, err
		}
	}
	if len(objects) == 0 {
		return nil, c.notFound(ctx, name, kinds)
	}
	return objects, nil
}

func (c *client) enterNamespaceOf(ctx context.Context, name string, kinds []kind) error {
	namespaces, remark, err := c.locate(ctx, name, kinds)
	switch {
	case err != nil:
		return err
	case len(namespaces) == 0:
		return fmt.Errorf("%w. %s", c.nearest(ctx, name, kinds), remark)
	case len(namespaces) > 1:
		return fmt.Errorf("%q is in several namespaces, so name one of them: %s", name, strings.Join(first(namespaces, 12), ", "))
	}
	c.namespace = namespaces[0]
	fmt.Fprintf(c.Notes, "%s is in namespace %s.\n", name, c.namespace)
	return nil
}

// locate returns the namespaces that have an object of that name.
func (c *client) locate(ctx context.Context, name string, kinds []kind) (namespaces []string, remark string, err error) {
	options := metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", name).String()}
	remark, err = c.inEachNamespace(ctx, func(namespace string) error {
		return c.eachName(ctx, namespace, kinds, options, func(ref diagnosis.Ref) { namespaces = append(namespaces, ref.Namespace) })
	})
	return slices.Compact(slices.Sorted(slices.Values(namespaces))), remark, err
}

// eachName goes through the objects of some kinds. Unless one is asked for by name, it leaves out those that
// another of those kinds controls.
func (c *client) eachName(ctx context.Context, namespace string, kinds []kind, options metav1.ListOptions, visit func(diagnosis.Ref)) error {
	options.LabelSelector = notSteps
	for _, k := range kinds {
		if err := each(ctx, c.metadata.Resource(k.Resource).Namespace(namespace).List, options, func(item *metav1.PartialObjectMetadata) {
			if owner := metav1.GetControllerOf(item); owner != nil && len(kinds) > 1 && options.FieldSelector == "" {
				if _, listed := among(kinds, owner.Kind); listed {
					return
				}
			}
			visit(diagnosis.RefTo(k.String(), item))
		}); err != nil {
			return err
		}
	}
	return nil
}

func what(kinds []kind) string {
	if _, ok := among(kinds, "service"); ok && len(kinds) > 1 {
		return "workload, service or pod"
	} else if len(kinds) > 1 {
		return "workload"
	}
	return kinds[0].String()
}

// notFound says where an object is that is not here, or else which names are nearest.
func (c *client) notFound(ctx context.Context, name string, kinds []kind) error {
	if kinds[0].namespaced() {
		if elsewhere, _, _ := c.locate(ctx, name, kinds); len(elsewhere) > 0 {
			return fmt.Errorf("namespace %s has no %s %q; it is in namespace %s", c.namespace, what(kinds), name, strings.Join(first(elsewhere, 8), ", "))
		}
	}
	return c.nearest(ctx, name, kinds)
}

func (c *client) nearest(ctx context.Context, name string, kinds []kind) error {
	var names []string
	list := func(namespace string) error {
		return c.eachName(ctx, namespace, kinds, metav1.ListOptions{}, func(ref diagnosis.Ref) { names = append(names, ref.Name) })
	}
	if !kinds[0].namespaced() {
		if err := list(""); err != nil {
			return fmt.Errorf("no %s %q", what(kinds), name)
		}
		return tool.NotFound(what(kinds), name, names)
	}
	if _, err := c.inScope(ctx, list); err != nil {
		return fmt.Errorf("in %s: no %s %q", c.where(), what(kinds), name)
	}
	return fmt.Errorf("in %s: %w", c.where(), tool.NotFound(what(kinds), name, names))
}
