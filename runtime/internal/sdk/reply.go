package sdk

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"strconv"
	"sync/atomic"
)

// A Reply is the response to a request that the SDK answers with one JSON object.
// It spares large results the SDK's encoder, which scans a result byte by byte once
// for each envelope around it: the SDK frames a marker for each large value, and
// the values take their places as it is written. The nil Reply, which streams and
// stdio have, passes values through.
type Reply struct {
	http.ResponseWriter
	values    [][]byte
	challenge atomic.Pointer[string]
}

// marker cannot occur in a result, since it never leaves the process.
var (
	marker       = rand.Text()
	quotedMarker = []byte(strconv.Quote(marker))
)

// JSON returns what to give the SDK for a JSON value. Calls must come in the
// order in which the reply holds their values.
func (r *Reply) JSON(value []byte) json.RawMessage {
	if r == nil {
		return value
	}
	r.values = append(r.values, value)
	return quotedMarker
}

// Text is [Reply.JSON] for compact JSON that the reply holds as a string.
func (r *Reply) Text(value []byte) string {
	if r == nil {
		return string(value)
	}
	quoted := append(make([]byte, 0, len(value)+len(value)/4), '"')
	for _, c := range value {
		if c == '"' || c == '\\' {
			quoted = append(quoted, '\\')
		}
		quoted = append(quoted, c)
	}
	r.JSON(append(quoted, '"'))
	return marker
}

// Forbid gives the reply, which the SDK would send as a 200, the status 403 and
// this WWW-Authenticate header.
func (r *Reply) Forbid(challenge string) { r.challenge.Store(&challenge) }

// Write takes the whole reply, as the SDK writes a JSON response.
func (r *Reply) Write(reply []byte) (int, error) {
	if challenge := r.challenge.Swap(nil); challenge != nil {
		r.Header().Set("WWW-Authenticate", *challenge)
		r.WriteHeader(http.StatusForbidden)
	}
	frames := bytes.Split(reply, quotedMarker)
	if len(frames) == 1 {
		return r.ResponseWriter.Write(reply)
	}
	size := len(reply) - (len(frames)-1)*len(quotedMarker)
	for _, value := range r.values {
		size += len(value)
	}
	r.Header().Set("Content-Length", strconv.Itoa(size))
	for i, frame := range frames {
		if i > 0 {
			_, _ = r.ResponseWriter.Write(r.values[i-1]) // the next write fails too
		}
		if _, err := r.ResponseWriter.Write(frame); err != nil {
			return 0, err
		}
	}
	return len(reply), nil
}

// Unwrap lets an http.ResponseController flush.
func (r *Reply) Unwrap() http.ResponseWriter { return r.ResponseWriter }
