package egress

import (
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// The check is a pure function of the address, so nothing is dialled here.
func TestCheckDial(t *testing.T) {
	for address, refused := range map[string]bool{
		"169.254.0.7:80":          true,
		"[::ffff:169.254.0.7]:80": true,
		"[fe80::1%eth0]:443":      true,
		"[fd00:ec2::7]:80":        true,
		"127.0.0.1:8080":          false,
		"10.0.0.1:443":            false,
		"192.0.2.1:443":           false,
		"[fd00:10::1]:443":        false,
	} {
		if err := checkDial("tcp", address, nil); errors.Is(err, ErrRefused) != refused {
			t.Errorf("%s: got %v, want refused=%v", address, err, refused)
		}
	}
}

func post(t *testing.T, caPEM []byte, url string) error {
	t.Helper()
	client, err := NewClient(caPEM)
	if err != nil {
		return err
	}
	response, err := client.Post(url, "text/plain", strings.NewReader("private"))
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func TestRedirects(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("the request reached another origin")
	}))
	defer other.Close()
	mux := http.NewServeMux()
	mux.Handle("/away", http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	mux.Handle("/near", http.RedirectHandler("/end", http.StatusPermanentRedirect))
	mux.Handle("/get", http.RedirectHandler("/end", http.StatusFound))
	mux.Handle("/loop", http.RedirectHandler("/loop", http.StatusTemporaryRedirect))
	mux.HandleFunc("/end", func(http.ResponseWriter, *http.Request) {})
	server := httptest.NewServer(mux)
	defer server.Close()

	for path, want := range map[string]error{"/away": ErrRefused, "/get": ErrRefused, "/loop": ErrRefused, "/near": nil} {
		if err := post(t, nil, server.URL+path); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
}

func TestCustomCAAndReuse(t *testing.T) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.StartTLS()
	defer server.Close()

	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	for range 3 {
		if err := post(t, ca, server.URL); err != nil {
			t.Fatal(err)
		}
	}
	if got := connections.Load(); got != 1 {
		t.Errorf("three clients made %d connections, want 1", got)
	}
	if post(t, nil, server.URL) == nil {
		t.Error("a client without the CA trusted the server")
	}
	if _, err := NewClient([]byte("not PEM")); err == nil {
		t.Error("a bundle with no certificate was accepted")
	}
}
