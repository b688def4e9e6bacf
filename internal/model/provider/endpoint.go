package provider

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
)

// trimmed drops what editors and `echo` leave around a Secret's value, which no header may hold.
func trimmed(endpoint model.Endpoint) model.Endpoint {
	const padding = " \t\r\n\ufeff"
	endpoint.APIKey = strings.Trim(endpoint.APIKey, padding)
	headers := make(map[string]string, len(endpoint.HeaderValues))
	for name, value := range endpoint.HeaderValues {
		headers[name] = strings.Trim(value, padding)
	}
	endpoint.HeaderValues = headers
	return endpoint
}

// baseURL is the address that the SDK adds its path to. People also paste the whole URL of a request.
func baseURL(endpoint model.Endpoint, d dialect) (*url.URL, error) {
	own := "https://api.openai.com/v1"
	if endpoint.Provider == reins.ProviderAnthropic {
		own = "https://api.anthropic.com"
	}
	base, err := url.Parse(cmp.Or(endpoint.BaseURL, own))
	if err != nil {
		return nil, fmt.Errorf("baseURL: %w", withoutURL(err))
	}
	prefix := strings.TrimRight(base.Path, "/")
	switch endpoint.Provider {
	case reins.ProviderAnthropic:
		prefix = strings.TrimSuffix(strings.TrimSuffix(prefix, "/messages"), "/v1")
	case reins.ProviderAzureOpenAI:
		root, _, _ := strings.Cut(prefix+"/", "/openai/")
		prefix = strings.TrimRight(root, "/") + "/openai/v1"
		query := base.Query()
		// The Responses API has no path of a deployment, and needs no version.
		if version := cmp.Or(endpoint.APIVersion, query.Get("api-version")); d.api == responsesAPI {
			query.Del("api-version")
		} else if version != "" {
			prefix = strings.TrimSuffix(prefix, "v1") + "deployments/" + endpoint.Name
			query.Set("api-version", version)
		}
		base.RawQuery = query.Encode()
	default:
		prefix = strings.TrimSuffix(strings.TrimSuffix(prefix, "/chat/completions"), "/responses")
	}
	base.Path, base.RawPath = prefix+"/", ""
	return base, nil
}

// namesResponses reports whether the baseURL is that of the Responses API itself.
func namesResponses(endpoint model.Endpoint) bool {
	address, err := url.Parse(endpoint.BaseURL)
	return err == nil && path.Base(address.Path) == "responses"
}

// extra returns a field of extraBody. The user's fields are never adapted.
func extra(endpoint model.Endpoint, field string) gjson.Result {
	if endpoint.ExtraBody == nil {
		return gjson.Result{}
	}
	return gjson.GetBytes(endpoint.ExtraBody.Raw, field)
}

func ownCap(endpoint model.Endpoint) int64 {
	return cmp.Or(extra(endpoint, oldCapField).Int(), extra(endpoint, newCapField).Int(), extra(endpoint, responsesCapField).Int())
}

func outputCap(endpoint model.Endpoint, request model.Request) int64 {
	return cmp.Or(ownCap(endpoint), int64(request.MaxTokens))
}

// reached reports whether a reply took all of its cap. vLLM and Ollama can label such a reply as complete.
func reached(limit, tokens int64) bool { return limit > 0 && tokens >= limit }
