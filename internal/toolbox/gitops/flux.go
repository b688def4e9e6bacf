package gitops

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	kustomizations  = schema.GroupVersionResource{Group: "kustomize.toolkit.fluxcd.io", Version: "v1", Resource: "kustomizations"}
	helmReleases    = schema.GroupVersionResource{Group: "helm.toolkit.fluxcd.io", Version: "v2", Resource: "helmreleases"}
	gitRepositories = schema.GroupVersionResource{Group: "source.toolkit.fluxcd.io", Version: "v1", Resource: "gitrepositories"}
)

type sourceRef struct{ Kind, Namespace, Name string }

type fluxStatus struct {
	ObservedGeneration int64
	Conditions         []metav1.Condition
	Inventory          struct{ Entries []struct{ ID string } }
}

func (s fluxStatus) owner(claim Claim, suspended bool) *Owner {
	o := &Owner{Claim: claim}
	if ready := meta.FindStatusCondition(s.Conditions, "Ready"); ready != nil {
		o.State = map[metav1.ConditionStatus]string{"True": "Ready", "False": "NOT Ready", "Unknown": "Reconciling"}[ready.Status]
		if ready.Status == metav1.ConditionFalse {
			o.Errors = []string{ready.Reason + ": " + ready.Message}
		}
	}
	if suspended {
		o.Held = "it is suspended"
	}
	for _, entry := range s.Inventory.Entries {
		if parts := strings.Split(entry.ID, "_"); len(parts) == 4 {
			o.inventory = append(o.inventory, ID{Namespace: parts[0], Name: parts[1], Group: parts[2], Kind: parts[3]})
		}
	}
	return o
}

// commitOf reads a revision such as main@sha1:0123abcd.
func commitOf(revision string) []string {
	return []string{revision[strings.LastIndexAny(revision, ":/")+1:]}
}

func (r reader) kustomization(ctx context.Context, claim Claim) (*Owner, error) {
	var k struct {
		Spec struct {
			SourceRef                                     sourceRef
			Path, TargetNamespace, NamePrefix, NameSuffix string
			Suspend                                       bool
			Images                                        []struct{ Name, NewName, NewTag, Digest string }
			Patches                                       json.RawMessage
			Components                                    []string
			PostBuild                                     *struct{}
		}
		Status struct {
			fluxStatus
			LastAppliedRevision, LastAttemptedRevision string
		}
	}
	if err := r.get(ctx, kustomizations, claim.Namespace, claim.Name, &k); err != nil {
		return nil, err
	}
	spec, o := k.Spec, k.Status.owner(claim, k.Spec.Suspend)
	if k.Status.LastAppliedRevision != "" {
		o.Syncs = []Sync{{Commits: commitOf(k.Status.LastAppliedRevision)}}
	}
	if len(o.Errors) > 0 && k.Status.LastAttemptedRevision != k.Status.LastAppliedRevision {
		o.Failed = commitOf(k.Status.LastAttemptedRevision)
	}
	source, err := r.gitSource(ctx, spec.SourceRef, o)
	if err != nil {
		o.NoSource = err
		return o, nil //nolint:nilerr // Its state is worth having without its source.
	}
	source.Path, source.Flux, source.Substitutes = spec.Path, true, spec.PostBuild != nil
	source.Kustomize = Kustomize{Namespace: spec.TargetNamespace, NamePrefix: spec.NamePrefix, NameSuffix: spec.NameSuffix, Patches: spec.Patches, Components: spec.Components}
	for _, image := range spec.Images {
		reference := strings.TrimSuffix(cmp.Or(image.NewName, image.Name)+":"+image.NewTag, ":")
		source.Kustomize.Images = append(source.Kustomize.Images, image.Name+"="+strings.TrimSuffix(reference+"@"+image.Digest, "@"))
	}
	o.Sources = []Source{source}
	return o, nil
}

// gitSource reads a GitRepository, and adds its trouble to its user's.
func (r reader) gitSource(ctx context.Context, ref sourceRef, user *Owner) (Source, error) {
	if ref.Kind != "GitRepository" {
		return Source{}, fmt.Errorf("its source is of the kind %s, and only what is in Git can be rendered", ref.Kind)
	}
	var repository struct {
		Spec struct {
			URL     string
			Ref     struct{ Branch, Tag, Semver, Name, Commit string }
			Suspend bool
		}
		Status fluxStatus
	}
	if err := r.get(ctx, gitRepositories, cmp.Or(ref.Namespace, user.Namespace), ref.Name, &repository); err != nil {
		return Source{}, fmt.Errorf("its source is GitRepository %s, and %w", ref.Name, err)
	}
	state := repository.Status.owner(Claim{}, repository.Spec.Suspend)
	user.Errors, user.Held = append(user.Errors, state.Errors...), cmp.Or(user.Held, state.Held)
	at := repository.Spec.Ref
	branch, isBranch := strings.CutPrefix(at.Name, "refs/heads/")
	if pin := cmp.Or(at.Commit, at.Name, at.Semver, at.Tag); pin != "" && (!isBranch || at.Commit != "") {
		return Source{}, fmt.Errorf("its source is pinned to %q, so it would not follow a merge", pin)
	}
	return Source{Repository: repository.Spec.URL, Branch: cmp.Or(branch, at.Branch, "master")}, nil
}

// helmRelease has the source of the Kustomization that applies it, since that is where its values are.
func (r reader) helmRelease(ctx context.Context, claim Claim, object ID) (*Owner, error) {
	var release struct {
		Metadata metav1.ObjectMeta
		Spec     struct {
			Chart           struct{ Spec struct{ SourceRef sourceRef } }
			TargetNamespace string
			Suspend         bool
		}
		Status fluxStatus
	}
	if err := r.get(ctx, helmReleases, claim.Namespace, claim.Name, &release); err != nil {
		return nil, err
	}
	o := release.Status.owner(claim, release.Spec.Suspend)
	o.Busy = release.Status.ObservedGeneration < release.Metadata.Generation || o.State == "Reconciling"
	// Older versions of Flux keep no inventory of a release.
	if len(o.inventory) == 0 && cmp.Or(release.Spec.TargetNamespace, claim.Namespace) == object.Namespace {
		o.inventory = []ID{object}
	}
	claims := Claims(&release.Metadata)
	at := slices.IndexFunc(claims, func(c Claim) bool { return c.Kind == Kustomization })
	if at < 0 {
		o.NoSource = errors.New("no Flux Kustomization applies it, so it is not known where in Git its values are")
		return o, nil
	}
	id := ID{helmReleases.Group, "HelmRelease", claim.Namespace, claim.Name}
	parent, err := Find(ctx, r.cluster, claims[at], id)
	if err != nil {
		o.NoSource = err
		return o, nil //nolint:nilerr // Its state is worth having without its source.
	}
	chart, err := r.gitSource(ctx, release.Spec.Chart.Spec.SourceRef, &Owner{Claim: claim})
	o.Syncs, o.Failed, o.Sources, o.NoSource = parent.Syncs, parent.Failed, parent.Sources, parent.NoSource
	o.Errors, o.Held = append(o.Errors, parent.Errors...), cmp.Or(o.Held, parent.Held)
	for i, s := range o.Sources {
		o.Sources[i].Release = &Release{id, err == nil && RepositoryKey(chart.Repository) == RepositoryKey(s.Repository) && chart.Branch == s.Branch}
	}
	return o, nil
}
