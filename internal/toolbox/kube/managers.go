package kube

import (
	"cmp"
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/toolbox/gitops"
	"reins.dev/reins/internal/toolbox/kube/diagnosis"
)

const (
	// maxOwners bounds the Argo CD and Flux objects that one step reads.
	maxOwners = 5
	gitAdvice = "A lasting fix goes through Git: git-history, then revert-commit or propose-change, if you have them. A live change is for an emergency."
)

var reverts = map[string]string{
	gitops.Application:   "that Git sets: within seconds with self-heal, else at the next sync",
	gitops.Kustomization: "that Git sets at its next interval",
	gitops.HelmRelease:   "that the chart sets: at its next interval with drift detection, else at the next upgrade",
}

// managers names what keeps an object in line with a source of its own, and what that does to a change.
func managers(object *unstructured.Unstructured) (found []string) {
	for _, claim := range gitops.Claims(object) {
		found = append(found, claim.String()+", which will revert a change to any field "+reverts[claim.Kind])
	}
	if owner := metav1.GetControllerOf(object); owner != nil && object.GetKind() != "Pod" {
		found = append(found, owner.Kind+" "+plainKey(owner.Name)+", whose controller may revert a change")
	}
	return found
}

// deployed is an object with the owner that it names.
type deployed struct {
	id    gitops.ID
	claim gitops.Claim
}

func (d deployed) ref() diagnosis.Ref {
	return diagnosis.Ref{Kind: d.id.Kind, Namespace: d.id.Namespace, Name: d.id.Name}
}

// noteOwner remembers that an object comes from Git, if it says so.
func (s *survey) noteOwner(k kind, object metav1.Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, claim := range gitops.Claims(object) {
		s.deployed = append(s.deployed, deployed{gitops.ID{Group: k.Resource.Group, Kind: k.String(), Namespace: object.GetNamespace(), Name: object.GetName()}, claim})
	}
}

// readOwners says how the owners of the wanted objects are doing, and passes each that could be read to visit.
func (s *survey) readOwners(ctx context.Context, wanted func(diagnosis.Ref) bool, visit func(*gitops.Owner)) (lines []string) {
	slices.SortStableFunc(s.deployed, func(a, b deployed) int { return cmp.Compare(a.ref().From(""), b.ref().From("")) })
	var seen []gitops.Claim
	for _, d := range s.deployed {
		if !wanted(d.ref()) || slices.Contains(seen, d.claim) {
			continue
		}
		if seen = append(seen, d.claim); len(seen) > maxOwners {
			s.gap("the state of further Argo CD or Flux objects", nil)
			break
		}
		owner, err := gitops.Find(ctx, s.dynamic, d.claim, d.id)
		intro := d.ref().From(s.namespace) + " is deployed from Git by " + d.claim.String()
		switch {
		case errors.Is(err, gitops.ErrUnreadable):
			lines = append(lines, intro+", whose state this Tool may not read.")
		case err != nil:
			lines = append(lines, mask.Line(err.Error(), maxMessage)+".")
		default:
			lines = append(lines, intro+": "+owner.Summary()+".")
			visit(owner)
		}
	}
	if len(lines) > 0 {
		lines = append(lines, gitAdvice)
	}
	return lines
}
