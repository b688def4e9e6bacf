package provider

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"reins.dev/reins/internal/egress"
	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/text"
)

const maxMessageBytes = 600

var errFiltered = fatal("the provider's content filter withheld the reply")

func fatal(message string) error     { return &model.Error{Class: model.Fatal, Message: message} }
func transient(message string) error { return &model.Error{Class: model.Transient, Message: message} }

// A serverError is a response that holds no reply, in any server's shape.
type serverError struct {
	status  int
	header  http.Header
	message string
	// codes are the names that the server gives the fault, most specific first.
	codes []string
	// details hold Gemini's name for the quota that ran out.
	details string
}

func newServerError(response *http.Response, body []byte) *serverError {
	e := &serverError{status: response.StatusCode, header: response.Header, message: string(body)}
	if !gjson.ValidBytes(body) {
		return e
	}
	object := gjson.ParseBytes(body)
	if object.IsArray() { // Gemini
		object = object.Get("0")
	}
	if inner := object.Get("error"); inner.Type == gjson.String {
		e.message = inner.Str
	} else if inner.IsObject() {
		object = inner
	}
	e.message = cmp.Or(object.Get("message").String(), object.Get("detail").String(), e.message)
	// OpenRouter says only that its upstream failed, and keeps the cause here.
	e.message = strings.TrimSpace(e.message + " " + object.Get("metadata.raw").String())
	e.details = object.Get("details").Raw
	for _, path := range []string{"details.error_code", "code", "type", "status", "param"} {
		if code := object.Get(path); code.Type == gjson.String && code.Str != "" && !slices.Contains(e.codes, code.Str) {
			e.codes = append(e.codes, code.Str)
		}
	}
	// Gateways that have already sent 200 put the upstream's status here.
	if code := int(object.Get("code").Int()); e.status == http.StatusOK && code >= 400 && code < 600 {
		e.status = code
	}
	return e
}

func (e *serverError) Error() string {
	status := fmt.Sprintf("HTTP %d", e.status)
	if e.status < http.StatusMultipleChoices {
		status += " with no reply in it"
	}
	if len(e.codes) > 0 {
		status += " (" + strings.Join(e.codes, ", ") + ")"
	}
	return status + ": " + cmp.Or(strings.TrimSpace(e.message), "the body is empty")
}

func (e *serverError) mentions(phrases ...string) bool {
	said := strings.ToLower(e.Error())
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
}

func (e *serverError) blamesRequest() bool {
	invalid := e.status == http.StatusBadRequest || e.status == http.StatusUnprocessableEntity
	// llama.cpp answers 500 to a schema that it cannot compile.
	return (invalid && e.class() == model.Fatal) || (e.status == http.StatusInternalServerError && e.mentions("grammar", "schema conversion"))
}

func (e *serverError) class() model.Class {
	switch {
	case e.status == http.StatusRequestEntityTooLarge, e.mentions(
		"context_length_exceeded", "exceeds the context window", // OpenAI
		"request too large",                          // OpenAI: more than a whole minute's allowance, so waiting cannot help
		"prompt is too long", "exceed context limit", // Anthropic
		"exceeds the available context size",             // llama.cpp
		"exceeds the maximum number of tokens allowed",   // Gemini
		"range of input length should be",                // DashScope
		"maximum context length", "maximum model length", // vLLM, OpenRouter, DeepSeek
		"longer than the context length", "no user query found", // Ollama
	):
		return model.TooLong
	case e.outOfCredit(), e.header.Get("X-Should-Retry") == "false":
		return model.Fatal
	case e.status < http.StatusMultipleChoices, e.status >= http.StatusInternalServerError, e.header.Get("X-Should-Retry") == "true",
		e.status == http.StatusRequestTimeout, e.status == http.StatusConflict, e.status == http.StatusTooManyRequests:
		return model.Transient
	}
	return model.Fatal
}

// outOfCredit tells the 429s that last from those that pass.
func (e *serverError) outOfCredit() bool {
	// DashScope uses OpenAI's code for a limit by the minute.
	if e.mentions("insufficient_quota") {
		return !e.mentions("allocated quota", "allocationquota", "model-studio")
	}
	return e.mentions("spend_limit_reached", "budget_exceeded", "arrearage") || strings.Contains(e.details, "PerDay")
}

func (e *serverError) retryAfter(now time.Time) time.Duration {
	var wait float64
	if ms, err := strconv.ParseFloat(e.header.Get("Retry-After-Ms"), 64); err == nil {
		wait = ms / 1000
	} else if seconds, err := strconv.ParseFloat(e.header.Get("Retry-After"), 64); err == nil {
		wait = seconds
	} else if date, err := http.ParseTime(e.header.Get("Retry-After")); err == nil {
		wait = date.Sub(now).Seconds()
	}
	if wait > 0 {
		return time.Duration(min(wait, (24*time.Hour).Seconds()) * float64(time.Second))
	}
	return 0
}

// explain gives an error its class, and makes its text fit for a task's status.
func explain(err error, endpoint model.Endpoint) *model.Error {
	out := model.Error{Class: model.Transient, Message: err.Error()}
	if classed, ok := errors.AsType[*model.Error](err); ok {
		out = *classed
	} else if refusal, ok := errors.AsType[*serverError](err); ok {
		out = model.Error{Class: refusal.class(), Message: refusal.Error(), RetryAfter: refusal.retryAfter(time.Now())}
	} else if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		out = model.Error{Class: model.Fatal, Message: out.Message + "; for a private CA, set the model's caBundle"}
	} else if errors.Is(err, egress.ErrRefused) || errors.Is(err, http.ErrSchemeMismatch) {
		out.Class = model.Fatal
	}
	secrets := append(slices.Collect(maps.Values(endpoint.HeaderValues)), endpoint.APIKey)
	for _, value := range endpoint.HeaderValues {
		if _, token, ok := strings.Cut(value, " "); ok { // a server quotes "Bearer TOKEN" without its scheme
			secrets = append(secrets, token)
		}
	}
	// Masking comes before the last cut, which could leave half a secret.
	out.Message = text.Line(mask.New(secrets...).String(text.Head(out.Message, 64<<10)), maxMessageBytes)
	return &out
}
