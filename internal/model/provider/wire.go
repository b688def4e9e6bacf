package provider

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/tidwall/gjson"

	"reins.dev/reins/internal/egress"
	"reins.dev/reins/internal/model"
)

// A streamed reply takes some hundred bytes for each token.
const (
	maxReplyBytes  = 4 << 20
	maxStreamBytes = 32 << 20
)

// A wire is the HTTP client under both SDKs. It adds the user's extras to what they send, and hands them only
// bounded, successful replies: their own errors hide a body that is not their vendor's JSON.
type wire struct {
	endpoint model.Endpoint
	base     *url.URL
	client   *http.Client
}

func newWire(endpoint model.Endpoint) (*wire, error) {
	base, err := baseURL(endpoint)
	if err != nil {
		return nil, err
	}
	if body := endpoint.ExtraBody; body != nil && (!gjson.ValidBytes(body.Raw) || !gjson.ParseBytes(body.Raw).IsObject()) {
		return nil, errors.New("extraBody must be a JSON object")
	}
	client, err := egress.NewClient([]byte(endpoint.CABundle))
	if err != nil {
		return nil, fmt.Errorf("caBundle: %w", err)
	}
	return &wire{endpoint: endpoint, base: base, client: client}, nil
}

func (w *wire) Do(request *http.Request) (*http.Response, error) {
	request, err := w.withExtras(request)
	if err != nil {
		return nil, fatal(err.Error())
	}
	response, err := w.client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("calling %s: %w", w.base.Host, withoutURL(err))
	}
	defer response.Body.Close()

	streamed := strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
	limit := maxReplyBytes
	if streamed {
		limit = maxStreamBytes
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
	if err != nil {
		return nil, fmt.Errorf("HTTP %d: reading the reply: %w", response.StatusCode, err)
	}
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	switch {
	case response.StatusCode >= http.StatusMultipleChoices:
		return nil, newServerError(response, body)
	case len(body) > limit:
		return nil, fatal(fmt.Sprintf("HTTP %d with a reply of more than %d MiB", response.StatusCode, limit>>20))
	case streamed:
	case !gjson.ValidBytes(body) || !gjson.ParseBytes(body).IsObject() || gjson.GetBytes(body, "error").String() != "":
		return nil, newServerError(response, body)
	default:
		response.Header.Set("Content-Type", "application/json")
	}
	buffered := *response
	buffered.Body = io.NopCloser(bytes.NewReader(body))
	return &buffered, nil
}

// withExtras applies extraBody as a JSON merge patch, so objects merge and null removes a field.
func (w *wire) withExtras(request *http.Request) (*http.Request, error) {
	defer request.Body.Close()
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	if patch := w.endpoint.ExtraBody; patch != nil {
		if body, err = jsonpatch.MergePatch(body, patch.Raw); err != nil {
			return nil, fmt.Errorf("extraBody: %w", err)
		}
	}
	out, err := http.NewRequestWithContext(request.Context(), request.Method, request.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, withoutURL(err)
	}
	out.URL.RawQuery = w.base.RawQuery
	out.Header = request.Header.Clone()
	for name, value := range w.endpoint.HeaderValues {
		out.Header.Set(name, value)
	}
	out.Host = out.Header.Get("Host")
	return out, nil
}

// withoutURL leaves out the URL, whose query may hold a key.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
