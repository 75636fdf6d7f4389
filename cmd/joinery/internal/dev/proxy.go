package dev

import (
	"net"
	"net/http"
	"net/http/httputil"
	"sync"
	"sync/atomic"
	"time"
)

// drainTime is how long a replaced server still takes the requests that were on their way to it.
const drainTime = time.Second

// transport keeps no connection, so that no request is sent to a server that has left.
var transport = &http.Transport{DisableKeepAlives: true, DisableCompression: true}

// A proxy holds the address that clients know, and passes their requests to the
// newest server that started. So a restart refuses no request, and a server that
// fails to start replaces nothing.
type proxy struct {
	url      string
	web      *http.Server
	current  atomic.Pointer[process]
	closing  chan struct{}
	retiring sync.WaitGroup
}

func newProxy(listener net.Listener) *proxy {
	p := &proxy{url: "http://" + listener.Addr().String(), closing: make(chan struct{})}
	p.web = &http.Server{Handler: p, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = p.web.Serve(listener) }() // until close
	return p
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	unavailable := func(w http.ResponseWriter, _ *http.Request, _ error) {
		http.Error(w, "No server is running; the output of joinery dev says why.", http.StatusServiceUnavailable)
	}
	server := p.current.Load()
	if server == nil {
		unavailable(w, r, nil)
		return
	}
	// The Host header stays, for the server to check.
	rewrite := func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host, r.Out.Header["X-Forwarded-For"] = "http", server.address, r.In.Header["X-Forwarded-For"]
	}
	(&httputil.ReverseProxy{Rewrite: rewrite, Transport: transport, ErrorHandler: unavailable}).ServeHTTP(w, r)
}

func (p *proxy) serving() bool { return p.current.Load() != nil }

// ended is closed when the current server has stopped. Without one it never is.
func (p *proxy) ended() <-chan struct{} {
	if server := p.current.Load(); server != nil {
		return server.ended
	}
	return nil
}

// dropStopped drops a server that has stopped, and says how it ended.
func (p *proxy) dropStopped() string { return p.current.Swap(nil).cmd.ProcessState.String() }

func (p *proxy) switchTo(next *process) {
	if old := p.current.Swap(next); old != nil {
		p.retiring.Go(func() {
			select {
			case <-time.After(drainTime):
			case <-p.closing:
			}
			old.stop()
		})
	}
}

// close returns when every server has ended.
func (p *proxy) close() {
	close(p.closing)
	p.switchTo(nil)
	p.retiring.Wait()
	_ = p.web.Close()
}
