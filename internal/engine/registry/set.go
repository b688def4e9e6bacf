package registry

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"
	"k8s.io/utils/ptr"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

// Set is the Tools of an Agent's allow-list, by whether they can be used.
type Set struct {
	// Usable holds the allowed Tools that exist and are valid.
	Usable map[string]*Tool
	// Missing says, for each of the other allowed Tools, what is wrong with it.
	Missing map[string]string
	// Barred says why a Tool that is on the allow-list may not be used.
	Barred map[string]string
	// BuiltIn holds the built-in tools that the task has besides read-output. A Tool of the same name hides one.
	BuiltIn []*Tool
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
	if at := slices.IndexFunc(s.BuiltIn, func(tool *Tool) bool { return tool.Name == name }); at >= 0 {
		return s.BuiltIn[at], nil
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
	rest := Set{Usable: maps.Clone(s.Usable), Missing: s.Missing, Barred: map[string]string{}, BuiltIn: s.BuiltIn}
	maps.Copy(rest.Barred, s.Barred)
	for _, name := range names {
		if rest.Usable[name] != nil {
			delete(rest.Usable, name)
			rest.Barred[name] = why
		}
	}
	return rest
}

// ReadOnly returns the set with every Tool that makes changes barred, for the given reason.
func (s Set) ReadOnly(why string) Set {
	var names []string
	for name, tool := range s.Usable {
		if tool.Spec.Risk != reins.RiskLow {
			names = append(names, name)
		}
	}
	return s.Without(names, "makes changes, and "+why)
}

// IsBuiltIn reports whether a name means a built-in tool, and not one of the Agent's own.
func (s Set) IsBuiltIn(name string) bool {
	return s.Usable[name] == nil && s.Missing[name]+s.Barred[name] == "" &&
		slices.Contains([]string{reins.ReadOutputTool, reins.ReadTaskTool, reins.SearchIncidentsTool, reins.AskAgentTool}, name)
}

// Sorted returns the usable Tools and the built-in ones, by name.
func (s Set) Sorted() []*Tool {
	tools := append(slices.Collect(maps.Values(s.Usable)), ReadOutput())
	for _, tool := range s.BuiltIn {
		if s.IsBuiltIn(tool.Name) {
			tools = append(tools, tool)
		}
	}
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
		} else {
			set.Usable[name] = tool
		}
	}
	if ptr.Deref(agent.Memory, true) {
		set.BuiltIn = append(set.BuiltIn, SearchIncidents())
	}
	if len(agent.Delegates) > 0 {
		set.BuiltIn = append(set.BuiltIn, r.askAgent(agent.Delegates))
	}
	if agent.Mode == reins.ModeReadOnly {
		return set.ReadOnly("the Agent is read-only")
	}
	return set
}

func (r *Registry) askAgent(delegates []reins.Delegate) *Tool {
	key := text.JSON(delegates)
	tool, known := r.compiled.Get(key)
	if !known {
		tool = AskAgent(delegates)
		r.compiled.Add(key, tool)
	}
	return tool.(*Tool)
}
