package provider

import (
	"context"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/text"
)

// askTime bounds the questions about a server's window, for which a reply that has already come is held back.
const askTime = 3 * time.Second

// Window asks a server how many tokens it takes for a model. It returns zero if the server does not tell.
func (c *Client) Window(ctx context.Context, endpoint model.Endpoint) int32 {
	// Their lists of models have no sizes.
	if vendor := model.VendorOf(&endpoint.Model); vendor == model.OpenAI || vendor == model.Google {
		return 0
	}
	endpoint = trimmed(endpoint)
	key := text.Hash(endpoint)
	window, _, _ := c.asking.Do(key, func() (any, error) {
		if known, ok := c.windows.Get(key); ok {
			return known, nil
		}
		// Other tasks wait for this answer too.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), askTime)
		defer cancel()
		told := int32(min(max(askWindow(ctx, endpoint), 0), math.MaxInt32))
		c.windows.Add(key, told, dialectLifetime)
		return told, nil
	})
	return window.(int32)
}

func askWindow(ctx context.Context, endpoint model.Endpoint) int64 {
	w, err := newWire(endpoint, dialect{})
	if err != nil {
		return 0
	}
	if model.VendorOf(&endpoint.Model) == model.Anthropic {
		return w.ask(ctx, "v1/models/"+url.PathEscape(endpoint.Name)).Get("max_input_tokens").Int()
	}
	listed := w.ask(ctx, "models").Get("data")
	if !listed.IsArray() {
		return 0
	}
	if size := sizeIn(listed, endpoint.Name); size > 0 {
		return size
	}
	// Ollama tells only of the models that it has loaded.
	return sizeIn(w.ask(ctx, "../api/ps").Get("models"), endpoint.Name)
}

// sizeIn finds a model's window in a server's list of models.
func sizeIn(list gjson.Result, name string) int64 {
	for _, entry := range list.Array() {
		// llama.cpp serves its one model under any name.
		isOnly := len(list.Array()) == 1 && entry.Get("owned_by").Str == "llamacpp"
		if !isOnly && entry.Get("id").Str != name && strings.TrimSuffix(entry.Get("name").Str, ":latest") != strings.TrimSuffix(name, ":latest") {
			continue
		}
		// These are the names of llama.cpp, vLLM, OpenRouter and Ollama, Groq, and Mistral.
		for _, field := range []string{"meta.n_ctx", "max_model_len", "context_length", "context_window", "max_context_length"} {
			if size := entry.Get(field).Int(); size > 0 {
				return size
			}
		}
	}
	return 0
}

// ask returns the JSON at a path under the base URL, or nothing if there is none.
func (w *wire) ask(ctx context.Context, path string) gjson.Result {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, w.base.JoinPath(path).String(), http.NoBody)
	if err != nil {
		return gjson.Result{}
	}
	if key := w.endpoint.APIKey; key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	if model.VendorOf(&w.endpoint.Model) == model.Anthropic {
		request.Header.Set("anthropic-version", anthropicVersion)
	}
	_, body, err := w.exchange(request)
	if err != nil {
		return gjson.Result{}
	}
	return gjson.ParseBytes(body)
}
