package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/tool"
)

const (
	maxName        = 63
	maxDescription = 4096
)

// Options is what the person who imports a server decides. None of it comes from the server.
type Options struct {
	// Prefix begins each Tool's name. Unset means "mcp", so that no server can replace a Tool of yours.
	Prefix string
	// Risk is that of every Tool. Unset means High.
	Risk reins.Risk
	// MCP says how a step reaches the server. Its Tool is filled in.
	MCP reins.MCP
	// Sandbox is the pod of every Tool. With a URL, its network is opened.
	Sandbox reins.Sandbox
}

// Manifests turns a server's tools into Tools, sorted by name. The server's hints are ignored.
func Manifests(offered []*sdk.Tool, options Options) ([]reins.Tool, error) {
	prefix := cmp.Or(options.Prefix, "mcp")
	if !validPrefix.MatchString(prefix) {
		return nil, fmt.Errorf("the prefix %q must be up to 30 lower-case letters, digits and hyphens, beginning with a letter", prefix)
	}
	if options.MCP.URL != "" {
		options.Sandbox.Network = reins.NetworkOpen
	}
	claims := map[string]int{}
	for _, source := range offered {
		claims[slug(prefix, source.Name)]++
	}
	var tools []reins.Tool
	for _, source := range offered {
		name := slug(prefix, source.Name)
		if claims[name] > 1 || len(name) > maxName || !strings.Contains(name, "-") || name == reins.ReadOutputTool {
			name = strings.TrimRight(text.Head(name, maxName-7), "-") + "-" + text.Hash(source.Name)[:6]
		}
		server := *options.MCP.DeepCopy()
		server.Tool = source.Name
		spec := reins.ToolSpec{
			Description: text.Clip(cmp.Or(strings.TrimSpace(source.Description), source.Title, source.Name), maxDescription),
			Risk:        cmp.Or(options.Risk, reins.RiskHigh), MCP: &server, Sandbox: *options.Sandbox.DeepCopy(),
			ExitCodes: reins.ExitCodes{Retry: reins.ExitCodeList{tool.ExitTransient}, Fatal: reins.ExitCodeList{tool.ExitDenied}},
		}
		if source.InputSchema != nil {
			schema, err := json.Marshal(source.InputSchema)
			if err != nil {
				return nil, fmt.Errorf("the schema of %q: %w", source.Name, err)
			}
			spec.Parameters = &runtime.RawExtension{Raw: schema}
		}
		tools = append(tools, reins.Tool{
			TypeMeta:   metav1.TypeMeta{APIVersion: reins.GroupVersion.String(), Kind: "Tool"},
			ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec,
		})
	}
	slices.SortFunc(tools, func(a, b reins.Tool) int { return cmp.Compare(a.Name, b.Name) })
	return tools, nil
}

var (
	validPrefix = regexp.MustCompile(`^[a-z][a-z0-9-]{0,29}$`)
	wordStart   = regexp.MustCompile(`([a-z0-9])([A-Z])`)
)

func slug(prefix, name string) string {
	words := prefix + "-" + wordStart.ReplaceAllString(name, "$1-$2")
	return text.Slug(words, len(words))
}
