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
	// extraBody is in the terms of the API that is called.
	extraBody []byte
}

func newWire(endpoint model.Endpoint, d dialect) (*wire, error) {
	base, err := baseURL(endpoint, d)
	if err != nil {
		return nil, err
	}
	w := &wire{endpoint: endpoint, base: base}
	if endpoint.ExtraBody != nil {
		if w.extraBody = endpoint.ExtraBody.Raw; !gjson.ValidBytes(w.extraBody) || !gjson.ParseBytes(w.extraBody).IsObject() {
			return nil, errors.New("extraBody must be a JSON object")
		}
	}
	if d.api == responsesAPI {
		if w.extraBody, err = inResponsesTerms(w.extraBody); err != nil {
			return nil, fmt.Errorf("extraBody: %w", err)
		}
	}
	if w.client, err = egress.NewClient([]byte(endpoint.CABundle)); err != nil {
		return nil, fmt.Errorf("caBundle: %w", err)
	}
	return w, nil
}

func (w *wire) Do(request *http.Request) (*http.Response, error) {
	request, err := w.withExtraBody(request)
	if err != nil {
		return nil, fatal(err.Error())
	}
	response, body, err := w.exchange(request)
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return &response, nil
}

// exchange sends a request with the user's query and headers, and reads the whole of a successful response.
func (w *wire) exchange(request *http.Request) (head http.Response, body []byte, err error) {
	request.URL.RawQuery = w.base.RawQuery
	for name, value := range w.endpoint.HeaderValues {
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	response, err := w.client.Do(request)
	if err != nil {
		return head, nil, fmt.Errorf("calling %s: %w", w.base.Host, withoutURL(err))
	}
	defer response.Body.Close()

	streamed := strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
	limit := maxReplyBytes
	if streamed {
		limit = maxStreamBytes
	}
	if body, err = io.ReadAll(io.LimitReader(response.Body, int64(limit)+1)); err != nil {
		return head, nil, fmt.Errorf("HTTP %d: reading the reply: %w", response.StatusCode, err)
	}
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	switch {
	case response.StatusCode >= http.StatusMultipleChoices:
		return head, nil, newServerError(response, body)
	case len(body) > limit:
		return head, nil, fatal(fmt.Sprintf("HTTP %d with a reply of more than %d MiB", response.StatusCode, limit>>20))
	case streamed:
	case !gjson.ValidBytes(body) || !gjson.ParseBytes(body).IsObject() || gjson.GetBytes(body, "error").String() != "":
		return head, nil, newServerError(response, body)
	default:
		response.Header.Set("Content-Type", "application/json")
	}
	return *response, body, nil
}

// withExtraBody applies extraBody as a JSON merge patch, so objects merge and null removes a field.
func (w *wire) withExtraBody(request *http.Request) (*http.Request, error) {
	defer request.Body.Close()
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	if w.extraBody != nil {
		if body, err = jsonpatch.MergePatch(body, w.extraBody); err != nil {
			return nil, fmt.Errorf("extraBody: %w", err)
		}
	}
	out, err := http.NewRequestWithContext(request.Context(), request.Method, request.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, withoutURL(err)
	}
	out.Header = request.Header.Clone()
	return out, nil
}

// withoutURL leaves out the URL, whose query may hold a key.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
