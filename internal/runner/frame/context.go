package frame

// The variables by which the manager tells a Tool's commands about their step.
const (
	// NamespaceEnv is the task's namespace. The pod of a shared Tool is in another.
	NamespaceEnv = "REINS_NAMESPACE"
	// SharedEnv is "true" when a shared Tool works for a team, and must keep to the task's namespace.
	SharedEnv = "REINS_SHARED"
	// StepEnv holds a StepContext as JSON.
	StepEnv = "REINS_STEP"
	// OutputEnv holds the first 32 KiB of the main command's stdout, for the await command.
	OutputEnv = "REINS_OUTPUT"
)

// NotYet is the exit code by which an await command asks to be run again later.
const NotYet = 75

// StepContext says which step a command runs for, and why. Only Task, TaskUID and Step are set for a Low risk Tool.
// Approvers are not known yet to the first preview, so a preview must not print them.
type StepContext struct {
	Task    string `json:"task"`
	TaskUID string `json:"taskUID"`
	Step    string `json:"step"`
	// Input is the start of the task's request, and Reason is the model's for this step.
	Input     string   `json:"input,omitempty"`
	Reason    string   `json:"reason,omitempty"`
	Evidence  []Quote  `json:"evidence,omitempty"`
	Approvers []string `json:"approvers,omitempty"`
}

// Quote is text that an earlier step printed.
type Quote struct {
	Step string `json:"step"`
	Text string `json:"text"`
}
