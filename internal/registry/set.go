package registry

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"

	reins "reins.dev/reins/api/v1alpha1"
)

// ReadOutput is the built-in tool that every task has. The engine runs it, with no pod.
var ReadOutput = sync.OnceValue(func() *Tool {
	tool, err := Compile(reins.ReadOutputTool, reins.ToolSpec{
		Description: "Reads more of an earlier step's output: a page from a byte offset, or the lines that contain a text. " +
			"With search and no step, searches the output of every step.",
		Risk: reins.RiskLow,
		Parameters: &runtime.RawExtension{Raw: []byte(`{"properties": {
			"step": {"type": "string"}, "search": {"type": "string"}, "offset": {"type": "integer", "minimum": 0},
			"stream": {"type": "string", "enum": ["stdout", "stderr"]}}}`)},
	})
	if err != nil {
		panic(err)
	}
	return tool
})

// Set is the Tools of an Agent's allow-list, by whether they can be used.
type Set struct {
	// Usable holds the allowed Tools that exist and are valid.
	Usable map[string]*Tool
	// Missing says, for each of the other allowed Tools, what is wrong with it.
	Missing map[string]string
	// Barred says why a Tool that is on the allow-list may not be used.
	Barred map[string]string
}

// Lookup returns a Tool, or an error that says why it cannot be used.
func (s Set) Lookup(name string) (*Tool, error) {
	if name == reins.ReadOutputTool {
		return ReadOutput(), nil
	}
	if tool := s.Usable[name]; tool != nil {
		return tool, nil
	}
	if why := s.Missing[name] + s.Barred[name]; why != "" {
		return nil, fmt.Errorf("tool %q %s", name, why)
	}
	allowed := append(slices.Sorted(maps.Keys(s.Usable)), reins.ReadOutputTool)
	return nil, fmt.Errorf("unknown tool %q: the Agent allows only %s", name, strings.Join(allowed, ", "))
}

// Explain says what is wrong with a Tool that is Missing.
func (s Set) Explain(name string) string { return fmt.Sprintf("Tool %q %s", name, s.Missing[name]) }

// Without returns the set with the named Tools barred, for the given reason.
func (s Set) Without(names []string, why string) Set {
	if len(names) == 0 {
		return s
	}
	rest := Set{Usable: maps.Clone(s.Usable), Missing: s.Missing, Barred: map[string]string{}}
	maps.Copy(rest.Barred, s.Barred)
	for _, name := range names {
		if rest.Usable[name] != nil {
			delete(rest.Usable, name)
			rest.Barred[name] = why
		}
	}
	return rest
}

// Sorted returns the usable Tools and the built-in one, by name.
func (s Set) Sorted() []*Tool {
	tools := append(slices.Collect(maps.Values(s.Usable)), ReadOutput())
	slices.SortFunc(tools, func(a, b *Tool) int { return strings.Compare(a.Name, b.Name) })
	return tools
}

// Registry compiles each version of a Tool once. It is safe for concurrent use.
type Registry struct{ compiled *lru.Cache }

// New returns an empty Registry.
func New() *Registry { return &Registry{compiled: lru.New(2048)} }

// Compile calls the package's Compile, and caches the result.
func (r *Registry) Compile(tool *reins.Tool) (*Tool, error) {
	type version struct {
		name       string
		uid        types.UID
		generation int64
	}
	type result struct {
		tool *Tool
		err  error
	}
	key := version{tool.Name, tool.UID, tool.Generation}
	entry, _ := r.compiled.Get(key)
	known, ok := entry.(result)
	if !ok {
		known.tool, known.err = Compile(tool.Name, *tool.Spec.DeepCopy())
		r.compiled.Add(key, known)
	}
	return known.tool, known.err
}

// Resolve applies an Agent's allow-list and mode to the Tools of its namespace.
func (r *Registry) Resolve(agent *reins.AgentSpec, tools []reins.Tool) Set {
	set := Set{Usable: map[string]*Tool{}, Missing: map[string]string{}, Barred: map[string]string{}}
	for _, name := range agent.Tools {
		if name == reins.ReadOutputTool {
			continue
		}
		at := slices.IndexFunc(tools, func(tool reins.Tool) bool { return tool.Name == name })
		if at < 0 {
			set.Missing[name] = "does not exist"
		} else if tool, err := r.Compile(&tools[at]); err != nil {
			set.Missing[name] = "is invalid: " + err.Error()
		} else if agent.Mode == reins.ModeReadOnly && tool.Spec.Risk != reins.RiskLow {
			set.Barred[name] = "makes changes, and the Agent is read-only"
		} else {
			set.Usable[name] = tool
		}
	}
	return set
}
