package provider

import (
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
)

const (
	responsesOK = `{"status":"completed","error":null,"output":[{"type":"message","content":[{"type":"output_text","text":"ok"}]}]}`
	noFunctions = `{"error":{"message":"Function tools with reasoning_effort are not supported. Use /v1/responses or set reasoning_effort to 'none'."}}`
)

func TestAModelThatNeedsResponsesGetsIt(t *testing.T) {
	for name, test := range map[string]struct {
		provider      reins.Provider
		request       model.Request
		status        int
		refusal, path string
		want          map[string]string
	}{
		"functions with reasoning": {reins.ProviderOpenAI, calling, 400, noFunctions, "/responses", map[string]string{
			"tools.#.name": `["uptime","logs"]`, "tools.#.strict": "[false,false]", "tools.#.parameters.properties": `[{},{"z":{},"a":{}}]`,
			"tool_choice": `"required"`, "text": "", "prompt_cache_options": "",
		}},
		"a model with no other API": {reins.ProviderOpenAI, planning, 404, `{"error":{"message":"This model is only supported in v1/responses."}}`, "/responses", map[string]string{
			"input.#.role": `["system","user"]`, "input.1.content.#.text": `["task\n\n","round 1\n\n","now"]`,
			"text.format.type": `"json_schema"`, "text.format.schema.properties": `{"z":{},"a":{}}`,
		}},
		"on Azure's dated API": {reins.ProviderAzureOpenAI, planning, 400, `{"error":{"code":"OperationNotSupported"}}`, "/openai/v1/responses", map[string]string{
			"text.format.schema.title": `"strict"`, "text.format.strict": "true", "model": `"m"`,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			m := serve(t, test.provider, func(w http.ResponseWriter, body gjson.Result) {
				if body.Get("input").Exists() {
					answer(200, responsesOK)(w, body)
				} else {
					answer(test.status, test.refusal)(w, body)
				}
			})
			m.endpoint.APIVersion, m.endpoint.ExtraBody = "2024-10-21", &runtime.RawExtension{Raw: []byte(`{"reasoning_effort":"high"}`)}
			m.sent(t, test.request)
			got := m.sent(t, test.request)
			got.expect(t, test.want)
			got.expect(t, map[string]string{"store": "false", "max_output_tokens": "100", "reasoning.effort": `"high"`, "reasoning_effort": ""})
			if got.RequestURI != test.path || len(m.requests) != 3 {
				t.Errorf("request %d went to %s", len(m.requests), got.RequestURI)
			}
		})
	}
}

func TestAGatewayWithoutResponses(t *testing.T) {
	m := serve(t, reins.ProviderOpenAI, func(w http.ResponseWriter, body gjson.Result) {
		switch {
		case body.Get("input").Exists():
			answer(404, "not found")(w, body)
		case body.Get("reasoning_effort").Str != "none":
			answer(400, noFunctions)(w, body)
		default:
			answer(200, openAIOK)(w, body)
		}
	})
	m.sent(t, calling).expect(t, map[string]string{"reasoning_effort": `"none"`})
}

func TestResponsesReplies(t *testing.T) {
	for name, test := range map[string]struct {
		body  string
		want  model.Reply
		class model.Class
		says  string
	}{
		"reasoning, commentary, text and a call": {body: `{"status":"completed","output":[
			{"type":"reasoning","content":[{"type":"reasoning_text","text":"hm"}]},
			{"type":"message","phase":"commentary","content":[{"type":"output_text","text":"a draft"}]},
			{"type":"message","phase":"final_answer","content":[{"type":"output_text","text":"t"}]},
			{"type":"function_call","name":"a","arguments":"{\"x\":1}"}],
			"usage":{"input_tokens":50,"output_tokens":5,"total_tokens":55,"input_tokens_details":{"cached_tokens":30,"cache_write_tokens":10}}}`,
			want: model.Reply{Text: "t", Calls: []model.Call{{Name: "a", Arguments: `{"x":1}`}}, Usage: model.Usage{Input: 50, Output: 5, CacheRead: 30, CacheWrite: 10}}},
		"cut off":  {body: `{"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"},"output":[]}`, want: model.Reply{CutOff: true}},
		"filtered": {body: `{"status":"incomplete","incomplete_details":{"reason":"content_filter"}}`, class: model.Fatal, says: "filter"},
		"refused":  {body: `{"status":"completed","output":[{"type":"message","content":[{"type":"refusal","refusal":"I cannot"}]}]}`, class: model.Fatal, says: "I cannot"},
		"failed":   {body: `{"status":"failed","error":{"code":"server_error","message":"oops"}}`, class: model.Transient, says: "oops"},
		"queued":   {body: `{"status":"queued"}`, class: model.Transient, says: "queued"},
	} {
		m := serve(t, reins.ProviderOpenAI, answer(200, test.body))
		m.endpoint.BaseURL += "/v1/responses"
		got, err := m.call(t, planning)
		if !reflect.DeepEqual(got, test.want) || (err == nil) != (test.class == "") || err != nil && (err.Class != test.class || !strings.Contains(err.Message, test.says)) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}
