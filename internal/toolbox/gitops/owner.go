// Package gitops reads the Argo CD and Flux objects that deploy a workload. It needs no Git.
package gitops

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/tool"
)

// The kinds of owner.
const (
	Application   = "Argo CD application"
	Kustomization = "Flux Kustomization"
	HelmRelease   = "Flux HelmRelease"
)

// Claim is the owner that an object's labels or annotations name. They get copied, so only the owner can confirm it.
type Claim struct{ Kind, Namespace, Name string }

func (c Claim) String() string { return c.Kind + " " + text.Line(c.Name, 253) }

// Claims returns the owners that an object names.
func Claims(object metav1.Object) (claims []Claim) {
	const fluxReconcile = "kustomize.toolkit.fluxcd.io/reconcile"
	labels, annotations := object.GetLabels(), object.GetAnnotations()
	application, _, _ := strings.Cut(annotations["argocd.argoproj.io/tracking-id"], ":")
	application = cmp.Or(application, labels["argocd.argoproj.io/instance"])
	// Before version 3, Argo CD tracked by a label that Helm charts also set.
	if slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return strings.HasPrefix(entry.Manager, "argocd-") }) {
		application = cmp.Or(application, labels["app.kubernetes.io/instance"])
	}
	if namespace, name, elsewhere := strings.Cut(application, "_"); elsewhere {
		claims = append(claims, Claim{Application, namespace, name})
	} else if application != "" {
		claims = append(claims, Claim{Application, "", application})
	}
	if name := labels["kustomize.toolkit.fluxcd.io/name"]; name != "" && cmp.Or(annotations[fluxReconcile], labels[fluxReconcile]) != "disabled" {
		claims = append(claims, Claim{Kustomization, cmp.Or(labels["kustomize.toolkit.fluxcd.io/namespace"], object.GetNamespace()), name})
	}
	if name := labels["helm.toolkit.fluxcd.io/name"]; name != "" {
		claims = append(claims, Claim{HelmRelease, cmp.Or(labels["helm.toolkit.fluxcd.io/namespace"], object.GetNamespace()), name})
	}
	return claims
}

// Owner is what keeps objects in line with Git, and how it is doing.
type Owner struct {
	Claim
	// State is in the owner's own words, such as "OutOfSync, Degraded".
	State  string
	Errors []string
	// Syncs are those that succeeded, the newest first. Failed has the commits of the latest, if that did not.
	Syncs  []Sync
	Failed []string
	// Busy is true while a HelmRelease has not caught up with its spec.
	Busy bool
	// Held says why a merge would not be applied by itself.
	Held string
	// Sources may render its objects. If there are none, NoSource says why.
	Sources  []Source
	NoSource error

	inventory []ID
}

// Sync is one application of Git. It has a commit for each source. Its time is zero if that is not known.
type Sync struct {
	Commits []string
	Time    time.Time
}

// Short is the usual short form of a commit's name.
func Short(commit string) string { return text.Line(text.Head(commit, 8), 8) }

// Summary says in one line how the owner is doing.
func (o *Owner) Summary() string {
	parts := []string{mask.Line(cmp.Or(o.State, "no state yet"), 100)}
	if len(o.Syncs) > 0 {
		parts = append(parts, "last synced commit "+Short(o.Syncs[0].Commits[0]))
	}
	if o.Held != "" {
		parts = append(parts, o.Held)
	}
	for _, message := range o.Errors[:min(len(o.Errors), 3)] {
		parts = append(parts, "ERROR: "+mask.Line(message, 300))
	}
	return strings.Join(parts, "; ")
}

// ErrUnreadable marks an owner that the identity has no right to read.
var ErrUnreadable = errors.New("this Tool may not read it")

// Find reads a claimed owner, and confirms that its inventory has the object.
func Find(ctx context.Context, cluster dynamic.Interface, claim Claim, object ID) (owner *Owner, err error) {
	r := reader{cluster}
	switch claim.Kind {
	case Application:
		owner, err = r.application(ctx, claim, object)
	case Kustomization:
		owner, err = r.kustomization(ctx, claim)
	default:
		owner, err = r.helmRelease(ctx, claim, object)
	}
	if err != nil {
		return nil, fmt.Errorf("%s names %s as its owner, but %w", object, claim, err)
	}
	if !slices.Contains(owner.inventory, object) {
		return nil, fmt.Errorf("%s names %s as its owner, but is not in its inventory", object, claim)
	}
	if tool.Shared() && len(owner.Errors) > 0 && slices.ContainsFunc(owner.inventory, func(id ID) bool { return id.Namespace != "" && id.Namespace != object.Namespace }) {
		owner.Errors = []string{"it is not shown, since the owner also deploys other namespaces"}
	}
	return owner, nil
}

type reader struct{ cluster dynamic.Interface }

var errMissing = errors.New("it does not exist")

func (r reader) get(ctx context.Context, resource schema.GroupVersionResource, namespace, name string, into any) error {
	object, err := r.cluster.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	switch {
	case apierrors.IsForbidden(err):
		return fmt.Errorf("%w (an administrator can grant get on %s in namespace %s)", ErrUnreadable, resource.GroupResource(), text.Line(namespace, 63))
	case apierrors.IsNotFound(err):
		return errMissing
	case err != nil:
		return err
	}
	return json.Unmarshal([]byte(text.JSON(object.Object)), into)
}

// RepositoryKey is the same for the HTTPS and the SSH address of a repository.
func RepositoryKey(address string) string {
	address = strings.ToLower(strings.TrimSpace(address))
	_, rest, hasScheme := strings.Cut(address, "://")
	if !hasScheme {
		rest = strings.Replace(address, ":", "/", 1)
	}
	host, path, _ := strings.Cut(rest, "/")
	host, _, _ = strings.Cut(host[strings.LastIndex(host, "@")+1:], ":")
	return host + "/" + strings.TrimSuffix(strings.Trim(path, "/"), ".git")
}
