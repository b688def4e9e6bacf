package remote

import (
	"net/url"
	"testing"
)

func TestAllows(t *testing.T) {
	for _, test := range []struct {
		allowed, url string
		want         bool
	}{
		{"web", "http://WEB:8080/x", true},
		{"web:443", "https://web", true},
		{"web:443", "http://web", false},
		{"*.example.com", "https://a.b.example.com", true},
		{"*.example.com", "https://badexample.com", false},
		{"example.com", "https://example.com.other.test", false},
		{"[::1]", "http://[::1]:9090", true},
	} {
		address, err := url.Parse(test.url)
		if err != nil || allows(test.allowed, address) != test.want {
			t.Errorf("%+v: %v", test, err)
		}
	}
}
