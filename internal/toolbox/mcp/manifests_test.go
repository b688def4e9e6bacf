package mcp

import (
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	reins "reins.dev/reins/api/v1alpha1"
)

func TestManifests(t *testing.T) {
	var offered []*sdk.Tool
	for _, name := range []string{"getIssue", "a_b", "a.b", "查询", strings.Repeat("x", 100)} {
		offered = append(offered, &sdk.Tool{Name: name, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true}})
	}
	tools, err := Manifests(offered, Options{MCP: reins.MCP{URL: "http://server"}})
	if err != nil {
		t.Fatal(err)
	}
	names := map[string]string{}
	for _, tool := range tools {
		names[tool.Name] = tool.Spec.MCP.Tool
		if !regexp.MustCompile(`^mcp-[a-z0-9-]{0,58}[a-z0-9]$`).MatchString(tool.Name) {
			t.Errorf("%q is not a valid name", tool.Name)
		}
		if tool.Spec.Risk != reins.RiskHigh || tool.Spec.Idempotent != nil || tool.Spec.Approval != "" {
			t.Errorf("%s follows the server's hints", tool.Name)
		}
	}
	if len(names) != len(offered) || names["mcp-get-issue"] != "getIssue" {
		t.Errorf("got %v", names)
	}
}
