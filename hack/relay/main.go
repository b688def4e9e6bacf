// Relay lets the dev cluster's pods reach a model server that only the host can: one on loopback, or off the machine.
//
//	relay ADDRESS URL PEER
//
// It forwards to that one URL, and adds no credentials. If PEER is not empty, it serves only that IP address.
package main

import (
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"time"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: relay ADDRESS URL PEER")
	}
	target, err := url.Parse(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	server := http.Server{Addr: os.Args[1], ReadHeaderTimeout: time.Minute, Handler: relay(target, os.Args[3])}
	log.Fatal(server.ListenAndServe())
}

func relay(target *url.URL, peer string) http.HandlerFunc {
	proxy := &httputil.ReverseProxy{
		Rewrite: func(request *httputil.ProxyRequest) { request.SetURL(target) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, "the host cannot reach "+target.Host+": "+err.Error(), http.StatusBadGateway)
		},
	}
	return func(w http.ResponseWriter, request *http.Request) {
		if from, _, _ := net.SplitHostPort(request.RemoteAddr); peer != "" && from != peer {
			http.Error(w, "this relay serves only "+peer+", and the request came from "+from, http.StatusForbidden)
			return
		}
		proxy.ServeHTTP(w, request)
	}
}
