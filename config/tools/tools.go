// Package tools holds the manifests of the built-in Tools.
package tools

import (
	"embed"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Sets has a file SET.yaml for each set: its Tools, and any identity that they run as. None names a namespace.
//
//go:embed *.yaml
var Sets embed.FS

// Binding gives a set's ClusterRole to the service account of the same name in a namespace. A manifest cannot do
// that without naming the namespace.
func Binding(role, namespace string) *rbacv1.ClusterRoleBinding {
	return &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: role + "-" + namespace},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: role}},
	}
}
