package artifact

import reins "reins.dev/reins/api/v1alpha1"

// Setup is the Agent and the Tools as a task saw them. It is readable by whoever can read the task, so it has none of
// the Agent's notifications or headers, and no value from a Tool's sandbox.env.
type Setup struct {
	Agent reins.Agent  `json:"agent"`
	Tools []reins.Tool `json:"tools"`
}

// Setup returns the content of one of a task's status.setupArtifacts.
func (read Reader) Setup(name string) (Setup, error) { return whole(read, name, Setup{}) }
