// Package remote holds the tools that call HTTP servers.
package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"

	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/tool"
)

const maxBody = 8 << 20

// GetArgs are the arguments of Get.
type GetArgs struct {
	URL string `json:"url"`
}

// Get prints the body at a URL whose host is in $ALLOWED_HOSTS. An error status is a finding, and not a failure.
func Get(ctx context.Context, env tool.Env, args GetArgs) error {
	address, err := url.Parse(strings.TrimSpace(args.URL))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" {
		return fmt.Errorf("%q is not a URL that starts with http:// or https://", args.URL)
	}
	hosts := tool.ListSetting("ALLOWED_HOSTS")
	for i := range hosts {
		hosts[i] = strings.ToLower(hosts[i])
	}
	if len(hosts) == 0 {
		return errors.New("no host is allowed: an administrator must set allowedHosts in the ConfigMap reins-tools")
	}
	given := address
	if tool.Shared() {
		address = inTeamNamespace(*given)
	}
	if !slices.ContainsFunc(hosts, func(allowed string) bool { return allows(allowed, given) || allows(allowed, address) }) {
		return fmt.Errorf("the host %s is not allowed; these are: %s", given.Host, strings.Join(hosts, ", "))
	}
	if tool.Shared() {
		if err := checkTeamURL(ctx, net.DefaultResolver, address); err != nil {
			return err
		}
	}
	reply, err := fetch(ctx, request{url: address.String(), limit: maxBody})
	if err != nil {
		return err
	}
	if reply.code >= http.StatusMultipleChoices {
		fmt.Fprintln(env.Out, "HTTP", reply.status)
	} else {
		fmt.Fprintln(env.Notes, "HTTP", reply.status)
	}
	// A page to sign in answers 200 too.
	if reply.url != address.String() {
		fmt.Fprintln(env.Out, "(This is the answer of", reply.url+", to which the server redirected.)")
	}
	body := reply.body
	if strings.Contains(reply.contentType, "charset=") && len(body) > 0 {
		decoded, err := charset.NewReader(bytes.NewReader(body), reply.contentType)
		if err == nil {
			body, err = io.ReadAll(decoded)
		}
		if err != nil {
			return err
		}
	}
	switch {
	case bytes.IndexByte(body, 0) >= 0:
		body = fmt.Appendf(nil, "(%d bytes of %s, which is not text)\n", len(body), reply.contentType)
	case strings.HasPrefix(reply.contentType, "text/html"):
		body = visibleText(body)
	}
	if len(body) == 0 && len(reply.body) > 0 {
		fmt.Fprintln(env.Notes, "The page has no text. A browser may fill it in with scripts, which were not run.")
	} else if len(body) == 0 {
		fmt.Fprintln(env.Notes, "The body is empty.")
	}
	_, err = env.Out.Write(body)
	return err
}

// allows matches HOST on any port, HOST:PORT, or either with *. in front for the names under it.
func allows(allowed string, address *url.URL) bool {
	port := portOf(address)
	bare := strings.TrimSuffix(strings.ToLower(address.Host), ":"+port)
	return slices.ContainsFunc([]string{bare, bare + ":" + port}, func(host string) bool {
		return host == allowed || strings.HasPrefix(allowed, "*.") && strings.HasSuffix(host, allowed[1:])
	})
}

func portOf(address *url.URL) string {
	return cmp.Or(address.Port(), map[string]string{"http": "80", "https": "443"}[address.Scheme])
}

// visibleText gives a line to each block of a page, and to each line of preformatted text.
func visibleText(page []byte) (out []byte) {
	var line strings.Builder
	tokens, hidden, preformatted := html.NewTokenizer(bytes.NewReader(page)), false, false
	for {
		kind := tokens.Next()
		token := tokens.Token()
		if kind == html.TextToken {
			if !hidden {
				line.WriteString(token.Data)
			}
			continue
		}
		opens := kind == html.StartTagToken
		hidden = opens && (token.DataAtom == atom.Script || token.DataAtom == atom.Style)
		switch token.DataAtom {
		case atom.A, atom.B, atom.I, atom.Em, atom.Strong, atom.Code, atom.Span:
		case atom.Td, atom.Th:
			if opens {
				line.WriteString(" | ")
			}
		// A status page often says how a service is only by an icon.
		case atom.Img:
			if at := slices.IndexFunc(token.Attr, func(a html.Attribute) bool { return a.Key == "alt" && a.Val != "" }); at >= 0 {
				line.WriteString(" [" + token.Attr[at].Val + "] ")
			}
		default:
			blocks := []string{line.String()}
			if preformatted {
				blocks = strings.Split(line.String(), "\n")
			}
			for _, block := range blocks {
				if words := text.Line(block, maxBody); words != "" {
					out = append(append(out, words...), '\n')
				}
			}
			line.Reset()
		}
		if token.DataAtom == atom.Pre {
			preformatted = opens
		}
		if kind == html.ErrorToken {
			return out
		}
	}
}
