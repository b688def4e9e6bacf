package kube

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"

	"reins.dev/reins/internal/toolbox/tool"
)

// everywhere stands for every namespace that the identity can read.
const everywhere = "*"

// pageSize bounds the objects that one request brings into memory.
const pageSize = 250

// each goes through a whole list, a page at a time.
func each[List runtime.Object, Item runtime.Object](ctx context.Context, list func(context.Context, metav1.ListOptions) (List, error),
	options metav1.ListOptions, visit func(Item),
) error {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return list(ctx, options)
	})
	pages.PageSize, pages.PageBufferSize = pageSize, 0
	return pages.EachListItemWithAlloc(ctx, options, func(item runtime.Object) error {
		visit(item.(Item))
		return nil
	})
}

// namespaces returns the labels of each namespace, or nil if the identity may not list them.
func (c *client) namespaces(ctx context.Context) (map[string]labels.Set, error) {
	all := map[string]labels.Set{}
	err := each(ctx, c.CoreV1().Namespaces().List, metav1.ListOptions{}, func(n *corev1.Namespace) { all[n.Name] = n.Labels })
	if apierrors.IsForbidden(err) {
		return nil, nil
	}
	return all, err
}

// checkNamespace fails for a namespace that does not exist, in which every list would be empty.
func (c *client) checkNamespace(ctx context.Context) error {
	if c.namespace == c.home || c.namespace == everywhere {
		return nil
	}
	_, err := c.CoreV1().Namespaces().Get(ctx, c.namespace, metav1.GetOptions{})
	if apierrors.IsForbidden(err) {
		// Every namespace has this account. An identity that may read neither is refused by its next request.
		if _, err = c.CoreV1().ServiceAccounts(c.namespace).Get(ctx, "default", metav1.GetOptions{}); apierrors.IsForbidden(err) {
			return nil
		}
	}
	if !apierrors.IsNotFound(err) {
		return err
	}
	if all, _ := c.namespaces(ctx); len(all) > 0 {
		return tool.NotFound("namespace", c.namespace, slices.Collect(maps.Keys(all)))
	}
	return fmt.Errorf("no namespace %q; leave it out for %s", c.namespace, c.home)
}

// inScope calls read for the namespace that was asked about. For every namespace, it returns a remark on those
// that could not be read.
func (c *client) inScope(ctx context.Context, read func(namespace string) error) (remark string, err error) {
	if c.namespace != everywhere {
		return "", read(c.namespace)
	}
	return c.inEachNamespace(ctx, read)
}

// inEachNamespace calls read once for the whole cluster or, if that is refused, for each namespace.
func (c *client) inEachNamespace(ctx context.Context, read func(namespace string) error) (remark string, err error) {
	if tool.Shared() {
		return fmt.Sprintf("Only namespace %s was read, to which this task keeps.", c.home), read(c.home)
	}
	if err := read(metav1.NamespaceAll); !apierrors.IsForbidden(err) {
		return "", err
	}
	all, err := c.namespaces(ctx)
	if err != nil {
		return "", err
	}
	if all == nil {
		return fmt.Sprintf("Only namespace %s was read, since this Tool may not list the others. Name one to try it.", c.home), read(c.home)
	}
	var refused []string
	var refusal error
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if err := read(name); apierrors.IsForbidden(err) {
			refused, refusal = append(refused, name), err
		} else if err != nil {
			return "", err
		}
	}
	switch len(refused) {
	case 0:
		return "", nil
	case len(all):
		return "", refusal
	}
	return "This Tool may not read the namespaces " + strings.Join(first(refused, 8), ", ") + ".", nil
}

// checkTeam refuses what another team owns, where the API server would not: its usage, or a connection to its pods.
func (c *client) checkTeam(namespace string) error {
	if tool.Shared() && namespace != c.home && namespace != everywhere {
		return tool.OutsideTeam("namespace " + namespace)
	}
	return nil
}

func (c *client) remark(remark string) {
	if remark != "" {
		c.printf("(%s)", remark)
	}
}

// where names what was asked about.
func (c *client) where() string {
	if c.namespace == everywhere {
		return "the namespaces that were read"
	}
	return "namespace " + c.namespace
}
