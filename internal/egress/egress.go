// Package egress is the HTTP client for every request that the manager sends to a URL that a user chose.
package egress

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"syscall"
	"time"

	"k8s.io/utils/lru"
)

// ErrRefused marks a request that was not sent, and that would be refused again.
var ErrRefused = errors.New("refused")

const maxRedirects = 5

// transports holds a pool of connections for each set of trusted certificates.
var transports = lru.NewWithEvictionFunc(64, func(_ lru.Key, transport any) {
	transport.(*http.Transport).CloseIdleConnections()
})

// NewClient returns a client that trusts the system's certificates and those in caPEM, which may be empty.
// It is cheap to call for each request, and the client has no timeout: give each request a deadline.
func NewClient(caPEM []byte) (*http.Client, error) {
	transport, ok := transports.Get(string(caPEM))
	if !ok {
		var err error
		if transport, err = newTransport(caPEM); err != nil {
			return nil, err
		}
		transports.Add(string(caPEM), transport)
	}
	return &http.Client{Transport: transport.(*http.Transport), CheckRedirect: checkRedirect}, nil
}

func newTransport(caPEM []byte) (*http.Transport, error) {
	var roots *x509.CertPool
	if len(caPEM) > 0 {
		var err error
		if roots, err = x509.SystemCertPool(); err != nil {
			return nil, fmt.Errorf("reading the system's certificates: %w", err)
		}
		if !roots.AppendCertsFromPEM(caPEM) {
			return nil, errors.New("the CA bundle holds no PEM certificate")
		}
	}
	return &http.Transport{
		Proxy:                  proxy,
		DialContext:            (&net.Dialer{Timeout: 30 * time.Second, Control: checkDial}).DialContext,
		TLSClientConfig:        &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout:    10 * time.Second,
		ForceAttemptHTTP2:      true,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		MaxIdleConns:           256,
		MaxIdleConnsPerHost:    64,
		IdleConnTimeout:        90 * time.Second,
		MaxResponseHeaderBytes: 256 << 10,
	}, nil
}

// proxy also checks literal addresses, because behind a proxy the dialer sees only the proxy's.
func proxy(request *http.Request) (*url.URL, error) {
	if address, err := netip.ParseAddr(request.URL.Hostname()); err == nil {
		if err := checkAddress(address); err != nil {
			return nil, err
		}
	}
	return http.ProxyFromEnvironment(request)
}

// checkDial runs after name resolution, so no DNS answer can get round it.
func checkDial(_, hostPort string, _ syscall.RawConn) error {
	address, err := netip.ParseAddrPort(hostPort)
	if err != nil {
		return err
	}
	return checkAddress(address.Addr())
}

// otherMetadata are the clouds' metadata services that are not link-local: AWS's and Google's over IPv6, and Alibaba's.
var otherMetadata = []netip.Prefix{
	netip.MustParsePrefix("fd00:ec2::/112"),
	netip.MustParsePrefix("fd20:ce::254/128"),
	netip.MustParsePrefix("100.100.100.200/32"),
}

func checkAddress(address netip.Addr) error {
	address = address.Unmap().WithZone("")
	if address.IsLinkLocalUnicast() || slices.ContainsFunc(otherMetadata, func(p netip.Prefix) bool { return p.Contains(address) }) {
		return fmt.Errorf("%w: %s is a link-local or metadata address, where clouds serve the node's credentials", ErrRefused, address)
	}
	return nil
}

// checkRedirect refuses to leave the origin, since any header may be a credential and the body is private too.
// It also refuses the redirects that turn a POST into a GET, which would report a lost message as delivered.
func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	switch {
	case next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host:
		return fmt.Errorf("%w: the server redirects to %s://%s; if you trust that address, use it directly",
			ErrRefused, next.URL.Scheme, next.URL.Host)
	case next.Method != first.Method:
		return fmt.Errorf("%w: the server redirects a %s to a %s; check the URL's path", ErrRefused, first.Method, next.Method)
	case len(via) > maxRedirects:
		return fmt.Errorf("%w: more than %d redirects", ErrRefused, maxRedirects)
	}
	return nil
}
