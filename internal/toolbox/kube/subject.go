package kube

import (
	"context"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/toolbox/gitops"
	"reins.dev/reins/internal/toolbox/tool"
)

// Subject is the object that a call of the set git is about. It gives that set the checks of a live change.
type Subject struct {
	*unstructured.Unstructured
	client *client
	kind   kind
}

// Lookup says which object is meant. With no kind, Name is a workload, a Service or KIND/NAME.
type Lookup struct {
	Namespace, Kind, Name string
	// MayBeAbsent accepts an object of a given kind that is not in the cluster.
	MayBeAbsent bool
}

func (l Lookup) namespace() string { return l.Namespace }

// WithSubject finds an object, and calls run with it.
func WithSubject(ctx context.Context, env tool.Env, lookup Lookup, run func(*Subject) error) error {
	return inNamespace(ctx, env, lookup, func(c *client, ctx context.Context, l Lookup) (err error) {
		if err := c.checkTeam(c.namespace); err != nil {
			return err
		}
		s := &Subject{client: c}
		if prefix, name, qualified := strings.Cut(l.Name, "/"); qualified {
			l.Kind, l.Name = prefix, name
		}
		if l.Kind == "" {
			if s.Unstructured, err = c.lookUp(ctx, l.Name, []kind{deployments, statefulSets, daemonSets, cronJobs, services, configMaps}); err != nil {
				return err
			}
			l.Kind = s.GetKind()
		}
		var known bool
		if s.kind, known = among(changingKinds, l.Kind); !known {
			if s.kind, err = c.kindNamed(l.Kind); err != nil {
				return err
			}
		}
		if s.Unstructured == nil && l.MayBeAbsent && c.namespace != everywhere {
			if _, err := c.resource(s.kind).Get(ctx, l.Name, metav1.GetOptions{}); apierrors.IsNotFound(err) {
				s.Unstructured = &unstructured.Unstructured{}
				s.SetGroupVersionKind(s.kind.GroupVersionKind)
				s.SetNamespace(c.namespace)
				s.SetName(l.Name)
			}
		}
		if s.Unstructured == nil {
			if s.Unstructured, err = c.get(ctx, s.kind, l.Name); err != nil {
				return err
			}
		}
		return run(s)
	})
}

// ID names the subject.
func (s *Subject) ID() gitops.ID {
	return gitops.ID{Group: s.kind.Resource.Group, Kind: s.GetKind(), Namespace: s.GetNamespace(), Name: s.GetName()}
}

// Owner returns what deploys the subject, or nil if it names nothing.
func (s *Subject) Owner(ctx context.Context) (owner *gitops.Owner, err error) {
	for _, claim := range gitops.Claims(s) {
		if owner, err = gitops.Find(ctx, s.client.dynamic, claim, s.ID()); err == nil {
			break
		}
	}
	return owner, err
}

// Live returns the object of the cluster that a manifest describes.
func (s *Subject) Live(ctx context.Context, manifest *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	resource, _ := meta.UnsafeGuessKindToResource(manifest.GroupVersionKind())
	return s.client.dynamic.Resource(resource).Namespace(manifest.GetNamespace()).Get(ctx, manifest.GetName(), metav1.GetOptions{})
}

// Foresee says what would fail if one manifest became the other, and what it had no right to check.
func (s *Subject) Foresee(ctx context.Context, before, after *unstructured.Unstructured) (warnings, unchecked []string, err error) {
	f, err := s.client.foresee(ctx, before, after)
	if err != nil || podsWanted(before) == podsWanted(after) {
		return f.warnings, f.unchecked, err
	}
	scaled, err := s.client.scalersOf(ctx, after)
	return append(f.warnings, scaled...), f.unchecked, err
}

// AwaitRollout waits until the subject, if it is a workload, runs its latest spec and has stayed up.
func (s *Subject) AwaitRollout(ctx context.Context) error {
	return s.client.awaitRollout(ctx, s.kind, s.GetName(), false)
}

// Rolls reports whether a kind has a rollout to wait for.
func Rolls(kind string) bool {
	_, rolls := among(rollingKinds, kind)
	return rolls
}

// Changes lists the fields in which two manifests differ, with credentials masked.
func Changes(before, after *unstructured.Unstructured) []string {
	return maskedChanges(before.Object, after.Object)
}

// Credentials returns the values in a manifest that must not be shown.
func Credentials(manifest *unstructured.Unstructured) (values []string) {
	replaceStrings(manifest.DeepCopy().Object, func(name, s string) any {
		if mask.Sensitive(name, s) {
			values = append(values, s)
		}
		return s
	})
	if manifest.GetKind() == "Secret" {
		for _, part := range []string{"data", "stringData"} {
			for _, value := range field[map[string]string](manifest, part) {
				values = append(values, value)
			}
		}
	}
	return values
}
