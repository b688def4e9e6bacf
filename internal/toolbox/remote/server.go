package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"reins.dev/reins/internal/egress"
	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/tool"
)

// maxAnswer bounds one answer from a server of metrics or logs.
const maxAnswer = 24 << 20

var (
	errTooLarge = errors.New("ask for less")
	// asksForLess matches the limits that a smaller request would keep to: that of Prometheus, two of Loki, and Elasticsearch's.
	asksForLess = regexp.MustCompile(`too many samples|max entries limit|message larger than max|Result window is too large`)
)

type request struct {
	url    string
	header http.Header
	// body makes it a POST.
	body []byte
	// limit is the most bytes that the reply may have.
	limit int
}

type response struct {
	code                int
	status, contentType string
	// url is the address that answered, after any redirects.
	url  string
	body []byte
}

// fetch follows redirects only within the origin, so the caller's check of the host holds throughout.
func fetch(ctx context.Context, r request) (*response, error) {
	ctx, cancel := context.WithTimeout(ctx, 25*time.Second)
	defer cancel()
	client, err := egress.NewClient([]byte(os.Getenv("CA_BUNDLE")))
	if err != nil {
		return nil, err
	}
	defer client.CloseIdleConnections()
	method := http.MethodGet
	if r.body != nil {
		method = http.MethodPost
	}
	outgoing, err := http.NewRequestWithContext(ctx, method, r.url, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	maps.Copy(outgoing.Header, r.header)
	reply, err := client.Do(outgoing)
	if errors.Is(err, egress.ErrRefused) {
		return nil, err
	} else if err != nil {
		return nil, tool.Transient(err)
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(reply.Body, int64(r.limit)+1))
	if err != nil {
		return nil, tool.Transient(err)
	}
	if len(body) > r.limit {
		return nil, fmt.Errorf("the reply is larger than %d MiB; %w", r.limit>>20, errTooLarge)
	}
	return &response{reply.StatusCode, reply.Status, strings.ToLower(reply.Header.Get("Content-Type")), reply.Request.URL.String(), body}, nil
}

// server is a server of metrics or logs that an administrator has set.
type server struct {
	base   string
	header http.Header
}

// serverFor reads the variables that begin with a prefix. PREFIX_URL is set in the Tool or in a Secret, as the token is.
// PREFIX_URL_WITHOUT_TOKEN is from a ConfigMap, which more people can edit, so a token is never sent there.
func serverFor(prefix string) (server, error) {
	key, token, trusted := strings.ToLower(prefix)+"URL", tool.Setting(prefix+"_TOKEN"), tool.Setting(prefix+"_URL")
	s := server{base: strings.TrimRight(cmp.Or(trusted, tool.Setting(prefix+"_URL_WITHOUT_TOKEN")), "/"), header: http.Header{}}
	switch address, err := url.Parse(s.base); {
	case token != "" && trusted == "":
		return s, fmt.Errorf("a token is sent only to an address that is set beside it: an administrator must set %s in the Secret reins-tools", key)
	case s.base == "":
		return s, fmt.Errorf("no server is set: an administrator must set %s in the ConfigMap reins-tools", key)
	case err != nil || address.Scheme != "http" && address.Scheme != "https":
		return s, fmt.Errorf("%s in reins-tools is not a URL that starts with http:// or https://", key)
	case strings.Contains(token, " "):
		s.header.Set("Authorization", token) // It names its own scheme, such as Basic or ApiKey.
	case token != "":
		s.header.Set("Authorization", "Bearer "+token)
	}
	return s, nil
}

// call returns the body of a 200, and otherwise the server's own reason as an error.
func (s server) call(ctx context.Context, path string, query url.Values, body []byte) ([]byte, error) {
	reply, err := fetch(ctx, request{url: s.base + path + "?" + query.Encode(), header: s.header, body: body, limit: maxAnswer})
	if err != nil {
		return nil, err
	}
	if reply.code == http.StatusOK {
		return reply.body, nil
	}
	fault := gjson.GetBytes(reply.body, "error")
	reason := cmp.Or(fault.Get("root_cause.0.reason").Str, fault.Get("reason").Str, fault.Str, text.Head(string(reply.body), 64<<10))
	err = fmt.Errorf("the server answered %s: %s", reply.status, mask.Line(reason, 500))
	switch {
	case asksForLess.MatchString(reason):
		return nil, fmt.Errorf("%w; %w", err, errTooLarge)
	case reply.code == http.StatusUnauthorized || reply.code == http.StatusForbidden:
		return nil, tool.Denied(err)
	case reply.code == http.StatusTooManyRequests || reply.code >= http.StatusInternalServerError:
		return nil, tool.Transient(err)
	}
	return nil, err
}

// unexpected is the error for a 200 that is not from the API that was meant, such as a page to sign in.
func unexpected(product string, body []byte) error {
	return fmt.Errorf("the answer is not that of %s; check the address. It begins: %s", product, mask.Line(text.Head(string(body), 64<<10), 200))
}
