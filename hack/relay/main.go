// Relay lets the dev cluster's pods reach a model server that only the host can: one on loopback, or off the machine.
//
//	relay ADDRESS URL
//
// It forwards to that one URL, and adds no credentials.
package main

import (
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"time"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: relay ADDRESS URL")
	}
	target, err := url.Parse(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	server := http.Server{Addr: os.Args[1], ReadHeaderTimeout: time.Minute, Handler: &httputil.ReverseProxy{
		Rewrite: func(request *httputil.ProxyRequest) { request.SetURL(target) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, "the host cannot reach "+target.Host+": "+err.Error(), http.StatusBadGateway)
		},
	}}
	log.Fatal(server.ListenAndServe())
}
