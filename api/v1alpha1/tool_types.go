package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Risk is how much harm a Tool can do. Low means that it changes nothing outside its workspace.
// +kubebuilder:validation:Enum=Low;Medium;High
type Risk string

// The levels of risk.
const (
	RiskLow    Risk = "Low"
	RiskMedium Risk = "Medium"
	RiskHigh   Risk = "High"
)

// ApprovalPolicy says whether a person must approve each call.
// +kubebuilder:validation:Enum=Never;Always
type ApprovalPolicy string

// The approval policies.
const (
	ApprovalNever  ApprovalPolicy = "Never"
	ApprovalAlways ApprovalPolicy = "Always"
)

// Network says what a step may connect to.
// +kubebuilder:validation:Enum=None;Open
type Network string

// The network settings.
const (
	NetworkNone Network = "None"
	NetworkOpen Network = "Open"
)

// Command is a program and its arguments. No shell is added, and each element stays one argument.
// Elements after the first may hold {{ args.NAME }}, except the script of sh -c and its like.
// +kubebuilder:validation:MinItems=1
// +kubebuilder:validation:MaxItems=64
// +kubebuilder:validation:items:MaxLength=32768
// +kubebuilder:validation:XValidation:rule="size(self) == 0 || !self[0].contains('{{')",message="the program cannot be a template"
// +listType=atomic
type Command []string

// ToolSpec is one thing that a step may do.
// +kubebuilder:validation:XValidation:rule="[has(self.command), has(self.script), has(self.mcp)].exists_one(set, set)",message="set exactly one of command, script and mcp"
// +kubebuilder:validation:XValidation:rule="self.risk != 'High' || !has(self.approval) || self.approval != 'Never'",message="a High risk Tool always needs approval"
// +kubebuilder:validation:XValidation:rule="!has(self.interpreter) || has(self.script)",message="interpreter only applies to script"
// +kubebuilder:validation:XValidation:rule="!has(self.mcp) || !has(self.mcp.url) || self.?sandbox.?network.orValue('None') == 'Open'",message="an MCP server at a url needs sandbox.network: Open"
type ToolSpec struct {
	// Description tells the model what the Tool does and when to use it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	Description string `json:"description"`
	// Parameters is the JSON Schema of the arguments. Defaults are applied, and unknown arguments are refused.
	// Unset means no arguments.
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	Parameters *runtime.RawExtension `json:"parameters,omitempty"`
	// Risk is Low for a Tool that changes nothing outside its workspace, else Medium or High.
	Risk Risk `json:"risk"`
	// Approval says whether a person must approve each call. Unset means Never for Low risk, else Always.
	// +optional
	Approval ApprovalPolicy `json:"approval,omitempty"`
	// Approvers is how many different people must approve. Unset means 1.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=5
	// +optional
	Approvers int32 `json:"approvers,omitempty"`
	// Idempotent says that running twice does no harm. Only such steps are retried. Unset means true for Low risk only.
	// +optional
	Idempotent *bool `json:"idempotent,omitempty"`
	// Command is what runs. The arguments also reach it as JSON in the file named by $REINS_ARGS.
	// +optional
	Command Command `json:"command,omitempty"`
	// Script is run by the interpreter, with each argument NAME in the environment variable ARG_NAME, in upper case.
	// It is not a template.
	// +kubebuilder:validation:MaxLength=32768
	// +optional
	Script string `json:"script,omitempty"`
	// Interpreter is the command that the script is appended to. Unset means [sh, -ec].
	// +optional
	Interpreter Command `json:"interpreter,omitempty"`
	// MCP makes the Tool one tool of an MCP server.
	// +optional
	MCP *MCP `json:"mcp,omitempty"`
	// Preview is a command with no side effects whose output the approver sees. It runs again just before
	// the command, and if its output differs, the approval is void.
	// +optional
	Preview Command `json:"preview,omitempty"`
	// Verify is a command that runs after the command has succeeded. If it fails, so does the step.
	// +optional
	Verify Command `json:"verify,omitempty"`
	// Await keeps the step open after its command, with no pod, until something outside has happened.
	// +optional
	Await *Await `json:"await,omitempty"`
	// TargetNamespace is a template over args for the namespace that a call changes. Approvers need the verb approve there
	// too. Unset means the argument named namespace. Empty means the task's namespace, and text that is no
	// namespace's name means every namespace. A Low risk Tool changes none.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	TargetNamespace *string `json:"targetNamespace,omitempty"`
	// Lock is a template over args that names the target. No two steps with the same key and target namespace run at once.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Lock string `json:"lock,omitempty"`
	// AllowLeadingDash lets an argument begin an element of a command with "-", where a program may read it as an option.
	// +optional
	AllowLeadingDash bool `json:"allowLeadingDash,omitempty"`
	// ExitCodes gives meanings to exit codes. Unset means that 0 succeeds and any other fails the step.
	// +optional
	ExitCodes ExitCodes `json:"exitCodes,omitzero"`
	// Timeout bounds the command, and the preview and the check each. Unset means 30s, or 60s for a script.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`
	// Sandbox is the pod that the Tool runs in. It holds no templates.
	// +optional
	Sandbox Sandbox `json:"sandbox,omitzero"`
}

// Await is a check that is run now and then, each time in a new pod, until it has a result.
type Await struct {
	// Command has no side effects, and finds the main command's stdout in $REINS_OUTPUT. Exit code 0 ends the step with
	// success, 75 means not yet, and any other fails the step. Its stdout is added to the step's, and meanwhile its last
	// line says what the step waits for.
	Command Command `json:"command"`
	// MaxInterval is the longest pause between checks. The pause begins at 5s and grows with the wait. Unset means 2m.
	// +optional
	MaxInterval Duration `json:"maxInterval,omitempty"`
	// Timeout is when to give up, which fails the step. Unset means 24h.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`
}

// ExitCodeList is a set of exit codes.
// +kubebuilder:validation:MaxItems=32
// +kubebuilder:validation:items:Minimum=1
// +kubebuilder:validation:items:Maximum=255
// +listType=set
type ExitCodeList []int32

// ExitCodes gives meanings to exit codes other than 0.
type ExitCodes struct {
	// Success lists the codes that count as success.
	// +optional
	Success ExitCodeList `json:"success,omitempty"`
	// Retry lists the codes of faults that may pass. An idempotent step gets three attempts.
	// +optional
	Retry ExitCodeList `json:"retry,omitempty"`
	// Fatal lists the codes that end the whole task, such as a denied permission.
	// +optional
	Fatal ExitCodeList `json:"fatal,omitempty"`
}

// MCP is one tool of an MCP server. Risk and approval come from the Tool, never from the server.
// +kubebuilder:validation:XValidation:rule="has(self.command) != has(self.url)",message="set exactly one of command and url"
type MCP struct {
	// Tool is the server's name for the tool.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	Tool string `json:"tool"`
	// Command starts a server that speaks on stdio, inside the step's sandbox. It is not a template.
	// +optional
	Command Command `json:"command,omitempty"`
	// URL is a server that speaks streamable HTTP.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^https?://`
	// +optional
	URL string `json:"url,omitempty"`
	// TokenEnv names the variable in sandbox.env that holds a bearer token for the URL.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	TokenEnv string `json:"tokenEnv,omitempty"`
}

// Sandbox is the part of a step's pod that a Tool chooses. The pod always meets the restricted level.
type Sandbox struct {
	// Image is any Linux image. Unset means the toolbox, which includes busybox.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Image string `json:"image,omitempty"`
	// ImagePullPolicy is as on a container. Unset means Kubernetes' default.
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	// +optional
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy,omitempty"`
	// ImagePullSecrets are as on a pod.
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	// +optional
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
	// Network is None, which allows only Unix sockets, or Open. Unset means None.
	// +optional
	Network Network `json:"network,omitempty"`
	// ServiceAccountName is the identity whose token is mounted. Unset means no token.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
	// SameAccountForTeams makes a shared Tool run as that account for every team. Unset gives each team an account of
	// its own, named ACCOUNT.NAMESPACE.
	// +optional
	SameAccountForTeams bool `json:"sameAccountForTeams,omitempty"`
	// Labels are added to the step's Job and pod.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations are added to the step's Job and pod.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
	// RunAsUser is the user id. Unset means 65532, or on OpenShift the first of the namespace's range.
	// +kubebuilder:validation:Minimum=1
	// +optional
	RunAsUser int64 `json:"runAsUser,omitempty"`
	// Resources are as on a container, but never unlimited. Unset limits mean 1 CPU and 256Mi;
	// unset requests mean 10m and 16Mi. The install can change those, and all are fitted to the namespace's LimitRanges.
	// +optional
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
	// WorkspaceSize bounds /workspace, which is in memory and counts towards that limit. A pod whose /tmp
	// passes the same size is evicted. Unset means 64Mi.
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:Pattern=`^[1-9][0-9]{0,5}(Ki|Mi|Gi)$`
	// +optional
	WorkspaceSize string `json:"workspaceSize,omitempty"`
	// Env is as on a container. Values from Secrets are masked in all output.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Env []corev1.EnvVar `json:"env,omitempty"`
	// Volumes are mounted read-only. The contents of Secrets are masked in all output.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	Volumes []Volume `json:"volumes,omitempty"`
	// RuntimeClassName selects a stronger runtime, such as gVisor. Unset means the node's default.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	RuntimeClassName *string `json:"runtimeClassName,omitempty"`
	// PriorityClassName is as on a pod.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	PriorityClassName string `json:"priorityClassName,omitempty"`
	// NodeSelector is as on a pod.
	// +kubebuilder:validation:MaxProperties=16
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// Tolerations are as on a pod.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
}

// Volume is a read-only folder in the sandbox.
// +kubebuilder:validation:XValidation:rule="[has(self.configMap), has(self.secret), has(self.persistentVolumeClaim)].exists_one(set, set)",message="set exactly one of configMap, secret and persistentVolumeClaim"
type Volume struct {
	// MountPath is where the folder appears.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:Pattern=`^(/[A-Za-z0-9_-][A-Za-z0-9._-]*)+$`
	// +kubebuilder:validation:XValidation:rule="!self.matches('^/(reins|workspace|tmp|proc|sys|dev)(/|$)')",message="that folder belongs to the sandbox"
	MountPath string `json:"mountPath"`
	// ConfigMap names a ConfigMap.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	ConfigMap string `json:"configMap,omitempty"`
	// Secret names a Secret.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Secret string `json:"secret,omitempty"`
	// PersistentVolumeClaim names a claim.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	PersistentVolumeClaim string `json:"persistentVolumeClaim,omitempty"`
}

// ToolStatus says whether a Tool can be used.
type ToolStatus struct {
	Health `json:",inline"`
}

// Tool is one thing that a step may do: its schema, command, identity, limits and risk.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=reins
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z][a-z0-9-]{0,62}$')",message="models take only names of up to 63 letters, digits and hyphens that begin with a letter"
// +kubebuilder:validation:XValidation:rule="!(self.metadata.name in ['read-output', 'finish', 'ask-person'])",message="that name belongs to a built-in step"
// +kubebuilder:printcolumn:name="Risk",type=string,JSONPath=".spec.risk"
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].status"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=".metadata.creationTimestamp"
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=".status.conditions[?(@.type=='Ready')].message"
type Tool struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec describes the Tool.
	Spec ToolSpec `json:"spec"`
	// Status says whether it can be used.
	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status ToolStatus `json:"status,omitzero"`
}

// ToolList is a list of Tools.
// +kubebuilder:object:root=true
type ToolList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Tool `json:"items"`
}

func init() { kinds = append(kinds, &Tool{}, &ToolList{}) }
