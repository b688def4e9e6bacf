package provider

import (
	"context"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"reins.dev/reins/internal/model"
)

// anthropicVersion is pinned, because a new version changes which fields are taken.
const anthropicVersion = "2026-10-21"

func sendAnthropic(ctx context.Context, w *wire, d dialect, request model.Request) (model.Reply, error) {
	if d.stream {
		return model.Reply{}, fatal("extraBody: stream is not supported with Anthropic")
	}
	options := []option.RequestOption{
		option.WithBaseURL(w.base.String()), option.WithHTTPClient(w), option.WithMaxRetries(0),
		option.WithHeader("anthropic-version", anthropicVersion), option.WithoutOpenTelemetry(),
		// Without a timeout of ours, the SDK refuses large output caps.
		option.WithRequestTimeout(w.endpoint.Timeout.Or(model.DefaultTimeout)),
	}
	if w.endpoint.APIKey != "" {
		options = append(options, option.WithAPIKey(w.endpoint.APIKey))
	}
	// Unlike anthropic.NewClient, a service alone reads nothing from the environment.
	service := anthropic.NewMessageService(options...)

	params, err := anthropicParams(w.endpoint, d, request)
	if err != nil {
		return model.Reply{}, err
	}
	message, err := service.New(ctx, params)
	if err != nil {
		return model.Reply{}, err
	}
	return anthropicReply(message)
}

// anthropicParams sets no tool_choice: the newest models refuse a forced one.
func anthropicParams(endpoint model.Endpoint, d dialect, request model.Request) (anthropic.MessageNewParams, error) {
	params := anthropic.MessageNewParams{Model: endpoint.Name, MaxTokens: int64(request.MaxTokens)}

	// One cache entry ends after the tools and the system text, which all of an Agent's tasks share,
	// and one after the part of the history that the task's next request will begin with.
	cached := anthropic.NewCacheControlEphemeralParam()
	if request.System != "" {
		params.System = []anthropic.TextBlockParam{{Text: request.System, CacheControl: cached}}
	}
	var blocks []anthropic.ContentBlockParamUnion
	for i, block := range request.User {
		if strings.TrimSpace(block) != "" { // the API refuses a blank block
			blocks = append(blocks, anthropic.NewTextBlock(block))
		}
		if i == len(request.User)-2 && len(blocks) > 0 {
			blocks[len(blocks)-1].OfText.CacheControl = cached
		}
	}
	params.Messages = []anthropic.MessageParam{anthropic.NewUserMessage(blocks...)}

	if request.Schema != nil && d.format == strictSchema {
		// The SDK's map would sort the properties, and the model writes them in the order given.
		params.OutputConfig.Format = param.Override[anthropic.JSONOutputFormatParam](
			map[string]any{"type": "json_schema", "schema": request.Schema.Strict})
	}
	for _, function := range request.Functions {
		schema, err := objectSchema(function.Name, function.Parameters)
		if err != nil {
			return params, err
		}
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name:        function.Name,
			Description: anthropic.String(function.Description),
			InputSchema: param.Override[anthropic.ToolInputSchemaParam](schema),
		}})
	}
	return params, nil
}

func anthropicReply(message *anthropic.Message) (model.Reply, error) {
	usage := message.Usage
	reply := model.Reply{Usage: model.Usage{
		Input:      usage.InputTokens + usage.CacheReadInputTokens + usage.CacheCreationInputTokens,
		Output:     usage.OutputTokens,
		CacheRead:  usage.CacheReadInputTokens,
		CacheWrite: usage.CacheCreationInputTokens,
	}}
	switch message.StopReason {
	case anthropic.StopReasonRefusal:
		return reply, fatal(strings.TrimSuffix("the model refused: "+message.StopDetails.Explanation, ": "))
	case anthropic.StopReasonModelContextWindowExceeded:
		return reply, &model.Error{Class: model.TooLong, Message: "the reply ran into the end of the context window"}
	case anthropic.StopReasonMaxTokens, anthropic.StopReasonPauseTurn:
		reply.CutOff = true
	}
	for _, block := range message.Content {
		switch block.Type {
		case "text":
			reply.Text += block.Text
		case "tool_use":
			reply.Calls = append(reply.Calls, model.Call{Name: block.Name, Arguments: string(block.Input)})
		}
	}
	return reply, nil
}
