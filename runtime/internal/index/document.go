package index

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	fast "github.com/segmentio/encoding/json"

	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A Row is a record as a store keeps it.
type Row struct {
	ID      string
	Version int64
	// JSON is the document, as Encode gave it.
	JSON []byte
	// Key, if the store knows it, is the key under which a Walk met the record.
	Key string
	// fields is the whole document, once a pageFiller has decoded it.
	fields map[string]any
}

// Record decodes the row.
func (r Row) Record() stores.Record {
	if r.fields == nil {
		r.fields = decode(r.JSON, nil)
	}
	return stores.Record{Fields: r.fields, Version: Version(r.Version)}
}

// Deleted reports whether the row holds a deleted record.
func (r Row) Deleted() bool { return query.Deleted(decode(r.JSON, membersOf(nil))) }

// Version is the stores.Record.Version of a record that was written n times.
func Version(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

// ParseVersion undoes Version. It returns zero for any other text.
func ParseVersion(version string) int64 {
	n, _ := strconv.ParseInt(version, 10, 64)
	return max(n, 0)
}

// Encode returns the rows that writes store, and the records that they hold.
func Encode(writes []stores.Record) ([]Row, []stores.Record, error) {
	rows, stored := make([]Row, len(writes)), make([]stores.Record, len(writes))
	ids := make(map[string]bool, len(writes))
	for i, write := range writes {
		row, err := encode(write)
		if err != nil {
			return nil, nil, err
		}
		if ids[row.ID] {
			return nil, nil, stores.ErrConflict
		}
		rows[i], stored[i], ids[row.ID] = row, row.Record(), true
	}
	return rows, stored, nil
}

func encode(write stores.Record) (Row, error) {
	if write.ID() == "" || write.Itemtype() == "" {
		return Row{}, errors.New(`a record needs an "_id" and an "itemtype"`)
	}
	version := ParseVersion(write.Version)
	if Version(version) != write.Version {
		return Row{}, stores.ErrConflict
	}
	data, err := jsonvalue.Encode(write.Fields)
	if err != nil {
		return Row{}, fmt.Errorf("record %s: %w", write.ID(), err)
	}
	return Row{ID: write.ID(), Version: version + 1, JSON: data}, nil
}

// members names the outer members of a document that a query reads. Skipping the
// others makes a scan several times faster.
type members map[string]bool

func membersOf(fields []query.Field) members {
	m := members{query.ID.Path: true, query.Itemtype.Path: true, "_deleted": true}
	for _, f := range fields {
		m[f.Path] = true
		for i, c := range f.Path {
			if c == '.' {
				m[f.Path[:i]] = true
			}
		}
	}
	return m
}

// decode reads a document that Encode wrote: the wanted members, or all for nil.
func decode(data []byte, wanted members) map[string]any {
	d := decoder{Tokenizer: *fast.NewTokenizer(data)}
	size := len(wanted)
	if wanted == nil {
		const likely = 64
		d.text, size = string(data), min(bytes.Count(data, []byte(`":`)), likely)
	}
	d.Next()
	fields := d.object(wanted, size)
	d.Reset(nil)
	return fields
}

type decoder struct {
	fast.Tokenizer
	// text, unless empty, is a copy of the document that its strings share.
	text string
}

// literal returns the current token as it is written.
func (d *decoder) literal() string {
	if d.text == "" {
		return string(d.Value)
	}
	end := len(d.text) - d.Remaining()
	return d.text[end-len(d.Value) : end]
}

func (d *decoder) unquoted() string {
	if bytes.IndexByte(d.Value, '\\') >= 0 {
		return string(d.String())
	}
	return d.literal()[1 : len(d.Value)-1]
}

func (d *decoder) object(wanted members, size int) map[string]any {
	fields := make(map[string]any, size)
	for d.Next() && d.Delim != '}' {
		if d.Delim == ',' {
			continue
		}
		name, keep := "", wanted == nil || wanted[string(d.String())]
		if keep {
			name = d.unquoted()
		}
		d.Next()
		d.Next()
		if keep {
			fields[name] = d.value()
			if len(fields) == len(wanted) {
				break
			}
			continue
		}
		for depth, inside := d.Depth, d.Delim != 0; inside; {
			inside = d.Next() && d.Depth > depth
		}
	}
	return fields
}

func (d *decoder) value() any {
	switch d.Kind().Class() {
	case fast.Object:
		return d.object(nil, 0)
	case fast.Array:
		list := []any{}
		for d.Next() && d.Delim != ']' {
			if d.Delim != ',' {
				list = append(list, d.value())
			}
		}
		return list
	case fast.String:
		return d.unquoted()
	case fast.Num:
		return json.Number(d.literal())
	case fast.Bool:
		return d.Bool()
	}
	return nil
}
