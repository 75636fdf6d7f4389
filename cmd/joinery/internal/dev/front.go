package dev

import (
	"net"
	"net/http"
	"net/http/httputil"
	"sync"
	"sync/atomic"
	"time"
)

// overlap is how long a replaced server still takes the requests that were on their way to it.
const overlap = time.Second

// transport keeps no connection, so that no request is sent to a server that has left.
var transport = &http.Transport{DisableKeepAlives: true, DisableCompression: true}

// A front holds the address that clients know, and passes their requests to the
// newest server that started. So a restart refuses no request, and a server that
// fails to start replaces nothing.
type front struct {
	url      string
	web      *http.Server
	current  atomic.Pointer[process]
	closing  chan struct{}
	retiring sync.WaitGroup
}

func newFront(listener net.Listener) *front {
	f := &front{url: "http://" + listener.Addr().String(), closing: make(chan struct{})}
	f.web = &http.Server{Handler: f, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = f.web.Serve(listener) }() // until close
	return f
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	unavailable := func(w http.ResponseWriter, _ *http.Request, _ error) {
		http.Error(w, "No server is running; the output of joinery dev says why.", http.StatusServiceUnavailable)
	}
	p := f.current.Load()
	if p == nil {
		unavailable(w, r, nil)
		return
	}
	// The Host header stays, for the server to check.
	rewrite := func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host, r.Out.Header["X-Forwarded-For"] = "http", p.address, r.In.Header["X-Forwarded-For"]
	}
	(&httputil.ReverseProxy{Rewrite: rewrite, Transport: transport, ErrorHandler: unavailable}).ServeHTTP(w, r)
}

func (f *front) serving() bool { return f.current.Load() != nil }

// ended is closed when the current server has stopped. Without one it never is.
func (f *front) ended() <-chan struct{} {
	if p := f.current.Load(); p != nil {
		return p.ended
	}
	return nil
}

// forget drops a server that has stopped, and says how it ended.
func (f *front) forget() string { return f.current.Swap(nil).cmd.ProcessState.String() }

func (f *front) switchTo(next *process) {
	if old := f.current.Swap(next); old != nil {
		f.retiring.Go(func() {
			select {
			case <-time.After(overlap):
			case <-f.closing:
			}
			old.stop()
		})
	}
}

// close returns when every server has ended.
func (f *front) close() {
	close(f.closing)
	f.switchTo(nil)
	f.retiring.Wait()
	_ = f.web.Close()
}
