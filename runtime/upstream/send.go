package upstream

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
)

const (
	maxAttempts = 3
	firstWait   = 100 * time.Millisecond
	// longestWait is the most that a call waits for Retry-After. Past it, the caller is told how long to wait.
	longestWait  = 10 * time.Second
	idleTime     = 90 * time.Second
	maxRedirects = 5
	// replySizeFactor lets a reply pass the result size limit, since indented JSON shrinks.
	replySizeFactor = 4
)

// A reply is a response with its body read.
type reply struct {
	status int
	header http.Header
	url    *url.URL
	body   []byte
	// truncated says that the body was too long to read, and broken that it ended early.
	truncated, broken bool
}

// checkRedirect follows a redirect only within the API's origin, and only when
// that repeats the request: 302 would turn a POST into a GET, and lose the write.
func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || len(via) > maxRedirects ||
		first.Method != http.MethodGet && first.Method != http.MethodHead &&
			next.Response.StatusCode != http.StatusTemporaryRedirect && next.Response.StatusCode != http.StatusPermanentRedirect {
		return http.ErrUseLastResponse
	}
	next.Header.Del("Referer") // it would repeat a credential in the query
	return nil
}

var retryStatuses = []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}

// send makes the request. Only a read is made again.
func (c *call) send(ctx context.Context, request *http.Request) (*reply, error) {
	var connected atomic.Bool
	if !c.reads() {
		request = request.WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
			GetConn: func(string) { connected.Store(false) },
			GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
		}))
		connected.Store(true) // a transport that reports nothing may have sent it
	}
	for attempt := 1; ; attempt++ {
		r, err := c.exchange(request)
		if c.reads() && attempt < maxAttempts && (err != nil || slices.Contains(retryStatuses, r.status)) {
			wait := firstWait<<(attempt-1) + rand.N(firstWait)
			if err == nil {
				wait = max(wait, retryAfter(r.header))
			}
			if pause(ctx, wait) {
				request.Body, _ = request.GetBody() // it reads from memory
				continue
			}
		}
		if err != nil {
			return nil, c.unreachable(ctx, err, connected.Load())
		}
		return r, nil
	}
}

func (c *call) exchange(request *http.Request) (*reply, error) {
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	most := replySizeFactor * c.caller.Limits.ResultBytes
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(most)+1))
	if err != nil && c.reads() {
		return nil, err
	}
	return &reply{
		status: response.StatusCode, header: response.Header, url: response.Request.URL,
		body: body, truncated: len(body) > most, broken: err != nil,
	}, nil
}

// pause waits, unless that would be too long or the call ends first.
func pause(ctx context.Context, wait time.Duration) bool {
	if deadline, ok := ctx.Deadline(); wait > longestWait || ok && time.Until(deadline) < wait {
		return false
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}

// unreachable words a request that got no answer.
func (c *call) unreachable(ctx context.Context, err error, sent bool) error {
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err // the URL may hold a credential
	}
	failure := runtime.Errorf(runtime.UpstreamError, "the API could not be reached, or did not finish its answer")
	switch {
	case sent:
		failure = runtime.Errorf(runtime.OutcomeUnknown, "the request was sent and no answer came; check whether it took effect before repeating it")
	case ctx.Err() != nil:
		return ctx.Err()
	default:
		failure.Retryable = true
	}
	failure.Cause = errors.New(c.redactText(err.Error()))
	return failure
}
