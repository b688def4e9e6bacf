package v1alpha1

// NotificationEvent is a moment in a task that is worth a message.
// +kubebuilder:validation:Enum=WaitingHuman;Succeeded;Failed
type NotificationEvent string

// The events.
const (
	NotifyWaitingHuman NotificationEvent = "WaitingHuman"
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
	// Events lists when to send. Unset means all of them.
	// +kubebuilder:validation:MaxItems=3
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
}
