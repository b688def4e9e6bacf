package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// What a Trigger records on a task that alerts started.
const (
	// LabelIncident is the same on every task of one incident.
	LabelIncident = "reins.dev/incident"
	// LabelRouted holds the UID of the Trigger in reins-shared that made a task in a team's namespace, and cannot own it.
	LabelRouted = "reins.dev/routed"
	// AnnotationFiring lists hashes of the incident's alerts that have not been resolved.
	AnnotationFiring = "reins.dev/firing"
	// AnnotationReceived is when one of them was last received, to within an hour.
	AnnotationReceived = "reins.dev/received"
	// AnnotationRetry is on a task that ended before it could investigate. It says when the incident is due another.
	AnnotationRetry = "reins.dev/retry"
	// AnnotationPause is on the task after such a one. It says how long the pause was, so that the next can be longer.
	AnnotationPause = "reins.dev/pause"
)

// TriggerSpec turns alerts or a schedule into tasks.
// +kubebuilder:validation:XValidation:rule="has(self.alertmanager) != has(self.schedule)",message="set exactly one of alertmanager and schedule"
type TriggerSpec struct {
	// Alertmanager takes alerts from Alertmanager or Grafana.
	// +optional
	Alertmanager *AlertSource `json:"alertmanager,omitempty"`
	// Schedule creates tasks at set times.
	// +optional
	Schedule *Schedule `json:"schedule,omitempty"`
	// Task is the spec of the tasks to create. Its input and session may hold {{ expressions }} over alert and alerts.
	Task AgentTaskSpec `json:"task"`
	// Suspend stops new tasks. The alerts and runs that it holds back are counted, and not made up for.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
	// HistoryLimit is how many finished tasks to keep, besides those that hold a cooldown, await a retry or owe a notification.
	// Unset means 50.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	// +optional
	HistoryLimit int32 `json:"historyLimit,omitempty"`
}

// AlertSource says which alerts start a task.
type AlertSource struct {
	// TokenSecretRef holds the token that senders must give, as a bearer token or as the password of basic authentication.
	TokenSecretRef SecretKeyRef `json:"tokenSecretRef"`
	// Matchers must all hold for an alert to count. Unset takes every alert.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	Matchers []Matcher `json:"matchers,omitempty"`
	// RouteBy sends each alert to the enrolled namespace that the first of these labels names. All other alerts get
	// their task here. It works only in reins-shared. Unset keeps every task in the Trigger's namespace.
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:items:MaxLength=256
	// +listType=atomic
	// +optional
	RouteBy []string `json:"routeBy,omitempty"`
	// GroupBy lists the labels that tell one incident from another. Unset means every label but the severity
	// and those that only tell replicas apart, with a pod or a Job standing for its workload.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=256
	// +listType=atomic
	// +optional
	GroupBy []string `json:"groupBy,omitempty"`
	// Cooldown is how long after an incident's task has ended its alerts start no other. Unset means 1h,
	// or 24h for alerts that have been firing ever since. It does not hold back a more severe alert, and a task
	// that failed before it could investigate is tried again sooner.
	// +optional
	Cooldown Duration `json:"cooldown,omitempty"`
	// SeverityLabel is the label that ranks alerts. Unset means severity.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	SeverityLabel string `json:"severityLabel,omitempty"`
	// Severities are that label's values, most severe first. Any other ranks last. Unset means critical, error, warning, info.
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=63
	// +listType=atomic
	// +optional
	Severities []string `json:"severities,omitempty"`
	// MaxRunning is how many of the Trigger's tasks run at once, unless task.queue is set. Unset means 5.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxRunning int32 `json:"maxRunning,omitempty"`
	// MaxQueued refuses a new incident, with 503, while this many tasks that are at least as severe wait to start.
	// Tasks queued behind one that waits for a person do not count. Unset means 50.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	// +optional
	MaxQueued int32 `json:"maxQueued,omitempty"`
}

// MatchType is how a label is compared.
// +kubebuilder:validation:Enum="=";"!=";"=~";"!~"
type MatchType string

// The comparisons.
const (
	MatchEqual     MatchType = "="
	MatchNotEqual  MatchType = "!="
	MatchRegexp    MatchType = "=~"
	MatchNotRegexp MatchType = "!~"
)

// Matcher tests one label, as in Alertmanager. A missing label counts as empty.
type Matcher struct {
	// Name of the label.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Name string `json:"name"`
	// MatchType is =, !=, =~ or !~. Unset means =.
	// +optional
	MatchType MatchType `json:"matchType,omitempty"`
	// Value is a text, or an RE2 expression that must match the whole label.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Value string `json:"value,omitempty"`
}

// Schedule says when tasks start. A run that comes due while the last one has not ended is skipped.
type Schedule struct {
	// Cron is a five-field cron expression, a word such as @daily, or an interval such as @every 10m.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Cron string `json:"cron"`
	// TimeZone is an IANA name, such as Asia/Shanghai. Unset means UTC.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	TimeZone string `json:"timeZone,omitempty"`
	// StartingDeadline is how late a run may start. Of the runs missed while the manager was down, only the last
	// is made up for, and only within this time. Unset means 1h.
	// +optional
	StartingDeadline Duration `json:"startingDeadline,omitempty"`
}

// AlertCounts says what became of the alerts received. An alert counts each time that it is sent.
type AlertCounts struct {
	// Started counts the alerts that started a task: one for each task, not counting those that the Trigger itself tried again.
	// +optional
	Started int64 `json:"started"`
	// Folded counts the alerts of an incident whose task had not ended.
	// +optional
	Folded int64 `json:"folded"`
	// Suppressed counts the alerts held back by a cooldown or by suspend.
	// +optional
	Suppressed int64 `json:"suppressed"`
	// Unmatched counts the alerts that the matchers left out.
	// +optional
	Unmatched int64 `json:"unmatched"`
	// Resolved counts the alerts that had stopped firing.
	// +optional
	Resolved int64 `json:"resolved"`
	// Refused counts the alerts that the sender was told to send again, because no task could be stored.
	// +optional
	Refused int64 `json:"refused"`
}

// ScheduleStatus says where a schedule stands.
type ScheduleStatus struct {
	// NextTime is when the next run is due.
	// +optional
	NextTime *metav1.Time `json:"nextTime,omitempty"`
	// LastTime is when the latest run that started was due.
	// +optional
	LastTime *metav1.Time `json:"lastTime,omitempty"`
	// LastTask is that run's task.
	// +optional
	LastTask string `json:"lastTask,omitempty"`
	// Skipped counts the times that a due run did not start. One outage counts once.
	// +optional
	Skipped int64 `json:"skipped,omitempty"`
	// LastSkip says when and why that last happened.
	// +optional
	LastSkip string `json:"lastSkip,omitempty"`
}

// TriggerStatus says whether a Trigger works, and what it has done.
type TriggerStatus struct {
	Health `json:",inline"`
	// Alerts says what became of the alerts received.
	// +optional
	Alerts AlertCounts `json:"alerts,omitzero"`
	// Schedule says where the schedule stands.
	// +optional
	Schedule ScheduleStatus `json:"schedule,omitzero"`
}

// Trigger turns alerts or a schedule into tasks, which it owns.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=reins
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="the name labels the Trigger's tasks, so it can have at most 63 characters"
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="Started",type=integer,JSONPath=".status.alerts.started"
// +kubebuilder:printcolumn:name="Folded",type=integer,JSONPath=".status.alerts.folded"
// +kubebuilder:printcolumn:name="Suppressed",type=integer,JSONPath=".status.alerts.suppressed"
// +kubebuilder:printcolumn:name="Next",type=string,JSONPath=".status.schedule.nextTime"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=".metadata.creationTimestamp"
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].message"
type Trigger struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec describes the Trigger.
	Spec TriggerSpec `json:"spec"`
	// Status says what it has done.
	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status TriggerStatus `json:"status,omitzero"`
}

// TriggerList is a list of Triggers.
// +kubebuilder:object:root=true
type TriggerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Trigger `json:"items"`
}

func init() { kinds = append(kinds, &Trigger{}, &TriggerList{}) }
