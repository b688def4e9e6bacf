package kube

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// managers names what keeps an object in line with a source of its own, and what that does to a change.
func managers(object *unstructured.Unstructured) []string {
	labels, annotations := object.GetLabels(), object.GetAnnotations()
	var found []string

	application, _, _ := strings.Cut(annotations["argocd.argoproj.io/tracking-id"], ":")
	application = cmp.Or(application, labels["argocd.argoproj.io/instance"])
	// Before version 3, Argo CD tracked by a label that Helm charts also set.
	if slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return strings.HasPrefix(entry.Manager, "argocd-") }) {
		application = cmp.Or(application, labels["app.kubernetes.io/instance"])
	}
	if application != "" {
		found = append(found, "Argo CD application "+plainKey(application)+
			", which will revert a change to any field that Git sets: within seconds with self-heal, else at the next sync")
	}
	if name := labels["kustomize.toolkit.fluxcd.io/name"]; name != "" && cmp.Or(annotations[fluxReconcile], labels[fluxReconcile]) != "disabled" {
		found = append(found, "Flux Kustomization "+name+", which will revert a change to any field that Git sets at its next interval")
	}
	if name := labels["helm.toolkit.fluxcd.io/name"]; name != "" {
		found = append(found, "Flux HelmRelease "+name+
			", which will revert a change to any field that the chart sets: at its next interval with drift detection, else at the next upgrade")
	}
	if owner := metav1.GetControllerOf(object); owner != nil && object.GetKind() != "Pod" {
		found = append(found, owner.Kind+" "+plainKey(owner.Name)+", whose controller may revert a change")
	}
	return found
}

const fluxReconcile = "kustomize.toolkit.fluxcd.io/reconcile"
