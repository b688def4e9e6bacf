// Package v1alpha1 holds the resources of the reins.dev API group.
//
// +kubebuilder:object:generate=true
// +groupName=reins.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "reins.dev", Version: "v1alpha1"}

// kinds is filled by the file that defines each kind.
var kinds []runtime.Object

// AddToScheme registers every kind of this API.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, kinds...)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
