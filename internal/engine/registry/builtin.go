package registry

import (
	"fmt"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

func builtIn(name, description, parameters string) *Tool {
	tool, err := Compile(name, reins.ToolSpec{Description: description, Risk: reins.RiskLow, Parameters: &runtime.RawExtension{Raw: []byte(parameters)}})
	if err != nil {
		panic(err)
	}
	tool.IsBuiltIn = true
	return tool
}

// ReadOutput is the built-in tool that every task has.
var ReadOutput = sync.OnceValue(func() *Tool {
	return builtIn(reins.ReadOutputTool, "Reads more of an earlier step's output: a page from a byte offset, or the lines that contain a text. "+
		"With search and no step, searches the output of every step.", `{"properties": {
		"step": {"type": "string"}, "search": {"type": "string"}, "offset": {"type": "integer", "minimum": 0},
		"stream": {"type": "string", "enum": ["stdout", "stderr"]}}}`)
})

// SearchIncidents is the built-in tool of an Agent that has memory.
var SearchIncidents = sync.OnceValue(func() *Tool {
	return builtIn(reins.SearchIncidentsTool, "Searches this namespace's past incidents, newest first, with their dates, answers, outcomes and people's verdicts.",
		`{"properties": {"search": {"type": "string", "description": "words to look for; leave out for the latest"}}}`)
})

// AskAgent is the tool by which a model writes a Delegate step.
func AskAgent(delegates []reins.Delegate) *Tool {
	names, lines := []string{}, []string{"Asks another team's agent, and waits for its answer. It sees only your question, so give it the names and facts that it needs."}
	for _, delegate := range delegates {
		names = append(names, delegate.Name)
		if delegate.Description != "" {
			lines = append(lines, "- "+delegate.Name+": "+text.Line(delegate.Description, 1024))
		}
	}
	return builtIn(reins.AskAgentTool, strings.Join(lines, "\n"), fmt.Sprintf(
		`{"properties": {"agent": {"type": "string", "enum": %s}, "question": {"type": "string"}}, "required": ["agent", "question"]}`, text.JSON(names)))
}
