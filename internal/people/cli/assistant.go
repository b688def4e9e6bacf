package cli

import (
	"context"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"reins.dev/reins/internal/people/assistant"
	"reins.dev/reins/internal/people/desk"
)

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Let a coding assistant start, follow and read tasks, over MCP on stdio",
		Long: `Let a coding assistant start, follow and read tasks, over MCP on stdio.

It has no tool that decides. But an assistant with a shell can do whatever its kubeconfig allows, so give it an
identity of its own that may not approve.`,
		Example: "  kubectl reins mcp --kubeconfig assistant.kubeconfig -n shop",
		Args:    takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.online(func(ctx context.Context, _ []string) error {
			review, cancel := context.WithTimeout(ctx, desk.Patience)
			defer cancel()
			if a.desk.May(review, desk.Right{Verb: "create", Resource: "approvals", Namespace: a.namespace}) == nil {
				a.err.println("warning: these credentials may create Approvals, so an assistant with a shell could approve its own changes. Give it an identity of its own.")
			}
			return assistant.New(a.desk, a.namespace, ownVersion()).Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(a.in), Writer: unclosed{a.out}})
		}),
	}
}
