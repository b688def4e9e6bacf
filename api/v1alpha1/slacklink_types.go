package v1alpha1

import (
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SlackLinkSpec joins two identities.
// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a link cannot be changed: create another"
type SlackLinkSpec struct {
	// Member is the Slack member's ID.
	// +kubebuilder:validation:Pattern=`^[A-Z0-9]{2,32}$`
	Member string `json:"member"`
	// Code is what the bot gave that member. It works once, within 10 minutes.
	// +kubebuilder:validation:MaxLength=128
	Code string `json:"code"`
	// User is the creator's own identity, as kubectl auth whoami prints it. An admission policy refuses any other.
	User LinkedUser `json:"user"`
}

// LinkedUser is a Kubernetes identity.
type LinkedUser struct {
	// Username is the user's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=340
	Username string `json:"username"`
	// UID is the user's UID. Unset means that the authenticator gives none.
	// +kubebuilder:validation:MaxLength=340
	// +optional
	UID string `json:"uid,omitempty"`
	// Groups are the user's groups at the time of the link.
	// +kubebuilder:validation:MaxItems=512
	// +kubebuilder:validation:items:MaxLength=340
	// +listType=atomic
	// +optional
	Groups []string `json:"groups,omitempty"`
	// Extra is what else the authenticator says of the user, such as the scopes of a token.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Extra map[string]authenticationv1.ExtraValue `json:"extra,omitempty"`
}

// SlackLink lets a Slack member ask and decide as a Kubernetes user, until it expires. kubectl reins link creates it.
// Delete it to end that at once.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:printcolumn:name="Member",type=string,JSONPath=".spec.member"
// +kubebuilder:printcolumn:name="User",type=string,JSONPath=".spec.user.username"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=".metadata.creationTimestamp"
type SlackLink struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the link.
	Spec SlackLinkSpec `json:"spec"`
}

// SlackLinkList is a list of SlackLinks.
// +kubebuilder:object:root=true
type SlackLinkList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []SlackLink `json:"items"`
}

func init() { kinds = append(kinds, &SlackLink{}, &SlackLinkList{}) }
