package provider

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/shared"
	"github.com/tidwall/gjson"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
)

func sendOpenAI(ctx context.Context, w *wire, d dialect, request model.Request) (model.Reply, error) {
	options := []option.RequestOption{option.WithBaseURL(w.base.String()), option.WithHTTPClient(w), option.WithMaxRetries(0)}
	switch key := w.endpoint.APIKey; {
	case key == "":
	case w.endpoint.Provider == reins.ProviderAzureOpenAI:
		options = append(options, option.WithHeader("Api-Key", key))
	default:
		options = append(options, option.WithAPIKey(key))
	}
	// Unlike openai.NewClient, a service alone reads nothing from the environment.
	service := openai.NewChatCompletionService(options...)

	params, err := openAIParams(w.endpoint, d, request)
	if err != nil {
		return model.Reply{}, err
	}
	var completion *openai.ChatCompletion
	if d.stream {
		params.StreamOptions.IncludeUsage = openai.Bool(true)
		completion, err = gather(service.NewStreaming(ctx, params))
	} else {
		completion, err = service.New(ctx, params)
	}
	if err != nil {
		return model.Reply{}, err
	}
	return openAIReply(completion)
}

func openAIParams(endpoint model.Endpoint, d dialect, request model.Request) (openai.ChatCompletionNewParams, error) {
	params := openai.ChatCompletionNewParams{Model: endpoint.Name}
	if request.System != "" {
		params.Messages = append(params.Messages, openai.SystemMessage(request.System))
	}
	params.Messages = append(params.Messages, openai.UserMessage(strings.Join(request.User, "\n\n")))

	switch {
	case request.MaxTokens == 0 || ownCap(endpoint) > 0:
	case d.oldCapField:
		params.MaxTokens = openai.Int(int64(request.MaxTokens))
	default:
		params.MaxCompletionTokens = openai.Int(int64(request.MaxTokens))
	}

	switch {
	case request.Schema == nil || d.format == plainText:
	case d.format == jsonObject:
		params.ResponseFormat.OfJSONObject = &shared.ResponseFormatJSONObjectParam{}
	default:
		schema := request.Schema.Exact
		if d.format == strictSchema {
			schema = request.Schema.Strict
		}
		params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "plan", Strict: openai.Bool(true), Schema: schema},
		}
	}

	for _, function := range request.Functions {
		parameters, err := objectSchema(function)
		if err != nil {
			return params, err
		}
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(shared.FunctionDefinitionParam{
			Name: function.Name, Description: openai.String(function.Description), Parameters: parameters,
		}))
	}
	if len(params.Tools) > 0 && !d.freeChoice {
		params.ToolChoice.OfAuto = openai.String("required")
	}
	if len(params.Tools) > 0 && d.noReasoning {
		params.ReasoningEffort = shared.ReasoningEffortNone
	}
	return params, nil
}

// objectSchema gives a function's parameters the keywords that servers insist on, and keeps its properties in order.
func objectSchema(function model.Function) (map[string]any, error) {
	var keywords map[string]json.RawMessage
	if err := json.Unmarshal(function.Parameters, &keywords); err != nil && len(function.Parameters) > 0 {
		return nil, fatal("the parameters of " + function.Name + ": " + err.Error())
	}
	schema := map[string]any{"type": "object", "properties": struct{}{}}
	for keyword, value := range keywords {
		schema[keyword] = value
	}
	return schema, nil
}

// gather puts a stream back together, for the models that are served in no other way.
func gather(stream *ssestream.Stream[openai.ChatCompletionChunk]) (*openai.ChatCompletion, error) {
	defer stream.Close()
	var whole openai.ChatCompletionAccumulator
	for stream.Next() {
		if !whole.AddChunk(stream.Current()) {
			return nil, transient("HTTP 200 with a stream whose chunks do not fit together")
		}
	}
	if failed, ok := errors.AsType[*ssestream.StreamError](stream.Err()); ok {
		return nil, newServerError(&http.Response{StatusCode: http.StatusOK}, failed.Event.Data)
	}
	if err := stream.Err(); err != nil {
		return nil, err
	}
	if len(whole.Choices) == 0 || whole.Choices[0].FinishReason == "" {
		return nil, transient("HTTP 200 with a stream that broke off")
	}
	return &whole.ChatCompletion, nil
}

func openAIReply(completion *openai.ChatCompletion) (model.Reply, error) {
	usage := completion.Usage
	reply := model.Reply{Usage: model.Usage{
		Input:      usage.PromptTokens,
		Output:     usage.CompletionTokens,
		CacheRead:  usage.PromptTokensDetails.CachedTokens,
		CacheWrite: usage.PromptTokensDetails.CacheWriteTokens,
	}}
	if len(completion.Choices) == 0 {
		return reply, transient("HTTP 200 with no choices; check that baseURL ends as the server's docs say, often in /v1")
	}
	choice := completion.Choices[0]
	switch {
	case choice.Message.Refusal != "":
		return reply, fatal("the model refused: " + choice.Message.Refusal)
	case choice.FinishReason == "content_filter":
		return reply, fatal("the provider's content filter withheld the reply")
	case choice.FinishReason == "error", choice.FinishReason == "insufficient_system_resource", choice.FinishReason == "abort":
		return reply, transient("HTTP 200, but the reply broke off: " + choice.FinishReason)
	}
	reply.CutOff = choice.FinishReason == "length"
	reply.Text = choice.Message.Content
	// Some compatible servers send a list of parts, with their reasoning among them.
	if parts := gjson.Parse(choice.Message.JSON.Content.Raw()); parts.IsArray() {
		reply.Text = ""
		for _, part := range parts.Get(`#(type=="text")#.text`).Array() {
			reply.Text += part.Str
		}
	}
	for _, call := range choice.Message.ToolCalls {
		arguments := call.Function.Arguments
		if raw := call.Function.JSON.Arguments.Raw(); gjson.Parse(raw).IsObject() {
			arguments = raw
		}
		reply.Calls = append(reply.Calls, model.Call{Name: call.Function.Name, Arguments: arguments})
	}
	return reply, nil
}
