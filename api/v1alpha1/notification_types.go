package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// NotificationEvent is a moment in a task that is worth a message.
// +kubebuilder:validation:Enum=WaitingHuman;Decided;Succeeded;Failed
type NotificationEvent string

// The events.
const (
	NotifyWaitingHuman NotificationEvent = "WaitingHuman"
	NotifyDecided      NotificationEvent = "Decided"
	NotifySucceeded    NotificationEvent = "Succeeded"
	NotifyFailed       NotificationEvent = "Failed"
)

// Notification sends a message about an Agent's tasks.
// +kubebuilder:validation:XValidation:rule="has(self.slack) != has(self.webhook)",message="set exactly one of slack and webhook"
type Notification struct {
	// Name identifies the notification in a task's status.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Events lists when to send: WaitingHuman, Decided, Succeeded or Failed. Unset means all of them.
	// +kubebuilder:validation:MaxItems=4
	// +listType=set
	// +optional
	Events []NotificationEvent `json:"events,omitempty"`
	// Slack sends to a Slack incoming webhook.
	// +optional
	Slack *Slack `json:"slack,omitempty"`
	// Webhook sends to any HTTP endpoint.
	// +optional
	Webhook *Webhook `json:"webhook,omitempty"`
}

// Slack is a Slack incoming webhook.
type Slack struct {
	// URLSecretRef holds the webhook's URL.
	URLSecretRef SecretKeyRef `json:"urlSecretRef"`
}

// Escaping says how a message's text is made harmless.
// +kubebuilder:validation:Enum=Chat;None
type Escaping string

// The kinds of escaping.
const (
	EscapeChat Escaping = "Chat"
	EscapeNone Escaping = "None"
)

// Webhook is an endpoint that takes a POST of JSON.
// +kubebuilder:validation:XValidation:rule="has(self.url) != has(self.urlSecretRef)",message="set exactly one of url and urlSecretRef"
type Webhook struct {
	// URL is the endpoint.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^https?://`
	// +optional
	URL string `json:"url,omitempty"`
	// URLSecretRef holds the endpoint, for URLs that are themselves secret.
	// +optional
	URLSecretRef *SecretKeyRef `json:"urlSecretRef,omitempty"`
	// Headers are added to the request.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	Headers []Header `json:"headers,omitempty"`
	// CABundle holds PEM certificates to trust besides the system's.
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	CABundle string `json:"caBundle,omitempty"`
	// Body is the JSON to send. Its strings may hold {{ expressions }} over message, such as {{ message.text }}.
	// Unset sends the message itself.
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	Body *runtime.RawExtension `json:"body,omitempty"`
	// Escape is Chat, which swaps the characters that make mentions and links for look-alikes, or None, for
	// an endpoint that renders no markup. Unset means Chat.
	// +optional
	Escape Escaping `json:"escape,omitempty"`
	// SuccessWhen is a CEL expression over response, the reply's JSON, for services that report errors with HTTP 200.
	// Unset means that any 2xx status is success.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	SuccessWhen string `json:"successWhen,omitempty"`
}

// Subscription records when a notification began to apply to one event. Nothing earlier is announced.
type Subscription struct {
	// Name is the notification's name.
	Name string `json:"name"`
	// Event is one of its events.
	Event NotificationEvent `json:"event"`
	// Since is when the manager first saw the two together.
	Since metav1.MicroTime `json:"since"`
}
