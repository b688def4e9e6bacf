package provider

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/shared"
	"github.com/tidwall/gjson"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
)

// openAIOptions are for a service, which unlike openai.NewClient reads nothing from the environment.
func openAIOptions(w *wire) []option.RequestOption {
	options := []option.RequestOption{option.WithBaseURL(w.base.String()), option.WithHTTPClient(w), option.WithMaxRetries(0)}
	switch key := w.endpoint.APIKey; {
	case key == "":
	case w.endpoint.Provider == reins.ProviderAzureOpenAI:
		options = append(options, option.WithHeader("Api-Key", key))
	default:
		options = append(options, option.WithAPIKey(key))
	}
	return options
}

func sendChat(ctx context.Context, w *wire, d dialect, request model.Request) (model.Reply, error) {
	service := openai.NewChatCompletionService(openAIOptions(w)...)
	params, err := chatParams(w.endpoint, d, request)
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
	return chatReply(completion, outputCap(w.endpoint, request))
}

func chatMessages(d dialect, request model.Request) []openai.ChatCompletionMessageParamUnion {
	block := func(p part) openai.ChatCompletionContentPartTextParam {
		out := openai.ChatCompletionContentPartTextParam{Text: p.text}
		if p.endsPrefix {
			out.PromptCacheBreakpoint = openai.NewChatCompletionContentPartTextPromptCacheBreakpointParam()
		}
		return out
	}
	// Not every compatible server takes a message in parts.
	system, user := openai.SystemMessage(request.System), openai.UserMessage(userText(request))
	if d.breakpoints {
		var parts []openai.ChatCompletionContentPartUnionParam
		for _, p := range userParts(request) {
			parts = append(parts, openai.ChatCompletionContentPartUnionParam{OfText: new(block(p))})
		}
		system, user = openai.SystemMessage([]openai.ChatCompletionContentPartTextParam{block(part{request.System, true})}), openai.UserMessage(parts)
	}
	if request.System == "" {
		return []openai.ChatCompletionMessageParamUnion{user}
	}
	return []openai.ChatCompletionMessageParamUnion{system, user}
}

func chatParams(endpoint model.Endpoint, d dialect, request model.Request) (openai.ChatCompletionNewParams, error) {
	params := openai.ChatCompletionNewParams{Model: endpoint.Name, Messages: chatMessages(d, request)}
	if d.breakpoints {
		// In the other mode each request also pays to cache its last block, which no other repeats.
		params.PromptCacheKey, params.PromptCacheOptions.Mode = openai.String(cacheKey(request)), "explicit"
	}

	switch {
	case request.MaxTokens == 0 || ownCap(endpoint) > 0:
	case d.capField == oldCapField:
		params.MaxTokens = openai.Int(int64(request.MaxTokens))
	default:
		params.MaxCompletionTokens = openai.Int(int64(request.MaxTokens))
	}

	switch {
	case request.Schema == nil || d.format == plainText:
	case d.format == jsonObject:
		params.ResponseFormat.OfJSONObject = &shared.ResponseFormatJSONObjectParam{}
	default:
		params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "plan", Strict: openai.Bool(true), Schema: d.schema(request)},
		}
	}

	for _, function := range request.Functions {
		parameters, err := objectSchema(function.Name, function.Parameters)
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

// objectSchema gives a schema the keywords that servers insist on, and keeps its properties in order.
func objectSchema(of string, written json.RawMessage) (map[string]any, error) {
	var keywords map[string]json.RawMessage
	if err := json.Unmarshal(written, &keywords); err != nil && len(written) > 0 {
		return nil, fatal("the schema of " + of + ": " + err.Error())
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

func chatReply(completion *openai.ChatCompletion, limit int64) (model.Reply, error) {
	usage := completion.Usage
	reply := model.Reply{Usage: model.Usage{
		Input: usage.PromptTokens,
		// Gemini bills for thinking, and counts it only in the total.
		Output:     max(usage.CompletionTokens, usage.TotalTokens-usage.PromptTokens),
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
		return reply, errFiltered
	case choice.FinishReason == "error", choice.FinishReason == "insufficient_system_resource", choice.FinishReason == "abort":
		return reply, transient("HTTP 200, but the reply broke off: " + choice.FinishReason)
	}
	reply.CutOff = choice.FinishReason == "length" || reached(limit, usage.CompletionTokens)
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
