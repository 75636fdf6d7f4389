package transfer

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

// These bound the text of one value, in bytes.
const (
	// maxValue allows for a record's spaces and escapes.
	maxValue = 6 * stores.MaxRecordBytes
	// maxArchived is more than any store holds.
	maxArchived = 1 << 30
)

var errTooLarge = fmt.Errorf("the record passes %d MiB; shorten it", stores.MaxRecordBytes>>20)

// A position is a line of an input.
type position struct {
	name string
	line int
}

func (p position) String() string { return fmt.Sprintf("%s:%d", p.name, p.line) }

func (p position) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}

// A scanner reads the values of a JSON array or of JSON Lines, and knows their lines.
type scanner struct {
	text    io.Reader
	decoder *json.Decoder
	// longest returns the bound on the next value.
	longest func() int
	// unread holds the text from offset on, which begins at the place at.
	unread bytes.Buffer
	offset int64
	at     position
}

// scan visits each value of an input.
func scan(name string, r io.Reader, longest func() int, visit func(position, json.RawMessage) error) error {
	s := &scanner{text: bufio.NewReaderSize(source.Text(r), 64<<10), longest: longest, at: position{name, 1}}
	s.decoder = json.NewDecoder(s)
	for s.decoder.More() {
		var err error
		s.skip(s.decoder.InputOffset(), "")
		if bytes.HasPrefix(s.unread.Bytes(), []byte("[")) {
			err = s.array(visit)
		} else {
			err = s.value(visit)
		}
		if err != nil {
			return err
		}
	}
	if _, err := s.decoder.Token(); !errors.Is(err, io.EOF) {
		return s.fault(err)
	}
	return nil
}

func (s *scanner) Read(p []byte) (int, error) {
	if s.unread.Len() > s.longest() {
		return 0, errTooLarge
	}
	n, err := s.text.Read(p[:min(len(p), 64<<10)])
	s.unread.Write(p[:n])
	return n, err
}

// skip moves to an offset, then past spaces and the separators.
func (s *scanner) skip(offset int64, separators string) {
	rest := s.unread.Bytes()[max(0, offset-s.offset):]
	passed := s.unread.Next(s.unread.Len() - len(bytes.TrimLeft(rest, " \t\r\n"+separators)))
	s.offset += int64(len(passed))
	s.at.line += bytes.Count(passed, []byte("\n"))
}

func (s *scanner) array(visit func(position, json.RawMessage) error) error {
	_, _ = s.decoder.Token() // the bracket that scan saw
	for s.decoder.More() {
		if err := s.value(visit); err != nil {
			return err
		}
	}
	if _, err := s.decoder.Token(); err != nil {
		s.skip(s.decoder.InputOffset(), "")
		return s.fault(err)
	}
	return nil
}

func (s *scanner) value(visit func(position, json.RawMessage) error) error {
	s.skip(s.decoder.InputOffset(), "")
	var raw json.RawMessage
	err := s.decoder.Decode(&raw)
	s.skip(s.offset, ",")
	if err != nil {
		return s.fault(err)
	}
	at := s.at
	s.skip(s.decoder.InputOffset(), "")
	return visit(at, raw)
}

// fault explains why the value that begins at s.at cannot be read.
func (s *scanner) fault(err error) error {
	_, isSyntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case errors.Is(err, encoding.ErrInvalidUTF8):
		s.at.line += bytes.Count(s.unread.Bytes(), []byte("\n"))
		return s.at.errorf("the file is not UTF-8; save it as UTF-8")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return s.at.errorf("the JSON ends too early; the file may be cut short")
	case !isSyntax:
		return s.at.errorf("%w", err)
	}
	where := ""
	var value json.RawMessage
	if inner, ok := errors.AsType[*json.SyntaxError](json.NewDecoder(bytes.NewReader(s.unread.Bytes())).Decode(&value)); ok {
		if lines := bytes.Count(s.unread.Bytes()[:max(0, inner.Offset-1)], []byte("\n")); lines > 0 {
			where = fmt.Sprintf(" on line %d", s.at.line+lines)
		}
	}
	return s.at.errorf("%v%s; give a JSON array of records, or one record on each line", err, where)
}
