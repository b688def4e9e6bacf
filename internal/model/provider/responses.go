package provider

import (
	"context"
	"encoding/json"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"
	"github.com/openai/openai-go/v3/shared"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"reins.dev/reins/internal/model"
)

// sendResponses uses OpenAI's Responses API as a stateless one: nothing is stored, and nothing is sent back.
func sendResponses(ctx context.Context, w *wire, d dialect, request model.Request) (model.Reply, error) {
	params, err := responsesParams(w.endpoint, d, request)
	if err != nil {
		return model.Reply{}, err
	}
	service := responses.NewResponseService(openAIOptions(w)...)
	response, err := service.New(ctx, params)
	if err != nil {
		return model.Reply{}, err
	}
	return responsesReply(response, outputCap(w.endpoint, request))
}

func responsesParams(endpoint model.Endpoint, d dialect, request model.Request) (responses.ResponseNewParams, error) {
	params := responses.ResponseNewParams{Model: endpoint.Name, Store: openai.Bool(false)}
	add := func(role responses.EasyInputMessageRole, parts ...part) {
		var content responses.ResponseInputMessageContentListParam
		for _, p := range parts {
			block := responses.ResponseInputTextParam{Text: p.text}
			if p.endsPrefix && d.breakpoints {
				block.PromptCacheBreakpoint = responses.NewResponseInputTextPromptCacheBreakpointParam()
			}
			content = append(content, responses.ResponseInputContentUnionParam{OfInputText: &block})
		}
		params.Input.OfInputItemList = append(params.Input.OfInputItemList, responses.ResponseInputItemParamOfMessage(content, role))
	}
	if request.System != "" {
		add(responses.EasyInputMessageRoleSystem, part{request.System, true})
	}
	add(responses.EasyInputMessageRoleUser, userParts(request)...)
	if d.breakpoints {
		params.PromptCacheKey, params.PromptCacheOptions.Mode = openai.String(cacheKey(request)), "explicit"
	}
	if request.MaxTokens > 0 {
		params.MaxOutputTokens = openai.Int(int64(request.MaxTokens))
	}

	switch {
	case request.Schema == nil || d.format == plainText:
	case d.format == jsonObject:
		params.Text.Format.OfJSONObject = &shared.ResponseFormatJSONObjectParam{}
	default:
		schema, err := objectSchema("the plan", d.schema(request))
		if err != nil {
			return params, err
		}
		params.Text.Format.OfJSONSchema = &responses.ResponseFormatTextJSONSchemaConfigParam{Name: "plan", Strict: openai.Bool(true), Schema: schema}
	}

	for _, function := range request.Functions {
		parameters, err := objectSchema(function.Name, function.Parameters)
		if err != nil {
			return params, err
		}
		// Left to itself this API makes a function strict, and the model then fills in every optional argument.
		params.Tools = append(params.Tools, responses.ToolUnionParam{OfFunction: &responses.FunctionToolParam{
			Name: function.Name, Description: openai.String(function.Description), Parameters: parameters, Strict: openai.Bool(false),
		}})
	}
	if len(params.Tools) > 0 && !d.freeChoice {
		params.ToolChoice.OfToolChoiceMode = openai.Opt(responses.ToolChoiceOptionsRequired)
	}
	return params, nil
}

// renamedFields gives the Responses API's name for each field of a chat completion that it calls otherwise, or lacks.
var renamedFields = map[string]string{
	"reasoning_effort": "reasoning.effort", "verbosity": "text.verbosity", oldCapField: responsesCapField, newCapField: responsesCapField,
	"stream": "", "stream_options": "",
}

// inResponsesTerms rewrites an extraBody, whose author could not know which API the model would need.
func inResponsesTerms(extraBody json.RawMessage) (_ json.RawMessage, err error) {
	for old, name := range renamedFields {
		value := gjson.GetBytes(extraBody, old)
		if !value.Exists() {
			continue
		}
		if extraBody, err = sjson.DeleteBytes(extraBody, old); err == nil && name != "" {
			extraBody, err = sjson.SetRawBytes(extraBody, name, []byte(value.Raw))
		}
		if err != nil {
			return nil, err
		}
	}
	return extraBody, nil
}

func responsesReply(response *responses.Response, limit int64) (model.Reply, error) {
	usage := response.Usage
	reply := model.Reply{Usage: model.Usage{
		Input:      usage.InputTokens,
		Output:     max(usage.OutputTokens, usage.TotalTokens-usage.InputTokens),
		CacheRead:  usage.InputTokensDetails.CachedTokens,
		CacheWrite: usage.InputTokensDetails.CacheWriteTokens,
	}}
	switch {
	case response.IncompleteDetails.Reason == "content_filter":
		return reply, errFiltered
	case response.Status == responses.ResponseStatusIncomplete || reached(limit, usage.OutputTokens):
		reply.CutOff = true
	case response.Status != responses.ResponseStatusCompleted:
		return reply, transient("HTTP 200, but the reply's status is " + string(response.Status))
	}
	for _, item := range response.Output {
		switch {
		case item.Type == "function_call":
			reply.Calls = append(reply.Calls, model.Call{Name: item.Name, Arguments: item.AsFunctionCall().Arguments})
		// Commentary is what a model says on the way to its answer.
		case item.Type == "message" && item.Phase != "commentary":
			for _, content := range item.Content {
				if content.Refusal != "" {
					return model.Reply{Usage: reply.Usage}, fatal("the model refused: " + content.Refusal)
				}
				reply.Text += content.Text
			}
		}
	}
	return reply, nil
}
