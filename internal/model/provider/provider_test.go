package provider

import (
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
)

const (
	key         = "test-key-0123456789"
	openAIOK    = `{"choices":[{"finish_reason":"stop","message":{"content":"ok"}}]}`
	anthropicOK = `{"stop_reason":"end_turn","content":[{"type":"text","text":"ok"}]}`
)

var (
	providers = []reins.Provider{reins.ProviderOpenAI, reins.ProviderAzureOpenAI, reins.ProviderAnthropic}
	planning  = model.Request{System: "rules", User: []string{"task", "round 1", "now"}, MaxTokens: 100, Schema: &model.Schema{
		Exact:  json.RawMessage(`{"title":"exact","properties":{"z":{},"a":{}}}`),
		Strict: json.RawMessage(`{"title":"strict","properties":{"z":{},"a":{}}}`),
	}}
	roomy   = model.Request{User: []string{"task"}, MaxTokens: 25000}
	calling = model.Request{System: "rules", User: []string{"task"}, MaxTokens: 100, Functions: []model.Function{
		{Name: "uptime", Description: "Says how long.", Parameters: json.RawMessage(`{"type":"object"}`)},
		{Name: "logs", Description: "Reads logs.", Parameters: json.RawMessage(`{"type":"object","properties":{"z":{},"a":{}}}`)},
	}}
)

type seen struct {
	*http.Request
	body gjson.Result
}

// A mock is a scripted model server that records its requests.
type mock struct {
	endpoint model.Endpoint
	client   *Client
	mu       sync.Mutex
	requests []seen
}

func serve(t *testing.T, provider reins.Provider, handle func(http.ResponseWriter, gjson.Result)) *mock {
	m := &mock{client: New()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m.mu.Lock()
		m.requests = append(m.requests, seen{r, gjson.ParseBytes(body)})
		m.mu.Unlock()
		handle(w, gjson.ParseBytes(body))
	}))
	t.Cleanup(server.Close)
	m.endpoint = model.Endpoint{Model: reins.Model{Provider: provider, Name: "m", BaseURL: server.URL}, APIKey: key}
	return m
}

func answer(status int, body string, header ...string) func(http.ResponseWriter, gjson.Result) {
	return func(w http.ResponseWriter, _ gjson.Result) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func okFor(provider reins.Provider) func(http.ResponseWriter, gjson.Result) {
	if provider == reins.ProviderAnthropic {
		return answer(200, anthropicOK)
	}
	return answer(200, openAIOK)
}

func (m *mock) call(t *testing.T, request model.Request) (model.Reply, *model.Error) {
	t.Helper()
	reply, err := m.client.Call(t.Context(), m.endpoint, request)
	classed, ok := errors.AsType[*model.Error](err)
	if err != nil && !ok {
		t.Fatalf("an error with no class: %v", err)
	}
	return reply, classed
}

// sent makes a call that must succeed, and returns its last request.
func (m *mock) sent(t *testing.T, request model.Request) seen {
	t.Helper()
	if reply, err := m.call(t, request); err != nil || reply.Text != "ok" {
		t.Fatalf("got %+v, %v", reply, err)
	}
	return m.requests[len(m.requests)-1]
}

// expect compares fields of a request's body with their JSON; "" means absent.
func (s seen) expect(t *testing.T, fields map[string]string) {
	t.Helper()
	for path, want := range fields {
		if got := s.body.Get(path).Raw; got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}

func TestRequests(t *testing.T) {
	for name, test := range map[string]struct {
		provider reins.Provider
		request  model.Request
		extra    string
		want     map[string]string
	}{
		"compatible": {reins.ProviderOpenAI, planning, "", map[string]string{
			"messages.#.role": `["system","user"]`, "messages.1.content": `"task\n\nround 1\n\nnow"`,
			"response_format.json_schema.schema": string(planning.Schema.Exact),
			"max_tokens":                         "100", "max_completion_tokens": "", "prompt_cache_options": "", "prompt_cache_key": "", "temperature": "", "tools": "", "stream": "",
		}},
		"hosted": {reins.ProviderAzureOpenAI, planning, "", map[string]string{
			"response_format.json_schema.schema": string(planning.Schema.Strict), "response_format.json_schema.strict": "true",
			"max_completion_tokens": "100", "max_tokens": "",
		}},
		"a tool with no arguments": {reins.ProviderOpenAI, calling, "", map[string]string{
			"tools.#.function.parameters.properties": `[{},{"z":{},"a":{}}]`, "tool_choice": `"required"`,
			"response_format": "", "reasoning_effort": "",
		}},
		"a tool with no arguments on Anthropic": {reins.ProviderAnthropic, calling, "", map[string]string{
			"tools.#.input_schema.properties": `[{},{"z":{},"a":{}}]`, "tool_choice": "", "output_config": "",
		}},
		"Anthropic caches the shared prefixes": {reins.ProviderAnthropic, planning, "", map[string]string{
			"system.0.cache_control.type": `"ephemeral"`, "messages.0.content.#(cache_control)#.text": `["round 1"]`,
			"output_config.format.schema": string(planning.Schema.Strict), "max_tokens": "100", "temperature": "",
		}},
		"extras add, replace and remove": {reins.ProviderOpenAI, planning, `{"temperature":0,"max_tokens":7,"response_format":null}`, map[string]string{
			"temperature": "0", "max_tokens": "7", "max_completion_tokens": "", "response_format": "",
		}},
		"extras merge": {reins.ProviderAnthropic, planning, `{"output_config":{"effort":"low"}}`, map[string]string{
			"output_config.effort": `"low"`, "output_config.format.schema": string(planning.Schema.Strict),
		}},
	} {
		t.Run(name, func(t *testing.T) {
			m := serve(t, test.provider, okFor(test.provider))
			if test.extra != "" {
				m.endpoint.ExtraBody = &runtime.RawExtension{Raw: []byte(test.extra)}
			}
			m.sent(t, test.request).expect(t, test.want)
		})
	}
}

func TestAddressesAndKeys(t *testing.T) {
	for _, test := range []struct {
		provider                     reins.Provider
		path, version, want, keyedBy string
	}{
		{reins.ProviderOpenAI, "/v1", "", "/v1/chat/completions", "Authorization"},
		{reins.ProviderOpenAI, "/v1/chat/completions/?a=b", "", "/v1/chat/completions?a=b", "Authorization"},
		{reins.ProviderAzureOpenAI, "", "", "/openai/v1/chat/completions", "Api-Key"},
		{reins.ProviderAzureOpenAI, "/gateway/openai/v1/", "", "/gateway/openai/v1/chat/completions", "Api-Key"},
		{reins.ProviderAzureOpenAI, "/", "2024-10-21", "/openai/deployments/m/chat/completions?api-version=2024-10-21", "Api-Key"},
		{reins.ProviderAzureOpenAI, "/openai/deployments/m/chat/completions?api-version=1", "", "/openai/deployments/m/chat/completions?api-version=1", "Api-Key"},
		{reins.ProviderAnthropic, "", "", "/v1/messages", "Authorization"},
		{reins.ProviderAnthropic, "/anthropic", "", "/anthropic/v1/messages", "Authorization"},
		{reins.ProviderAnthropic, "/v1", "", "/v1/messages", "Authorization"},
	} {
		m := serve(t, test.provider, okFor(test.provider))
		m.endpoint.BaseURL += test.path
		m.endpoint.APIVersion, m.endpoint.APIKey = test.version, "\ufeff"+key+"\r\n"
		m.endpoint.HeaderValues = map[string]string{"X-Team": "shop\n"}
		got := m.sent(t, planning)
		if got.RequestURI != test.want || strings.TrimPrefix(got.Header.Get(test.keyedBy), "Bearer ") != key || got.Header.Get("X-Team") != "shop" {
			t.Errorf("%+v: got %s with %v", test, got.RequestURI, got.Header)
		}
	}
}

func TestEnvironmentIsIgnored(t *testing.T) {
	other := serve(t, reins.ProviderOpenAI, answer(500, ""))
	for _, vendor := range []string{"OPENAI", "ANTHROPIC"} {
		t.Setenv(vendor+"_BASE_URL", other.endpoint.BaseURL)
		t.Setenv(vendor+"_CUSTOM_HEADERS", "X-Leak: leaked")
		for _, name := range []string{"_API_KEY", "_ADMIN_KEY", "_AUTH_TOKEN", "_ORG_ID", "_PROJECT_ID"} {
			t.Setenv(vendor+name, "leaked")
		}
	}
	for _, provider := range providers {
		m := serve(t, provider, okFor(provider))
		m.endpoint.APIKey = ""
		if header := m.sent(t, planning).Header; strings.Contains(fmt.Sprint(header), "leaked") || header.Get("Authorization") != "" {
			t.Errorf("%s sent %v", provider, header)
		}
	}
}

func TestReplies(t *testing.T) {
	for name, test := range map[string]struct {
		provider reins.Provider
		body     string
		want     model.Reply
	}{
		"usage": {reins.ProviderOpenAI,
			`{"error":null,"choices":[{"finish_reason":null,"message":{"content":"[1]","reasoning_content":"hm"}}],
			  "usage":{"prompt_tokens":50,"completion_tokens":5,"prompt_tokens_details":{"cached_tokens":30,"cache_write_tokens":10}}}`,
			model.Reply{Text: "[1]", Usage: model.Usage{Input: 50, Output: 5, CacheRead: 30, CacheWrite: 10}}},
		"thinking that is only in the total": {reins.ProviderOpenAI,
			`{"choices":[{"finish_reason":"stop","message":{"content":"ok"}}],"usage":{"prompt_tokens":20,"completion_tokens":4,"total_tokens":596}}`,
			model.Reply{Text: "ok", Usage: model.Usage{Input: 20, Output: 576}}},
		"blank lines first": {reins.ProviderOpenAI, "\n\n\n" + openAIOK, model.Reply{Text: "ok"}},
		"parts": {reins.ProviderOpenAI,
			`{"choices":[{"message":{"content":[{"type":"thinking","thinking":[]},{"type":"text","text":"a"},{"type":"text","text":"b"}]}}]}`,
			model.Reply{Text: "ab"}},
		"calls": {reins.ProviderOpenAI,
			`{"choices":[{"message":{"content":null,"tool_calls":[{"function":{"name":"a","arguments":""}},
			  {"type":"function","function":{"name":"b","arguments":"{\"x\":1}"}},{"type":"function","function":{"name":"c","arguments":{"x":2}}}]}}]}`,
			model.Reply{Calls: []model.Call{{Name: "a"}, {Name: "b", Arguments: `{"x":1}`}, {Name: "c", Arguments: `{"x":2}`}}}},
		"reasoning used the cap": {reins.ProviderOpenAI, `{"choices":[{"finish_reason":"length","message":{}}]}`, model.Reply{CutOff: true}},
		"cut off under another label": {reins.ProviderOpenAI,
			`{"choices":[{"finish_reason":"tool_calls","message":{"content":"x"}}],"usage":{"completion_tokens":100}}`,
			model.Reply{Text: "x", CutOff: true, Usage: model.Usage{Output: 100}}},
		"Anthropic": {reins.ProviderAnthropic,
			`{"stop_reason":"tool_use","content":[{"type":"thinking","thinking":"hm"},{"type":"text","text":"t"},{"type":"tool_use","name":"a","input":{"x":1}}],
			  "usage":{"input_tokens":10,"output_tokens":5,"cache_read_input_tokens":30,"cache_creation_input_tokens":7}}`,
			model.Reply{Text: "t", Calls: []model.Call{{Name: "a", Arguments: `{"x":1}`}}, Usage: model.Usage{Input: 47, Output: 5, CacheRead: 30, CacheWrite: 7}}},
		"Anthropic cut off": {reins.ProviderAnthropic, `{"stop_reason":"max_tokens","content":[]}`, model.Reply{CutOff: true}},
	} {
		if got, err := serve(t, test.provider, answer(200, test.body)).call(t, planning); err != nil || !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, err, test.want)
		}
	}
}

func TestErrors(t *testing.T) {
	openAI, anthropic := providers[:2], providers[2:]
	for name, test := range map[string]struct {
		on     []reins.Provider
		status int
		body   string
		class  model.Class
		says   string
	}{
		"no credit":         {providers, 429, `{"error":{"code":"insufficient_quota","message":"no credit"}}`, model.Fatal, "HTTP 429 (insufficient_quota): no credit"},
		"bad gateway":       {providers, 502, "upstream gone", model.Transient, "HTTP 502: upstream gone"},
		"throttled":         {providers, 429, `{"error":{"code":"rate_limit_exceeded","message":"slow down"}}`, model.Transient, "slow down"},
		"bad key":           {providers, 401, `{"error":{"message":"wrong key ` + key + `\u001b[2J"}}`, model.Fatal, "HTTP 401: wrong key"},
		"header echoed":     {providers, 403, "<html>\nno access for private-header-value\n</html>", model.Fatal, "no access for"},
		"no such model":     {providers, 404, `{"error":"model m not found"}`, model.Fatal, "model m not found"},
		"unexplained 400":   {providers, 400, "", model.Fatal, "the body is empty"},
		"long error":        {providers, 500, strings.Repeat("x ", 1<<20), model.Transient, "HTTP 500"},
		"huge reply":        {providers, 200, `{"x":"` + strings.Repeat("x", maxReplyBytes) + `"}`, model.Fatal, "more than 4 MiB"},
		"a login page":      {providers, 200, "<html>sign in</html>", model.Transient, "sign in"},
		"an error in a 200": {providers, 200, `{"error":{"code":402,"message":"pay"}}`, model.Fatal, "HTTP 402: pay"},
		"too many bytes":    {providers, 413, "", model.TooLong, "413"},
		"DashScope's quota": {openAI, 429, `{"error":{"code":"insufficient_quota","message":"Allocated quota exceeded"}}`, model.Transient, "quota"},
		"LiteLLM's budget":  {openAI, 429, `{"error":{"type":"budget_exceeded","message":"spent"}}`, model.Fatal, "spent"},
		"Gemini's minute":   {openAI, 429, `[{"error":{"code":429,"status":"RESOURCE_EXHAUSTED","message":"wait"}}]`, model.Transient, "(RESOURCE_EXHAUSTED): wait"},
		"Gemini's bad key":  {openAI, 400, `[{"error":{"code":400,"status":"INVALID_ARGUMENT","message":"API key not valid."}}]`, model.Fatal, "key not valid"},
		"Gemini's day":      {openAI, 429, `[{"error":{"code":429,"message":"quota","details":[{"quotaId":"RequestsPerDay"}]}}]`, model.Fatal, "quota"},
		"OpenAI too long":   {openAI, 400, `{"error":{"code":"context_length_exceeded","message":"counting the response_format"}}`, model.TooLong, "400"},
		"vLLM too long":     {openAI, 400, `{"message":"max_completion_tokens is too large: the maximum context length is 9"}`, model.TooLong, "400"},
		"Ollama too long":   {openAI, 500, `{"error":{"message":"no user query found in messages"}}`, model.TooLong, "500"},
		"no choices":        {openAI, 200, `{"choices":null}`, model.Transient, "no choices"},
		"empty":             {openAI, 200, `{"choices":[{"finish_reason":"stop","message":{"content":""}}]}`, model.Transient, "empty"},
		"filtered":          {openAI, 200, `{"choices":[{"finish_reason":"content_filter","message":{"content":"pa"}}]}`, model.Fatal, "filter"},
		"broke off":         {openAI, 200, `{"choices":[{"finish_reason":"error","message":{"content":"pa"}}]}`, model.Transient, "broke off"},
		"refused":           {openAI, 200, `{"choices":[{"message":{"refusal":"I cannot"}}]}`, model.Fatal, "I cannot"},
		"overloaded":        {anthropic, 529, `{"type":"error","error":{"type":"overloaded_error","message":"busy"}}`, model.Transient, "(overloaded_error): busy"},
		"monthly cap":       {anthropic, 429, `{"error":{"message":"cap","details":{"error_code":"enforced_spend_limit_reached"}}}`, model.Fatal, "cap"},
		"Claude too long":   {anthropic, 400, `{"error":{"message":"prompt is too long: 9 > 8"}}`, model.TooLong, "9 > 8"},
		"window ran out":    {anthropic, 200, `{"stop_reason":"model_context_window_exceeded"}`, model.TooLong, "window"},
		"Claude refused":    {anthropic, 200, `{"stop_reason":"refusal","content":[]}`, model.Fatal, "refused"},
	} {
		for _, provider := range test.on {
			m := serve(t, provider, answer(test.status, test.body))
			m.endpoint.HeaderValues = map[string]string{"X-Gateway": "Bearer private-header-value"}
			_, err := m.call(t, planning)
			switch {
			case err == nil || err.Class != test.class || !strings.Contains(err.Message, test.says):
				t.Errorf("%s on %s: got %#v, want %s saying %q", name, provider, err, test.class, test.says)
			case len(err.Message) > maxMessageBytes, strings.ContainsAny(err.Message, "\n\x1b"),
				strings.Contains(err.Message, key), strings.Contains(err.Message, "private-header-value"):
				t.Errorf("%s on %s: unfit for a status: %q", name, provider, err.Message)
			case len(m.requests) != 1:
				t.Errorf("%s on %s: %d requests, want 1", name, provider, len(m.requests))
			}
		}
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"7": 7 * time.Second, "0.5": time.Second / 2, "-1": 0, "NaN": 0, "soon": 0, "1e99": 24 * time.Hour,
		now.Add(time.Minute).Format(http.TimeFormat): time.Minute,
	} {
		if got := (&serverError{header: http.Header{"Retry-After": {value}}}).retryAfter(now); got != want {
			t.Errorf("%s: got %s, want %s", value, got, want)
		}
	}
	_, err := serve(t, reins.ProviderOpenAI, answer(429, "", "Retry-After", "9", "Retry-After-Ms", "250")).call(t, planning)
	if err == nil || err.RetryAfter != 250*time.Millisecond {
		t.Errorf("got %#v", err)
	}
}

// refuse answers 400 with the message of the first query that finds something in the request.
func refuse(provider reins.Provider, rules ...string) func(http.ResponseWriter, gjson.Result) {
	return func(w http.ResponseWriter, body gjson.Result) {
		for i := 0; i < len(rules); i += 2 {
			if gjson.Get("["+body.Raw+"]", rules[i]).Exists() {
				answer(400, fmt.Sprintf(`{"error":{"message":%q}}`, rules[i+1]))(w, body)
				return
			}
		}
		okFor(provider)(w, body)
	}
}

func TestAdaptsAndRemembers(t *testing.T) {
	for name, test := range map[string]struct {
		provider reins.Provider
		request  model.Request
		rules    []string
		tries    int
		want     map[string]string
	}{
		"a reasoning model": {reins.ProviderOpenAI, calling, []string{
			"0.max_tokens", "max_tokens is not supported: use max_completion_tokens", "0.temperature", "temperature is not supported",
			"#(reasoning_effort==~null)", "To use function tools, set reasoning_effort to 'none'.",
		}, 3, map[string]string{"reasoning_effort": `"none"`, "max_completion_tokens": "100"}},
		"a model from before breakpoints": {reins.ProviderAzureOpenAI, planning, []string{
			"0.prompt_cache_options", "prompt_cache_options is not supported on this model",
		}, 2, map[string]string{"messages.#.content": `["rules","task\n\nround 1\n\nnow"]`, "prompt_cache_key": ""}},
		"Gemini behind a gateway": {reins.ProviderOpenAI, planning, []string{
			`#(response_format.json_schema.schema.title=="exact")`, "Request contains an invalid argument.",
		}, 2, map[string]string{"response_format.json_schema.schema.title": `"strict"`}},
		"a short reply on OpenAI": {reins.ProviderAzureOpenAI, roomy, []string{
			"#(max_completion_tokens>16384)", "max_tokens is too large: 25000. This model supports at most 16384 completion tokens, whereas you provided 25000.",
		}, 2, map[string]string{"max_completion_tokens": "16384"}},
		"a short reply on Anthropic": {reins.ProviderAnthropic, roomy, []string{
			"#(max_tokens>4096)", "max_tokens: 25000 > 4096, which is the maximum allowed number of output tokens for claude-3-haiku-20240307",
		}, 2, map[string]string{"max_tokens": "4096"}},
		"a limit that is exclusive": {reins.ProviderOpenAI, roomy, []string{
			"#(max_tokens>8192)", "maxOutputTokens is 25000, but the supported range is from 1 (inclusive) to 8193 (exclusive)",
		}, 2, map[string]string{"max_tokens": "8192"}},
		"few tokens a minute": {reins.ProviderAzureOpenAI, roomy, []string{
			"#(max_completion_tokens>10000)", "Request too large for this model on tokens per min (TPM): Limit 10000, Requested 25000.",
		}, 2, map[string]string{"max_completion_tokens": "8192"}},
		"two at once": {reins.ProviderAzureOpenAI, calling, []string{
			"0.max_completion_tokens", "Extra inputs are not permitted: max_completion_tokens", "0.tool_choice", "this model does not support this tool_choice",
		}, 3, map[string]string{"max_tokens": "100", "tool_choice": ""}},
		"a gateway to a strict API": {reins.ProviderOpenAI, planning, []string{
			`#(response_format.json_schema.schema.title=="exact")`, "Invalid schema for response_format 'plan'",
		}, 2, map[string]string{"response_format.json_schema.schema.title": `"strict"`}},
		"only json_object": {reins.ProviderOpenAI, planning, []string{"0.response_format.json_schema", "This response_format type is unavailable now"},
			3, map[string]string{"response_format.type": `"json_object"`}},
		"no format":       {reins.ProviderOpenAI, planning, []string{"0.response_format", "unknown field response_format"}, 4, nil},
		"an older Claude": {reins.ProviderAnthropic, planning, []string{"0.output_config", "output_config: not supported"}, 2, nil},
	} {
		t.Run(name, func(t *testing.T) {
			m := serve(t, test.provider, refuse(test.provider, test.rules...))
			m.sent(t, test.request).expect(t, test.want)
			distinct := map[string]bool{}
			for _, request := range m.requests {
				distinct[request.body.Raw] = true
			}
			if len(m.requests) != test.tries || len(distinct) != test.tries {
				t.Fatalf("%d requests, %d of them different; want %d", len(m.requests), len(distinct), test.tries)
			}
			if m.sent(t, test.request); len(m.requests) != test.tries+1 {
				t.Error("the second call was refused again")
			}
		})
	}
}

func TestUsersChoicesAreKept(t *testing.T) {
	for name, test := range map[string]struct {
		choose  func(*model.Endpoint)
		request model.Request
		message string
		tries   int
	}{
		"cap field":   {func(e *model.Endpoint) { e.MaxTokensField = newCapField }, planning, "no max_completion_tokens", 1},
		"cap":         {func(e *model.Endpoint) { e.MaxOutputTokens, e.MaxTokensField = 25000, oldCapField }, roomy, "max_tokens may be at most 4096", 1},
		"JSON object": {func(e *model.Endpoint) { e.StructuredOutput = reins.StructuredJSONObject }, planning, "no response_format", 1},
		"schema":      {func(e *model.Endpoint) { e.StructuredOutput = reins.StructuredSchema }, planning, "no response_format", 2},
		"effort": {func(e *model.Endpoint) {
			e.ExtraBody = &runtime.RawExtension{Raw: []byte(`{"reasoning_effort":"high"}`)}
		},
			calling, "no reasoning_effort", 1},
	} {
		m := serve(t, reins.ProviderOpenAI, refuse(reins.ProviderOpenAI, "0", test.message))
		test.choose(&m.endpoint)
		if _, err := m.call(t, test.request); err == nil || err.Class != model.Fatal || len(m.requests) != test.tries {
			t.Errorf("%s: got %v after %d requests", name, err, len(m.requests))
		}
	}
}

func TestHostedVendorsGetTheSmallSchemaFirst(t *testing.T) {
	for address, want := range map[string]format{
		"": strictSchema, "https://generativelanguage.googleapis.com/v1beta/openai/": strictSchema, "http://llama:8080/v1": exactSchema,
	} {
		if got := firstDialect(model.Endpoint{Model: reins.Model{BaseURL: address}}).format; got != want {
			t.Errorf("%q: got format %d, want %d", address, got, want)
		}
	}
}

// The mock caches as OpenAI documents: it reads only at a request's breakpoints, and writes the last four.
func TestEachRoundReadsTheLastFromTheCache(t *testing.T) {
	for path, blocks := range map[string]string{"": "messages.#.content|@flatten", "/openai/responses": "input.#.content|@flatten"} {
		cached, read := map[string]bool{}, ""
		m := serve(t, reins.ProviderAzureOpenAI, func(w http.ResponseWriter, body gjson.Result) {
			var prefixes []string
			var prefix strings.Builder
			for _, block := range body.Get(blocks).Array() {
				prefix.WriteString(block.Get("text").Str)
				if block.Get("prompt_cache_breakpoint.mode").Str == "explicit" {
					prefixes = append(prefixes, prefix.String())
				}
			}
			read = ""
			for i, prefix := range prefixes {
				if cached[prefix] {
					read = prefix
				}
				cached[prefix] = cached[prefix] || i >= len(prefixes)-4
			}
			answer(200, map[bool]string{true: responsesOK, false: openAIOK}[body.Get("input").Exists()])(w, body)
		})
		m.endpoint.BaseURL += path
		history := []string{"task", "alerts", "turn 1", "turn 2"}
		for round := range 6 {
			m.sent(t, model.Request{System: "rules", User: append(slices.Clone(history), "now")}).
				expect(t, map[string]string{"prompt_cache_options.mode": `"explicit"`})
			if want := "rules" + strings.Join(history[:len(history)-1], "\n\n") + "\n\n"; round > 0 && read != want {
				t.Errorf("%q, round %d: read %q, want %q", path, round, read, want)
			}
			history = append(history, fmt.Sprint("round ", round))
		}
		if m.sent(t, model.Request{System: "rules", User: []string{"another task", "now"}}); read != "rules" {
			t.Errorf("%q: another task read %q", path, read)
		}
	}
}

func TestStreamOnlyModel(t *testing.T) {
	const start = `data: {"id":"1","choices":[{"delta":{"content":"o"}}]}` + "\n\n"
	for rest, want := range map[string]model.Class{
		`data: {"id":"1","choices":[{"delta":{"content":"k"},"finish_reason":"stop"}]}` + "\n\n" +
			`data: {"id":"1","choices":[],"usage":{"prompt_tokens":3}}` + "\n\ndata: [DONE]\n\n": "",
		"": model.Transient,
		`data: {"error":{"code":"insufficient_quota"}}` + "\n\n": model.Fatal,
	} {
		reply, err := serve(t, reins.ProviderOpenAI, func(w http.ResponseWriter, body gjson.Result) {
			if !body.Get("stream").Bool() {
				answer(400, `{"error":{"message":"This model only support stream mode"}}`)(w, body)
				return
			}
			answer(200, start+rest, "Content-Type", "text/event-stream")(w, body)
		}).call(t, planning)
		if want == "" && (err != nil || reply.Text != "ok" || reply.Usage.Input != 3) || want != "" && (err == nil || err.Class != want) {
			t.Errorf("%q: got %+v, %v", rest, reply, err)
		}
	}
}

// Nothing of an earlier reply is sent back, so a changed prefix cannot void a signed thinking block.
func TestThinkingIsNeverReplayed(t *testing.T) {
	m := serve(t, reins.ProviderAnthropic,
		answer(200, `{"content":[{"type":"thinking","thinking":"hm","signature":"signed"},{"type":"text","text":"ok"}]}`))
	m.sent(t, calling)
	repair := calling
	repair.Functions, repair.User = calling.Functions[:1], []string{"task", "the plan was invalid"}
	got := m.sent(t, repair)
	got.expect(t, map[string]string{"messages.#.role": `["user"]`, "messages.0.content.#.type": `["text","text"]`})
}

func TestTimeoutCoversTheBody(t *testing.T) {
	for _, provider := range providers {
		done := make(chan struct{})
		m := serve(t, provider, func(w http.ResponseWriter, _ gjson.Result) {
			fmt.Fprintln(w)
			w.(http.Flusher).Flush()
			<-done
		})
		m.endpoint.Timeout = "50ms"
		_, err := m.call(t, planning)
		close(done)
		if err == nil || err.Class != model.Transient || err.Message != "no reply within 50ms" {
			t.Errorf("%s: got %#v", provider, err)
		}
	}
}

func TestConnections(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, openAIOK) }))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	m := &mock{client: New(), endpoint: model.Endpoint{Model: reins.Model{Name: "m", BaseURL: server.URL + "?key=in-the-query"}}}
	if _, err := m.call(t, planning); err == nil || err.Class != model.Fatal || !strings.Contains(err.Message, "caBundle") {
		t.Errorf("an unknown CA: got %#v", err)
	}
	m.endpoint.CABundle = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	if _, err := m.call(t, planning); err != nil {
		t.Errorf("with the CA: %v", err)
	}
	server.Close()
	if _, err := m.call(t, planning); err == nil || err.Class != model.Transient || strings.Contains(err.Message, "in-the-query") {
		t.Errorf("a closed port: got %#v", err)
	}
}
