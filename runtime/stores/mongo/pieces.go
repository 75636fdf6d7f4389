package mongo

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/joinery-mcp/joinery/runtime/stores"
)

// A document holds at most 16 MiB. So the JSON of a large record or entry is kept in
// pieces, and its document holds a [pieceList] in place of the text.
const (
	piecesName = "pieces"
	pieceBytes = 2 << 20
)

// textFields hold the JSON of a record and of an entry.
var textFields = []string{"json", "value"}

// A pieceList holds the ids of pieces, in order. Those of each write are new, so that a
// reader cannot join the pieces of two.
type pieceList struct{ Pieces []string }

type piece struct {
	ID      string `bson:"_id"`
	Owner   string
	Data    []byte
	Expires time.Time `bson:",omitempty"`
}

func ownerOf(collection *mongo.Collection, id string) string { return collection.Name() + "/" + id }

// longTexts gathers the pieces that one transaction adds and drops.
type longTexts struct {
	added []piece
	// replaced holds the owners whose earlier pieces, if any, must go.
	replaced []string
}

// add returns what a document holds for a text.
func (l *longTexts) add(collection *mongo.Collection, id string, text []byte, replaces bool, expires time.Time) any {
	if replaces {
		l.replaced = append(l.replaced, ownerOf(collection, id))
	}
	if len(text) <= pieceBytes {
		return string(text)
	}
	var list pieceList
	for data := range slices.Chunk(text, pieceBytes) {
		p := piece{rand.Text(), ownerOf(collection, id), data, expires}
		l.added, list.Pieces = append(l.added, p), append(list.Pieces, p.ID)
	}
	return list
}

func (l longTexts) store(tx context.Context, pieces *mongo.Collection) (err error) {
	if l.replaced != nil {
		_, err = pieces.DeleteMany(tx, bson.M{"owner": bson.M{"$in": l.replaced}})
	}
	if err == nil && l.added != nil {
		_, err = pieces.InsertMany(tx, l.added)
	}
	return err
}

// joinPieces returns a document with its text in place of any list of pieces.
func joinPieces(ctx context.Context, database *mongo.Database, document bson.Raw) (bson.Raw, error) {
	i := slices.IndexFunc(textFields, func(name string) bool { return document.Lookup(name).Type == bson.TypeEmbeddedDocument })
	if i < 0 {
		return document, nil
	}
	var list pieceList
	if err := document.Lookup(textFields[i]).Unmarshal(&list); err != nil {
		return nil, err
	}
	found := map[string][]byte{}
	err := each(ctx, database.Collection(prefix+piecesName), bson.M{"_id": bson.M{"$in": list.Pieces}}, options.Find(), func(p piece) bool {
		found[p.ID] = p.Data
		return true
	})
	if err != nil {
		return nil, err
	}
	if len(found) < len(list.Pieces) {
		return nil, fmt.Errorf("%w: a large value was replaced while it was read", stores.ErrUnavailable)
	}
	var text []byte
	for _, id := range list.Pieces {
		text = append(text, found[id]...)
	}
	var fields bson.M
	if err := bson.Unmarshal(document, &fields); err != nil {
		return nil, err
	}
	fields[textFields[i]] = string(text)
	return bson.Marshal(fields)
}
