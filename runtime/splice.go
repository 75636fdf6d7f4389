package runtime

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"strconv"
	"sync/atomic"
)

// A splicer spares large results the SDK's encoder, which scans a result byte by
// byte once for each envelope around it. The SDK frames a reply that holds a
// marker for each large value, and the values take their places as it is
// written. The nil splicer, which streams and stdio have, passes values through.
type splicer struct {
	http.ResponseWriter
	values [][]byte
	// challenge, if set, makes the reply a 403.
	challenge atomic.Pointer[string]
}

// marker cannot occur in a result, since it never leaves the process.
var (
	marker       = rand.Text()
	quotedMarker = []byte(strconv.Quote(marker))
)

// json returns what to give the SDK for a JSON value. Calls must come in the
// order in which the reply holds their values.
func (s *splicer) json(value []byte) json.RawMessage {
	if s == nil {
		return value
	}
	s.values = append(s.values, value)
	return quotedMarker
}

// text is json for compact JSON that the reply holds as a string.
func (s *splicer) text(value []byte) string {
	if s == nil {
		return string(value)
	}
	quoted := append(make([]byte, 0, len(value)+len(value)/4), '"')
	for _, c := range value {
		if c == '"' || c == '\\' {
			quoted = append(quoted, '\\')
		}
		quoted = append(quoted, c)
	}
	s.json(append(quoted, '"'))
	return marker
}

// Write takes the whole reply, as the SDK writes a JSON response.
func (s *splicer) Write(reply []byte) (int, error) {
	if challenge := s.challenge.Swap(nil); challenge != nil {
		s.Header().Set("WWW-Authenticate", *challenge)
		s.WriteHeader(http.StatusForbidden)
	}
	frames := bytes.Split(reply, quotedMarker)
	if len(frames) == 1 {
		return s.ResponseWriter.Write(reply)
	}
	size := len(reply) - (len(frames)-1)*len(quotedMarker)
	for _, value := range s.values {
		size += len(value)
	}
	s.Header().Set("Content-Length", strconv.Itoa(size))
	for i, frame := range frames {
		if i > 0 {
			_, _ = s.ResponseWriter.Write(s.values[i-1]) // the next write fails too
		}
		if _, err := s.ResponseWriter.Write(frame); err != nil {
			return 0, err
		}
	}
	return len(reply), nil
}

// Unwrap lets an http.ResponseController flush.
func (s *splicer) Unwrap() http.ResponseWriter { return s.ResponseWriter }
