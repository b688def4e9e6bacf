package main

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
)

func TestOnlyThePeerIsServed(t *testing.T) {
	model := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer model.Close()
	target, _ := url.Parse(model.URL)
	for peer, want := range map[string]int{"": http.StatusOK, "192.0.2.1": http.StatusOK, "192.0.2.2": http.StatusForbidden} {
		request, response := httptest.NewRequest(http.MethodGet, "/models", nil), httptest.NewRecorder()
		request.RemoteAddr = "192.0.2.1:4000"
		relay(target, peer)(response, request)
		if response.Code != want {
			t.Errorf("with the peer %q: got HTTP %d, want %d", peer, response.Code, want)
		}
	}
}
