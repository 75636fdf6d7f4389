package transfer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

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
	// archived says that the item is from an archive.
	archived bool
	// old is the record that the store has under the id, and held says that it has the entry.
	old  stores.Record
	held bool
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
	if path, _ := filepath.Abs(in.Name); filepath.Base(filepath.Dir(path)) == "_datasets" || o.resource(name) != nil {
		r.itemtype = cmp.Or(r.itemtype, name)
	}
	err := scan(in.Name, in.Text, r.longest, func(at position, raw json.RawMessage) error {
		it := item{at: at, size: len(raw)}
		if raw[0] != '{' {
			it.fault = errors.New("a record must be a JSON object")
		} else if err := r.parse(raw, &it); err != nil {
			return at.errorf("%w", err)
		}
		it.archived = r.archive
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

func (r *reader) longest() int {
	if r.archive {
		return maxArchived
	}
	return maxValue
}

// checkLimits is for records from outside. What a store held restores, whatever its size.
func checkLimits(compact []byte) error {
	switch extent := jsonvalue.Measure(compact); {
	case len(compact) > stores.MaxRecordBytes:
		return errTooLarge
	case extent.Depth > stores.MaxRecordDepth:
		return fmt.Errorf("values nest more than %d deep; flatten them", stores.MaxRecordDepth)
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
		if n, err := strconv.Atoi(fmt.Sprint(version)); err != nil || n > format {
			return fmt.Errorf("the archive's format %v is newer than this program's, %d; upgrade the program", version, format)
		}
		return nil
	}
	if !unmarkVerbatim(fields) {
		if len(raw) > stores.MaxRecordBytes { // it may be only spaces and escapes that make it long
			raw, _ = jsonvalue.Encode(fields)
		}
		it.fault = checkLimits(raw)
		for name, member := range fields {
			fields[name] = fromExtendedJSON(member)
		}
	}
	if fields["itemtype"] == nil || fields["itemtype"] == "" {
		fields["itemtype"] = r.itemtype
	}
	it.record.Fields = fields
	it.fault = cmp.Or(it.fault, checkRecord(it.record))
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
