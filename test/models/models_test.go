// Package models tests the provider against real servers. `make test-models` runs it.
package models

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/plan"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/model/provider"
	"reins.dev/reins/test/harness"
)

const (
	name   = "small"
	window = 2048
	// llamaTemplate is ChatML with functions and no thinking. llama.cpp learns how calls are written from a template
	// that can write them, which SmolLM3's own cannot.
	llamaTemplate = `{% for m in messages %}<|im_start|>{{ m.role }}
{{ m.content or '' }}{% if loop.first and tools %}
Functions: {{ tools | tojson }}{% endif %}
{%- for c in m.tool_calls or [] %}{"name": "{{ c.function.name }}", "arguments": {{ c.function.arguments | tojson }}}{% endfor %}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
<think>

</think>
{% endif %}`
	// ollamaModel has the same template in Ollama's language.
	ollamaModel = `FROM %s
TEMPLATE """<|im_start|>system
{{ .System }}{{ if .Tools }}
Functions: {{ range .Tools }}{{ .Function }}{{ end }}{{ end }}<|im_end|>
{{ range .Messages }}{{ if eq .Role "user" }}<|im_start|>user
{{ .Content }}<|im_end|>
{{ else if .ToolCalls }}{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}{{ end }}{{ end }}<|im_start|>assistant
<think>

</think>
"""
`
)

func setting(t *testing.T, variable string) string {
	value := os.Getenv(variable)
	if value == "" {
		t.Fatalf("%s is not set: run make test-models", variable)
	}
	return value
}

func vacantPort(t *testing.T) string {
	ports, err := harness.FreePorts(1)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return fmt.Sprint(ports[0])
}

// serve runs a server until the test ends, and waits for it to answer at a URL.
func serve(t *testing.T, url, program string, args ...string) {
	server := exec.CommandContext(t.Context(), program, args...)
	// Ollama stops its model's process only if it is asked to end.
	server.Cancel, server.WaitDelay = func() error { return server.Process.Signal(syscall.SIGTERM) }, 10*time.Second
	NewWithT(t).Expect(server.Start()).To(Succeed())
	t.Cleanup(func() { _ = server.Wait() })
	NewWithT(t).Eventually(http.Get, "2m", "200ms").WithArguments(url).Should(HaveHTTPStatus(http.StatusOK))
}

func TestLlamaCpp(t *testing.T) {
	port := vacantPort(t)
	root := "http://127.0.0.1:" + port
	serve(t, root+"/health", setting(t, "LLAMA_SERVER"), "--model", setting(t, "GGUF"), "--host", "127.0.0.1", "--port", port,
		"--ctx-size", fmt.Sprint(window), "--parallel", "1", "--chat-template", llamaTemplate)
	converse(t, root)

	t.Run("a prompt that is too long", func(t *testing.T) {
		exchange := ask(t, reins.Model{BaseURL: root + "/v1"}, model.Request{User: []string{strings.Repeat("word ", 2*window)}, MaxTokens: 16})
		NewWithT(t).Expect(exchange).To(And(HaveField("Error.Class", model.TooLong), HaveField("Window", BeEquivalentTo(window))))
	})
}

func TestOllama(t *testing.T) {
	address, home := "127.0.0.1:"+vacantPort(t), t.TempDir()
	for variable, value := range map[string]string{
		"HOME": home, "OLLAMA_MODELS": home, "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1", "OLLAMA_CONTEXT_LENGTH": fmt.Sprint(window),
	} {
		t.Setenv(variable, value)
	}
	serve(t, "http://"+address, "ollama", "serve")
	g, file := NewWithT(t), filepath.Join(home, "Modelfile")
	g.Expect(os.WriteFile(file, fmt.Appendf(nil, ollamaModel, setting(t, "GGUF")), 0o600)).To(Succeed())
	said, err := exec.CommandContext(t.Context(), "ollama", "create", name, "--file", file).CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), string(said))
	converse(t, "http://"+address)
}

func ask(t *testing.T, m reins.Model, request model.Request) *model.Exchange {
	m.Name, m.ExtraBody = name, &runtime.RawExtension{Raw: []byte(`{"temperature": 0}`)}
	return model.Converse(t.Context(), provider.New(), model.Endpoint{Model: m}, request)
}

// converse checks both reply modes, and the cap, on both of OpenAI's APIs.
func converse(t *testing.T, root string) {
	const (
		arguments = `{"type":"object","properties":{"name":{"type":"string"}},"required":["name"],"additionalProperties":false}`
		schema    = `{"type":"object","properties":{"steps":{"type":"array","minItems":1,"maxItems":1,"items":{"type":"object",
			"properties":{"tool":{"type":"string","enum":["logs"]},"args":` + arguments + `},"required":["tool","args"],"additionalProperties":false}}},
			"required":["steps"],"additionalProperties":false}`
	)
	requests := map[reins.ReplyMode]model.Request{
		reins.ReplyJSON: {
			System: `Reply with only {"steps":[{"tool":"logs","args":{"name":SERVICE}}]}.`,
			Schema: &model.Schema{Exact: json.RawMessage(schema), Strict: json.RawMessage(schema)},
		},
		reins.ReplyFunctionCalls: {
			System:    `Reply with only {"name": "logs", "arguments": {"name": SERVICE}}.`,
			Functions: []model.Function{{Name: "logs", Description: "Reads the logs of a service.", Parameters: json.RawMessage(arguments)}},
		},
	}
	for api, path := range map[string]string{"chat": "/v1", "responses": "/v1/responses"} {
		for mode, request := range requests {
			t.Run(api+" "+string(mode), func(t *testing.T) {
				g := NewWithT(t)
				request.User, request.MaxTokens = []string{"The service is cart.", "Reply with JSON only."}, 100
				exchange := ask(t, reins.Model{BaseURL: root + path}, request)
				g.Expect(exchange).To(HaveField("Error", BeNil()))
				g.Expect(exchange.Window).To(BeEquivalentTo(window))
				g.Expect(exchange.Reply.Usage).To(And(HaveField("Input", BeNumerically(">", 10)), HaveField("Output", BeNumerically(">", 5))))
				steps, err := plan.Parse(*exchange.Reply, mode)
				g.Expect(err).NotTo(HaveOccurred(), exchange.Reply.Text)
				g.Expect(steps).To(ConsistOf(And(HaveField("Tool", "logs"), HaveField("Args.Raw", MatchJSON(`{"name": "cart"}`)))))
			})
		}
		t.Run(api+" keeps to the cap", func(t *testing.T) {
			exchange := ask(t, reins.Model{BaseURL: root + path}, model.Request{User: []string{"Count from 1 to 40."}, MaxTokens: 16})
			NewWithT(t).Expect(exchange.Reply).To(And(HaveField("CutOff", true), HaveField("Usage.Output", BeEquivalentTo(16))))
		})
	}
}
