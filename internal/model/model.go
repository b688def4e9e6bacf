// Package model is what Reins says to a model and hears back, whichever provider serves it.
package model

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	reins "reins.dev/reins/api/v1alpha1"
)

// DefaultTimeout bounds a call to a model that sets no timeout. A reasoning model can think for minutes.
const DefaultTimeout = 10 * time.Minute

// Endpoint is a model with its Secrets read.
type Endpoint struct {
	reins.Model
	APIKey string
	// HeaderValues holds every header of Model.Headers by name.
	HeaderValues map[string]string
}

// Caller makes one stateless call, with no retries of its own. Its errors are of type *Error.
type Caller interface {
	Call(ctx context.Context, endpoint Endpoint, request Request) (Reply, error)
}

// Sizer is a Caller that can ask a server for its context window. It returns zero if the server does not tell.
type Sizer interface {
	Window(ctx context.Context, endpoint Endpoint) int32
}

// Request is one stateless call: a system message and a user message.
type Request struct {
	System string `json:"system"`
	// User is the user message in blocks, which are sent joined by blank lines or as separate blocks.
	// The next request of a task usually begins with all but the last of them.
	User []string `json:"user"`
	// Schema, if set, is the format of a JSON reply.
	Schema *Schema `json:"schema,omitempty"`
	// Functions, if set, are offered for native function calling.
	Functions []Function `json:"functions,omitempty"`
	MaxTokens int32      `json:"maxTokens"`
}

// Schema gives one reply format in two dialects.
type Schema struct {
	// Exact spells out each tool's arguments, for servers that compile a schema to a grammar.
	Exact json.RawMessage `json:"exact"`
	// Strict is small and fixed, with arguments as a JSON string, and fits the hosted APIs' strict modes.
	Strict json.RawMessage `json:"strict"`
}

// Function is a function that the model may call.
type Function struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Parameters is an object schema that has "properties".
	Parameters json.RawMessage `json:"parameters"`
}

// Reply is a model's answer, without the reasoning that its server set apart.
type Reply struct {
	Text  string `json:"text,omitempty"`
	Calls []Call `json:"calls,omitempty"`
	// CutOff is true when the reply reached the output cap.
	CutOff bool `json:"cutOff,omitempty"`
	// Usage is zero where the server reported none.
	Usage Usage `json:"usage"`
}

// Call is a structured function call.
type Call struct {
	Name string `json:"name"`
	// Arguments is JSON as the model wrote it. It may be empty or invalid.
	Arguments string `json:"arguments"`
}

// Usage counts tokens. Input includes those read from and written to the cache.
type Usage struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cacheRead,omitempty"`
	CacheWrite int64 `json:"cacheWrite,omitempty"`
}

// Class says what can be done about an error.
type Class string

// The classes of error.
const (
	// Transient may pass: throttling, a server fault, a timeout, no connection, an empty 200.
	Transient Class = "Transient"
	// TooLong means that the prompt does not fit the context.
	TooLong Class = "TooLong"
	// Fatal will not pass: a bad key, no credit, a refused request, a content filter.
	Fatal Class = "Fatal"
)

// Error is a failed call.
type Error struct {
	Class Class `json:"class"`
	// Message names the HTTP status and the cause, with secrets masked.
	Message string `json:"message"`
	// RetryAfter is how long the server asked us to wait, if it did.
	RetryAfter time.Duration `json:"retryAfter,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Exchange is a call and its end, as kept in the call's Artifact. If Error is set, Reply holds at most usage.
type Exchange struct {
	Request Request `json:"request"`
	Reply   *Reply  `json:"reply,omitempty"`
	Error   *Error  `json:"error,omitempty"`
	// Window is the context window that the server says it has. It is zero if the server does not tell, or if the model's is set.
	Window int32 `json:"window,omitempty"`
}

// Converse makes a call, and returns it with its end. A reply that came with an error is kept for its usage.
func Converse(ctx context.Context, caller Caller, endpoint Endpoint, request Request) *Exchange {
	reply, err := caller.Call(ctx, endpoint, request)
	exchange := &Exchange{Request: request}
	if err == nil || reply.Usage != (Usage{}) {
		exchange.Reply = &reply
	}
	if err != nil && !errors.As(err, &exchange.Error) {
		exchange.Error = &Error{Class: Transient, Message: err.Error()}
	}
	// It is asked after the call, because a server that loads models on demand does not know before.
	if sizer, ok := caller.(Sizer); ok && endpoint.ContextWindow == 0 && (err == nil || exchange.Error.Class == TooLong) {
		exchange.Window = sizer.Window(ctx, endpoint)
	}
	return exchange
}
