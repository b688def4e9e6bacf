package provider

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
)

func TestAnExchangeHasTheServersWindow(t *testing.T) {
	type pages = map[string]string
	list := func(entries string) pages { return pages{"/v1/models": `{"data":[` + entries + `]}`} }
	for name, test := range map[string]struct {
		model reins.Model
		pages pages
		want  int32
	}{
		"llama.cpp, under another name": {pages: list(`{"id":"a.gguf","owned_by":"llamacpp","meta":{"n_ctx":4096,"n_ctx_train":65536}}`), want: 4096},
		"vLLM":                          {pages: list(`{"id":"other","max_model_len":1},{"id":"m","max_model_len":40960}`), want: 40960},
		"OpenRouter":                    {pages: list(`{"id":"m","context_length":200000}`), want: 200000},
		"only another model":            {pages: list(`{"id":"other","max_model_len":8192}`)},
		"Ollama":                        {pages: pages{"/v1/models": `{"data":[{"id":"m:latest"}]}`, "/api/ps": `{"models":[{"name":"m:latest","context_length":4096}]}`}, want: 4096},
		"Anthropic":                     {model: reins.Model{Provider: reins.ProviderAnthropic}, pages: pages{"/v1/models/m": `{"max_input_tokens":1000000}`}, want: 1000000},
		"a server that does not tell":   {},
		"a window that is set":          {model: reins.Model{ContextWindow: 9000}, pages: list(`{"id":"m","max_model_len":40960}`)},
	} {
		var asked atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				fmt.Fprint(w, map[bool]string{true: anthropicOK, false: openAIOK}[r.URL.Path == "/v1/messages"])
			} else if asked.Add(1); test.pages[r.URL.Path] == "" || r.Header.Get("Authorization") != "Bearer "+key {
				http.NotFound(w, r)
			} else {
				fmt.Fprint(w, test.pages[r.URL.Path])
			}
		}))
		endpoint, client := model.Endpoint{Model: test.model, APIKey: key}, New()
		endpoint.Name, endpoint.BaseURL = "m", server.URL+"/v1"
		first := model.Converse(t.Context(), client, endpoint, planning)
		questions := asked.Load()
		second := model.Converse(t.Context(), client, endpoint, planning)
		if first.Error != nil || first.Window != test.want || second.Window != test.want || asked.Load() != questions {
			t.Errorf("%s: got %+v and then %+v, after %d and %d questions", name, first, second, questions, asked.Load())
		}
		server.Close()
	}
}
