package v1alpha1

// Reasons for which a step waits or fails.
const (
	ReasonExitCode          = "ExitCode"
	ReasonTimeout           = "Timeout"
	ReasonOutOfMemory       = "OutOfMemory"
	ReasonCannotRun         = "CannotRun"
	ReasonUnknown           = "Unknown"
	ReasonInvalidArguments  = "InvalidArguments"
	ReasonInvalidExpression = "InvalidExpression"
	ReasonToolUnavailable   = "ToolUnavailable"
	ReasonDenied            = "Denied"
	ReasonRuleDenied        = "RuleDenied"
	ReasonExpired           = "Expired"
	ReasonMarkedFailed      = "MarkedFailed"
	ReasonPreviewFailed     = "PreviewFailed"
	ReasonVerifyFailed      = "VerifyFailed"
	ReasonWorkspaceConflict = "WorkspaceConflict"
	ReasonWorkspaceInvalid  = "WorkspaceInvalid"
	ReasonStartTimeout      = "StartTimeout"
	ReasonImagePull         = "ImagePull"
	ReasonQuota             = "Quota"
	ReasonUnschedulable     = "Unschedulable"
	ReasonPodRefused        = "PodRefused"
	ReasonPodFailed         = "PodFailed"
	ReasonPodStarting       = "PodStarting"
	ReasonPreviewChanged    = "PreviewChanged"
	ReasonBackOff           = "BackOff"
	ReasonLocked            = "Locked"
	ReasonFatal             = "Fatal"
	ReasonInterrupted       = "Interrupted"
)

// Reasons for which a task waits or ends.
const (
	ReasonCompleted        = "Completed"
	ReasonPlanned          = "Planned"
	ReasonStopped          = "Stopped"
	ReasonStepFailed       = "StepFailed"
	ReasonCancelled        = "Cancelled"
	ReasonAlertResolved    = "AlertResolved"
	ReasonInvalidPlan      = "InvalidPlan"
	ReasonAgentNotFound    = "AgentNotFound"
	ReasonToolNotFound     = "ToolNotFound"
	ReasonSecretNotFound   = "SecretNotFound"
	ReasonNoModel          = "NoModel"
	ReasonModelError       = "ModelError"
	ReasonModelUnavailable = "ModelUnavailable"
	ReasonContextTooLong   = "ContextTooLong"
	ReasonLimitExceeded    = "LimitExceeded"
	ReasonRepeating        = "Repeating"
	ReasonQueued           = "Queued"
	ReasonSuspended        = "Suspended"
	ReasonRunning          = "Running"
	ReasonWaitingHuman     = "WaitingHuman"
)

// Reasons in the conditions of Agents, Tools and Triggers.
const (
	ReasonValid   = "Valid"
	ReasonInvalid = "Invalid"
)
