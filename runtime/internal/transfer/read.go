package transfer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// An Input is a JSON array of records, JSON Lines, or an archive.
type Input struct {
	// Name is for messages. "task.json" also gives the itemtype of records that
	// lack one, if it is in a folder "_datasets" or names a known itemtype.
	Name string
	// Text is read twice.
	Text io.ReadSeeker
}

// longestID bounds an id, in bytes.
const longestID = 512

// An item is a record or an entry, or a fault in its place.
type item struct {
	at     position
	size   int
	record stores.Record
	entry  *stores.Entry
	fault  error
}

// A reader turns the values of one input into items.
type reader struct {
	itemtype       string
	begun, archive bool
	read           Counts
	ended          bool
}

func (in Input) each(o Options, visit func(item) error) error {
	if _, err := in.Text.Seek(0, io.SeekStart); err != nil {
		return err
	}
	r := reader{itemtype: o.Itemtype}
	name, _, _ := strings.Cut(filepath.Base(in.Name), ".")
	if path, _ := filepath.Abs(in.Name); filepath.Base(filepath.Dir(path)) == "_datasets" || slices.Contains(o.Known, name) {
		r.itemtype = cmp.Or(r.itemtype, name)
	}
	err := scan(in.Name, in.Text, func(at position, raw json.RawMessage) error {
		it := item{at: at, size: len(raw)}
		it.fault = checkLimits(raw)
		if it.fault == nil {
			if err := r.parse(raw, &it); err != nil {
				return at.errorf("%w", err)
			}
		}
		if it.fault == nil && it.record.Fields == nil && it.entry == nil {
			return nil
		}
		return visit(it)
	})
	if err == nil && r.archive && !r.ended {
		return fmt.Errorf("%s: the archive has no last line, so it is cut short; export it again", in.Name)
	}
	return err
}

func checkLimits(raw json.RawMessage) error {
	switch extent := jsonvalue.Measure(raw); {
	case raw[0] != '{':
		return errors.New("a record must be a JSON object")
	case len(raw) > MaxRecord:
		return errTooLarge
	case extent.Depth > source.MaxDepth:
		return fmt.Errorf("values nest more than %d deep; flatten them", source.MaxDepth)
	case extent.LongNumber:
		return fmt.Errorf("a number or its exponent passes %d digits; shorten it", jsonvalue.MaxNumber)
	}
	return nil
}

// parse fills the item. It returns an error when reading cannot go on.
func (r *reader) parse(raw json.RawMessage, it *item) error {
	if r.archive {
		return r.parseLine(raw, it)
	}
	v, err := jsonvalue.Decode(raw)
	if err != nil {
		return err
	}
	fields, first := v.(map[string]any), !r.begun
	r.begun = true
	if version, ok := fields["joineryArchive"]; ok && first && fields["_id"] == nil {
		r.archive = true
		if version != json.Number(strconv.Itoa(format)) {
			return fmt.Errorf("the archive's format %v is newer than this program's, %d; upgrade the program", version, format)
		}
		return nil
	}
	for name, member := range fields {
		fields[name] = fromExtendedJSON(member)
	}
	if fields["itemtype"] == nil || fields["itemtype"] == "" {
		fields["itemtype"] = r.itemtype
	}
	it.record.Fields = fields
	it.fault = checkRecord(it.record)
	return nil
}

func (r *reader) parseLine(raw json.RawMessage, it *item) error {
	var l line
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&l); {
	case r.ended:
		return errors.New("text follows the archive's last line; import it as a file of its own")
	case err == nil && l.Record != nil:
		r.read.Records++
		it.record.Fields = l.Record
		it.fault = checkRecord(it.record)
	case err == nil && l.Entry != nil && l.Entry.Kind != "" && l.Entry.Value != nil:
		r.read.Entries++
		it.entry = l.Entry
	case err == nil && l.End != nil:
		r.ended = true
		if *l.End != r.read {
			return fmt.Errorf("the archive should hold %s, but holds %s; export it again", l.End, r.read)
		}
	default:
		return errors.New("this is no line of an archive; export it again")
	}
	return nil
}

func checkRecord(r stores.Record) error {
	switch {
	case r.ID() == "":
		return errors.New(`the record needs an "_id" that is text`)
	case len(r.ID()) > longestID:
		return fmt.Errorf(`the "_id" passes %d bytes; shorten it`, longestID)
	case r.Itemtype() == "":
		return fmt.Errorf(`record %q needs an "itemtype" that is text; add it, or use --itemtype`, r.ID())
	}
	return nil
}

var objectID = regexp.MustCompile(`^[0-9a-fA-F]{24}$`)

// fromExtendedJSON replaces the ids, dates and numbers of MongoDB's Extended JSON with what
// JOE would send for them.
func fromExtendedJSON(v any) any {
	switch v := v.(type) {
	case []any:
		for i, member := range v {
			v[i] = fromExtendedJSON(member)
		}
	case map[string]any:
		for name, member := range v {
			if len(v) == 1 {
				if scalar := extendedScalar(name, member); scalar != nil {
					return scalar
				}
			}
			v[name] = fromExtendedJSON(member)
		}
	}
	return v
}

func extendedScalar(name string, v any) any {
	text, _ := v.(string)
	switch name {
	case "$oid":
		if objectID.MatchString(text) {
			return strings.ToLower(text)
		}
	case "$numberInt", "$numberLong", "$numberDouble", "$numberDecimal":
		if jsonvalue.IsNumber(text) {
			return json.Number(text)
		}
	case "$date":
		if _, err := time.Parse(time.RFC3339, text); err == nil {
			return text
		}
		if long, ok := v.(map[string]any); ok && len(long) == 1 {
			v = extendedScalar("$numberLong", long["$numberLong"])
		}
		number, _ := v.(json.Number)
		if millis, err := number.Int64(); err == nil {
			return time.UnixMilli(millis).UTC().Format("2006-01-02T15:04:05.000Z")
		}
	}
	return nil
}
