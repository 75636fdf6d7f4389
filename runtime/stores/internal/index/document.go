package index

import (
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
}

// Record decodes the row.
func (r Row) Record() stores.Record {
	return stores.Record{Fields: decode(r.JSON, nil), Version: Version(r.Version)}
}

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
	t := fast.NewTokenizer(data)
	t.Next()
	fields := decodeObject(t, wanted)
	t.Reset(nil)
	return fields
}

func decodeObject(t *fast.Tokenizer, wanted members) map[string]any {
	fields := map[string]any{}
	for t.Next() && t.Delim != '}' {
		if t.Delim == ',' {
			continue
		}
		name := t.String()
		t.Next()
		t.Next()
		if wanted == nil || wanted[string(name)] {
			fields[string(name)] = decodeValue(t)
			if len(fields) == len(wanted) {
				break
			}
			continue
		}
		for depth, inside := t.Depth, t.Delim != 0; inside; {
			inside = t.Next() && t.Depth > depth
		}
	}
	return fields
}

func decodeValue(t *fast.Tokenizer) any {
	switch t.Kind().Class() {
	case fast.Object:
		return decodeObject(t, nil)
	case fast.Array:
		list := []any{}
		for t.Next() && t.Delim != ']' {
			if t.Delim != ',' {
				list = append(list, decodeValue(t))
			}
		}
		return list
	case fast.String:
		return string(t.String())
	case fast.Num:
		return json.Number(t.Value)
	case fast.Bool:
		return t.Bool()
	}
	return nil
}
