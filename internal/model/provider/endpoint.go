package provider

import (
	"cmp"
	"fmt"
	"net/url"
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
func baseURL(endpoint model.Endpoint) (*url.URL, error) {
	own := "https://api.openai.com/v1"
	if endpoint.Provider == reins.ProviderAnthropic {
		own = "https://api.anthropic.com"
	}
	base, err := url.Parse(cmp.Or(endpoint.BaseURL, own))
	if err != nil {
		return nil, fmt.Errorf("baseURL: %w", withoutURL(err))
	}
	path := strings.TrimRight(base.Path, "/")
	switch endpoint.Provider {
	case reins.ProviderAnthropic:
		path = strings.TrimSuffix(strings.TrimSuffix(path, "/messages"), "/v1")
	case reins.ProviderAzureOpenAI:
		root, _, _ := strings.Cut(path+"/", "/openai/")
		path = strings.TrimRight(root, "/") + "/openai/v1"
		query := base.Query()
		if version := cmp.Or(endpoint.APIVersion, query.Get("api-version")); version != "" {
			path = strings.TrimSuffix(path, "v1") + "deployments/" + endpoint.Name
			query.Set("api-version", version)
			base.RawQuery = query.Encode()
		}
	default:
		path = strings.TrimSuffix(path, "/chat/completions")
	}
	base.Path, base.RawPath = path+"/", ""
	return base, nil
}

// extra returns a field of extraBody. The user's fields are never adapted.
func extra(endpoint model.Endpoint, field string) gjson.Result {
	if endpoint.ExtraBody == nil {
		return gjson.Result{}
	}
	return gjson.GetBytes(endpoint.ExtraBody.Raw, field)
}

func ownCap(endpoint model.Endpoint) int64 {
	return cmp.Or(extra(endpoint, oldCapField).Int(), extra(endpoint, newCapField).Int())
}

func outputCap(endpoint model.Endpoint, request model.Request) int64 {
	return cmp.Or(ownCap(endpoint), int64(request.MaxTokens))
}
