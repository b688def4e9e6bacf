// Package mcp calls the tools of MCP servers, and turns them into Tools.
package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reins.dev/reins/internal/egress"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/tool"
)

const maxTools = 1000

// Server is a command that speaks MCP on stdio, or a URL that speaks streamable HTTP.
type Server struct {
	Command []string
	URL     string
	// Token is sent to the URL as a bearer token.
	Token string
}

// List returns the tools that the server offers.
func (s Server) List(ctx context.Context) ([]*sdk.Tool, error) {
	session, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return list(ctx, session)
}

func list(ctx context.Context, session *sdk.ClientSession) ([]*sdk.Tool, error) {
	var tools []*sdk.Tool
	for offered, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, fmt.Errorf("listing the server's tools: %w", err)
		}
		tools = append(tools, offered)
		if len(tools) > maxTools {
			return nil, fmt.Errorf("the server lists more than %d tools", maxTools)
		}
	}
	return tools, nil
}

// Call runs one tool once, and prints its result.
func (s Server) Call(ctx context.Context, env tool.Env, name string, args json.RawMessage) error {
	session, err := s.connect(ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: args})
	if err != nil {
		var names []string
		tools, _ := list(ctx, session) // Only for a hint.
		for _, offered := range tools {
			names = append(names, offered.Name)
		}
		if len(names) > 0 && !slices.Contains(names, name) {
			return tool.NotFound("tool on the server named", name, names)
		}
		return err
	}
	if result.IsError {
		return errors.New("the tool failed: " + render(result))
	}
	_, err = io.WriteString(env.Out, render(result))
	return err
}

// render prefers structured content, which expressions can address, and names what a model cannot read.
func render(result *sdk.CallToolResult) string {
	var parts []string
	for _, content := range result.Content {
		switch content := content.(type) {
		case *sdk.TextContent:
			parts = append(parts, content.Text)
		case *sdk.ImageContent:
			parts = append(parts, omitted(content.MIMEType, content.Data))
		case *sdk.AudioContent:
			parts = append(parts, omitted(content.MIMEType, content.Data))
		case *sdk.ResourceLink:
			parts = append(parts, fmt.Sprintf("(link to %s: %s)", content.Name, content.URI))
		case *sdk.EmbeddedResource:
			if resource := content.Resource; resource != nil && len(resource.Blob) > 0 {
				parts = append(parts, omitted(resource.MIMEType, resource.Blob))
			} else if resource != nil {
				parts = append(parts, resource.Text)
			}
		}
	}
	// Text that is JSON is the server's own copy of the structured content, with its large numbers whole.
	if joined := strings.Join(parts, "\n"); result.StructuredContent == nil || result.IsError && joined != "" || json.Valid([]byte(joined)) {
		return joined
	}
	return text.JSON(result.StructuredContent)
}

func omitted(mimeType string, data []byte) string {
	return fmt.Sprintf("(%d bytes of %s, left out)", len(data), mimeType)
}

// connect offers the server nothing in return: no roots, no model and no person to ask.
func (s Server) connect(ctx context.Context) (*sdk.ClientSession, error) {
	client := sdk.NewClient(&sdk.Implementation{Name: "reins", Version: "v1alpha1"}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
	if (s.URL == "") == (len(s.Command) == 0) {
		return nil, errors.New("give the server's URL or its command, and not both")
	}
	if s.URL == "" {
		var stderr lastWords
		command := exec.CommandContext(ctx, s.Command[0], s.Command[1:]...)
		command.Stderr, command.WaitDelay = &stderr, time.Second
		session, err := client.Connect(ctx, &sdk.CommandTransport{Command: command, TerminateDuration: 200 * time.Millisecond}, nil)
		if err != nil {
			return nil, fmt.Errorf("starting the MCP server %s: %w\n%s", s.Command[0], err, stderr.String())
		}
		return session, nil
	}

	httpClient, err := egress.NewClient([]byte(os.Getenv("CA_BUNDLE")))
	if err != nil {
		return nil, err
	}
	transport := &bearer{next: httpClient.Transport, token: strings.TrimSpace(s.Token)}
	httpClient.Transport = transport
	session, err := client.Connect(ctx, &sdk.StreamableClientTransport{Endpoint: s.URL, HTTPClient: httpClient, DisableStandaloneSSE: true}, nil)
	if err == nil {
		return session, nil
	}
	err = fmt.Errorf("connecting to the MCP server: %w", err)
	switch status := transport.lastStatus.Load(); {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return nil, tool.Denied(fmt.Errorf("%w; check its token", err))
	case status == 0 && !errors.Is(err, egress.ErrRefused), status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return nil, tool.Transient(err)
	}
	return nil, err
}

// bearer adds the token to each request. The client follows no redirect to another origin.
type bearer struct {
	next       http.RoundTripper
	token      string
	lastStatus atomic.Int32
}

func (b *bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	if b.token != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+b.token)
	}
	response, err := b.next.RoundTrip(request)
	if err == nil {
		b.lastStatus.Store(int32(response.StatusCode))
	}
	return response, err
}

// lastWords keeps the last lines of a server's log, which matter only if it fails to start.
type lastWords struct{ kept atomic.Value }

func (w *lastWords) Write(p []byte) (int, error) {
	log := w.String() + string(p)
	if tail := text.Tail(log, 2000); len(tail) < len(log) {
		// Part of a line could be part of a secret, which would no longer be masked.
		_, log, _ = strings.Cut(tail, "\n")
	}
	w.kept.Store(log)
	return len(p), nil
}

func (w *lastWords) String() string {
	log, _ := w.kept.Load().(string)
	return log
}
