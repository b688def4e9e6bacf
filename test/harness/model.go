package harness

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"reins.dev/reins/internal/text"
)

// ModelRequest is a request that the scripted model received.
type ModelRequest struct {
	// Number counts requests from 1.
	Number       int
	System, User string
	Body         []byte
	Header       http.Header
	Received     time.Time
}

// ModelReply is what the scripted model does with a request.
type ModelReply struct {
	// Text is the reply, or the whole body if Status is set.
	Text   string
	Status int
	// Calls are function calls, each a name and its arguments.
	Calls        [][2]string
	FinishReason string
	// PromptTokens is the usage to report. Unset means one token for four bytes.
	PromptTokens int
	Delay        time.Duration
}

// Model is a scripted stand-in for an OpenAI-compatible server. It is for tests only.
type Model struct {
	Script func(ModelRequest) ModelReply

	mu       sync.Mutex
	requests []ModelRequest
}

// Replies is the script that gives these texts in order, and then the last one for ever.
func Replies(texts ...string) func(ModelRequest) ModelReply {
	return func(request ModelRequest) ModelReply {
		return ModelReply{Text: texts[min(request.Number, len(texts))-1]}
	}
}

// Stop is the reply that ends a task with the given answer.
func Stop(message string) string {
	return `{"steps":[{"id":"end","type":"Stop","outcome":"Succeeded","message":` + text.JSON(message) + `}]}`
}

// Requests returns what the model has received so far.
func (m *Model) Requests() []ModelRequest {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request := ModelRequest{Header: r.Header, Received: time.Now()}
	request.Body, _ = io.ReadAll(r.Body)
	var chat struct {
		Messages []struct{ Role, Content string }
	}
	if err := json.Unmarshal(request.Body, &chat); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	for _, message := range chat.Messages {
		if message.Role == "user" {
			request.User += message.Content
		} else {
			request.System += message.Content
		}
	}
	m.mu.Lock()
	request.Number = len(m.requests) + 1
	m.requests = append(m.requests, request)
	m.mu.Unlock()

	reply := m.Script(request)
	select {
	case <-time.After(reply.Delay):
	case <-r.Context().Done():
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if reply.Status != 0 {
		w.WriteHeader(reply.Status)
		_, _ = io.WriteString(w, reply.Text)
		return
	}
	_ = json.NewEncoder(w).Encode(reply.completion(request))
}

func (r ModelReply) completion(request ModelRequest) any {
	type object = map[string]any
	calls := []object{}
	for _, call := range r.Calls {
		calls = append(calls, object{"id": "call", "type": "function", "function": object{"name": call[0], "arguments": call[1]}})
	}
	if r.FinishReason == "" {
		r.FinishReason = "stop"
	}
	if r.PromptTokens == 0 {
		r.PromptTokens = (len(request.System) + len(request.User)) / 4
	}
	return object{
		"id": "scripted", "object": "chat.completion", "model": "scripted",
		"choices": []object{{
			"index": 0, "finish_reason": r.FinishReason,
			"message": object{"role": "assistant", "content": r.Text, "tool_calls": calls},
		}},
		"usage": object{"prompt_tokens": r.PromptTokens, "completion_tokens": len(r.Text)/4 + 1},
	}
}
