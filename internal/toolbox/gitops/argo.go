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

	"k8s.io/apimachinery/pkg/runtime/schema"

	"reins.dev/reins/internal/toolbox/tool"
)

var applications = schema.GroupVersionResource{Group: "argoproj.io", Version: "v1alpha1", Resource: "applications"}

type argoSource struct {
	Source
	Chart, Ref string
	Plugin     json.RawMessage
}

type argoRevision struct {
	Revision  string
	Revisions []string
}

func (r argoRevision) commits() []string {
	if r.Revision != "" {
		return []string{r.Revision}
	}
	return r.Revisions
}

type application struct {
	Spec struct {
		Source      *argoSource
		Sources     []argoSource
		Destination struct{ Namespace string }
		SyncPolicy  struct{ Automated *struct{ Enabled *bool } }
	}
	Status struct {
		Sync struct {
			argoRevision
			Status string
		}
		Health         struct{ Status string }
		Conditions     []struct{ Type, Message string }
		OperationState struct {
			Phase, Message string
			SyncResult     argoRevision
		}
		History []struct {
			argoRevision
			DeployedAt time.Time
		}
		Resources []ID
	}
}

// application looks where Argo CD is usually installed, since an object names only the Applications that are elsewhere.
func (r reader) application(ctx context.Context, claim Claim, object ID) (*Owner, error) {
	namespaces := []string{"argocd", "argo-cd", "openshift-gitops", object.Namespace}
	if given := cmp.Or(claim.Namespace, tool.Setting("ARGOCD_NAMESPACE")); given != "" {
		namespaces = []string{given}
	}
	var unreadable error
	for _, claim.Namespace = range namespaces {
		var app application
		switch err := r.get(ctx, applications, claim.Namespace, claim.Name, &app); {
		case err == nil:
			return app.owner(claim), nil
		case errors.Is(err, ErrUnreadable):
			unreadable = cmp.Or(unreadable, err)
		case !errors.Is(err, errMissing):
			return nil, err
		}
	}
	return nil, cmp.Or(unreadable, errMissing)
}

func (a application) owner(claim Claim) *Owner {
	status := a.Status
	o := &Owner{Claim: claim, State: strings.Trim(status.Sync.Status+", "+status.Health.Status, ", "), inventory: status.Resources}
	for _, condition := range status.Conditions {
		if strings.HasSuffix(condition.Type, "Error") {
			o.Errors = append(o.Errors, condition.Type+": "+condition.Message)
		}
	}
	if operation := status.OperationState; operation.Phase == "Failed" || operation.Phase == "Error" {
		o.Errors, o.Failed = append(o.Errors, "the last sync failed: "+operation.Message), operation.SyncResult.commits()
	}
	for _, entry := range slices.Backward(status.History) {
		if len(entry.commits()) > 0 {
			o.Syncs = append(o.Syncs, Sync{entry.commits(), entry.DeployedAt})
		}
	}
	// A commit that changes nothing is in sync without an entry in the history.
	if now := status.Sync.commits(); status.Sync.Status == "Synced" && len(now) > 0 && (len(o.Syncs) == 0 || !slices.Equal(o.Syncs[0].Commits, now)) {
		o.Syncs = slices.Insert(o.Syncs, 0, Sync{Commits: now})
	}
	if automated := a.Spec.SyncPolicy.Automated; automated == nil || automated.Enabled != nil && !*automated.Enabled {
		o.Held = "it syncs only when a person tells it to"
	}
	sources := a.Spec.Sources
	if len(sources) == 0 && a.Spec.Source != nil {
		sources = []argoSource{*a.Spec.Source}
	}
	o.NoSource = errors.New("it has no source in Git")
	for _, s := range sources {
		if s.Path == "" && s.Chart == "" && s.Ref != "" {
			continue
		}
		if err := s.resolve(sources); err != nil {
			o.NoSource = err
			continue
		}
		s.Namespace, s.Application = a.Spec.Destination.Namespace, claim.Name
		o.Sources = append(o.Sources, s.Source)
	}
	return o
}

// resolve turns each $REF/FILE into a path in the repository, and refuses a source that Git alone does not describe.
func (s *argoSource) resolve(all []argoSource) error {
	switch {
	case s.Chart != "" || strings.HasPrefix(s.Repository, "oci://"):
		return errors.New("its chart or manifests come from a Helm or OCI registry, and only what is in Git can be rendered")
	case len(s.Plugin) > 0 && string(s.Plugin) != "null":
		return errors.New("it is rendered by a plugin, and no plugin is run")
	}
	for i, file := range s.Helm.ValueFiles {
		ref, path, _ := strings.Cut(file, "/")
		if !strings.HasPrefix(ref, "$") {
			continue
		}
		if !slices.ContainsFunc(all, func(other argoSource) bool {
			return "$"+other.Ref == ref && RepositoryKey(other.Repository) == RepositoryKey(s.Repository) && other.Branch == s.Branch
		}) {
			return fmt.Errorf("its values file %q is not in the chart's own repository and branch", file)
		}
		s.Helm.ValueFiles[i] = "/" + path
	}
	return nil
}
