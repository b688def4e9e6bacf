package provider

import (
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
)

const (
	oldCapField = "max_tokens"
	newCapField = "max_completion_tokens"
)

// A format is how a JSON reply is asked for, from the tightest to the loosest.
type format int

const (
	exactSchema format = iota
	strictSchema
	jsonObject
	plainText
)

// A dialect is the choices that Reins makes where servers differ.
type dialect struct {
	format      format
	oldCapField bool
	// freeChoice leaves out tool_choice, so that the model may answer in text.
	freeChoice bool
	// noReasoning sends the reasoning effort "none" with functions.
	noReasoning bool
	stream      bool
}

func firstDialect(endpoint model.Endpoint) dialect {
	d := dialect{oldCapField: endpoint.MaxTokensField == oldCapField, stream: extra(endpoint, "stream").Bool()}
	switch {
	case endpoint.StructuredOutput == reins.StructuredNone:
		d.format = plainText
	case endpoint.StructuredOutput == reins.StructuredJSONObject:
		d.format = jsonObject
	case endpoint.Provider == reins.ProviderAnthropic, endpoint.Provider == reins.ProviderAzureOpenAI,
		endpoint.BaseURL == "", strings.HasPrefix(endpoint.BaseURL, "https://api.openai.com/"):
		d.format = strictSchema
	}
	return d
}

// adapt gives up the choice that a refusal names, and reports whether there was one to give up.
func (d dialect) adapt(refusal *serverError, endpoint model.Endpoint, request model.Request) (dialect, bool) {
	ours := func(field string) bool { return !extra(endpoint, field).Exists() }
	loosest := map[reins.StructuredOutput]format{"": plainText, reins.StructuredSchema: strictSchema}[endpoint.StructuredOutput]
	canLoosen := request.Schema != nil && d.format < loosest
	hasFunctions := len(request.Functions) > 0

	if endpoint.Provider == reins.ProviderAnthropic {
		if !canLoosen || d.format != strictSchema || !refusal.mentions("output_config", "output format", "structured output", "schema", "grammar") {
			return d, false
		}
		d.format = plainText
		return d, true
	}

	switch {
	case !d.oldCapField && endpoint.MaxTokensField == "" && ownCap(endpoint) == 0 && refusal.mentions(newCapField):
		d.oldCapField = true
	case hasFunctions && !d.noReasoning && ours("reasoning_effort") && refusal.mentions("effort"):
		d.noReasoning = true
	case hasFunctions && !d.freeChoice && ours("tool_choice") && refusal.mentions("tool_choice", "tool choice"):
		d.freeChoice = true
	case canLoosen && ours("response_format") &&
		refusal.mentions("response_format", "response format", "schema", "json_object", "json mode", "structured output", "grammar", "sampler"):
		d.format++
	case !d.stream && ours("stream") && refusal.mentions("stream mode", "non-stream"):
		d.stream = true
	default:
		return d, false
	}
	return d, true
}
