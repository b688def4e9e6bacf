package provider

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
)

const (
	oldCapField       = "max_tokens"
	newCapField       = "max_completion_tokens"
	responsesCapField = "max_output_tokens"
	// modestCap is the reply room for an account that may not ask for more in a minute.
	modestCap = 8192
)

// A format is how a JSON reply is asked for, from the tightest to the loosest.
type format int

const (
	exactSchema format = iota
	strictSchema
	jsonObject
	plainText
)

// An api is one of the ways of calling a model.
type api int

const (
	chatAPI api = iota
	responsesAPI
	// onlyChatAPI is a gateway that passes on OpenAI's advice to use the Responses API, and does not serve it.
	onlyChatAPI
	messagesAPI
)

// A dialect is the choices that Reins makes where servers differ.
type dialect struct {
	api    api
	format format
	// capField names the cap on a chat completion, and capRenamed is true once the other name has been refused.
	capField   string
	capRenamed bool
	// ceiling is the highest cap that the server takes, if it has refused a higher one.
	ceiling int32
	// breakpoints marks the ends of the prefixes that OpenAI should cache.
	breakpoints bool
	// freeChoice leaves out tool_choice, so that the model may answer in text.
	freeChoice bool
	// noReasoning sends the reasoning effort "none" with functions.
	noReasoning bool
	stream      bool
}

func firstDialect(endpoint model.Endpoint) dialect {
	vendor := model.VendorOf(&endpoint.Model)
	d := dialect{capField: endpoint.MaxTokensField, breakpoints: vendor == model.OpenAI, stream: extra(endpoint, "stream").Bool()}
	switch {
	case d.capField != "":
	case vendor == model.OpenAI:
		d.capField = newCapField
	default:
		// A server that wants the new name says so, and one that does not know it may ignore it, as Ollama does.
		d.capField = oldCapField
	}
	if vendor == model.Anthropic {
		d.api = messagesAPI
	} else if namesResponses(endpoint) {
		d.api = responsesAPI
	}
	switch {
	case endpoint.StructuredOutput == reins.StructuredNone:
		d.format = plainText
	case endpoint.StructuredOutput == reins.StructuredJSONObject:
		d.format = jsonObject
	case vendor != model.OtherVendor:
		d.format = strictSchema
	}
	return d
}

func (d dialect) schema(request model.Request) json.RawMessage {
	if d.format == strictSchema {
		return request.Schema.Strict
	}
	return request.Schema.Exact
}

// adapt gives up the choice that a refusal names, and reports whether there was one to give up.
// Each change is one way, so a call that is sent again for each of them ends.
func (d dialect) adapt(refusal *serverError, endpoint model.Endpoint, request model.Request) (dialect, bool) {
	capIsOurs := endpoint.MaxOutputTokens == 0 && ownCap(endpoint) == 0
	switch ceiling := ceilingIn(refusal, request.MaxTokens); {
	case capIsOurs && ceiling > 0:
		d.ceiling = ceiling
	case d.api == chatAPI && (refusal.blamesRequest() || refusal.status == http.StatusNotFound) &&
		refusal.mentions("v1/responses", "responses api", "not a chat model", "operationnotsupported", "operation is unsupported"):
		d.api = responsesAPI
	case d.api == responsesAPI && refusal.status == http.StatusNotFound && !namesResponses(endpoint):
		d.api = onlyChatAPI
	case refusal.blamesRequest():
		return d.adaptParameter(refusal, endpoint, request)
	default:
		return d, false
	}
	return d, true
}

func (d dialect) adaptParameter(refusal *serverError, endpoint model.Endpoint, request model.Request) (dialect, bool) {
	ours := func(field string) bool { return !extra(endpoint, field).Exists() }
	loosest := map[reins.StructuredOutput]format{"": plainText, reins.StructuredSchema: strictSchema}[endpoint.StructuredOutput]
	canLoosen := request.Schema != nil && d.format < loosest
	hasFunctions, isChat := len(request.Functions) > 0, d.api != responsesAPI

	if d.api == messagesAPI {
		if !canLoosen || d.format != strictSchema || !refusal.mentions("output_config", "output format", "structured output", "schema", "grammar") {
			return d, false
		}
		d.format = plainText
		return d, true
	}

	switch {
	case d.breakpoints && refusal.mentions("prompt_cache"):
		d.breakpoints = false
	case isChat && !d.capRenamed && endpoint.MaxTokensField == "" && ownCap(endpoint) == 0 && refusal.mentions(d.capField):
		d.capField, d.capRenamed = map[string]string{oldCapField: newCapField, newCapField: oldCapField}[d.capField], true
	case isChat && hasFunctions && !d.noReasoning && ours("reasoning_effort") && refusal.mentions("effort"):
		d.noReasoning = true
	case hasFunctions && !d.freeChoice && ours("tool_choice") && refusal.mentions("tool_choice", "tool choice"):
		d.freeChoice = true
	case canLoosen && ours("response_format") && refusal.mentions(
		"response_format", "response format", "text.format", "schema", "json_object", "json mode", "structured output", "grammar", "sampler",
		"contains an invalid argument", // all that Gemini says of a schema that is too large for it
	):
		d.format++
	case isChat && !d.stream && ours("stream") && refusal.mentions("stream mode", "non-stream"):
		d.stream = true
	default:
		return d, false
	}
	return d, true
}

var wholeNumber = regexp.MustCompile(`\d+`)

// ceilingIn returns a cap that the server would take, if it has refused one as too high, and otherwise zero.
func ceilingIn(refusal *serverError, sent int32) (ceiling int32) {
	// OpenAI counts the cap against an account's tokens for the minute.
	if refusal.mentions("request too large") && sent > modestCap {
		return modestCap
	}
	if !refusal.blamesRequest() || !refusal.mentions(oldCapField, newCapField, responsesCapField, "maxoutputtokens") ||
		!refusal.mentions("at most", "maximum", "range", "less than", "too large") {
		return 0
	}
	// Servers word it in many ways, but the limit is the highest number below what was sent. Some give it as exclusive.
	const unit, least = 256, 2048
	for _, digits := range wholeNumber.FindAllString(refusal.message, 32) {
		if number, err := strconv.ParseInt(digits, 10, 32); err == nil && number >= least && int32(number) < sent {
			ceiling = max(ceiling, int32(number)/unit*unit)
		}
	}
	return ceiling
}
