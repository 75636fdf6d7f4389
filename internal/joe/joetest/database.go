package joetest

import "maps"

// A database is storage, and a cache that lags behind it. A stored record is
// never changed, only replaced.
type database struct {
	collections map[string][]Object
	places      map[string]place
	// stale holds what the cache still has in place of a record: nil for a new one.
	stale map[string]Object
}

type place struct {
	itemtype string
	index    int
}

func newDatabase() database {
	return database{collections: map[string][]Object{}, places: map[string]place{}, stale: map[string]Object{}}
}

func (d *database) get(id string) Object {
	if at, ok := d.places[id]; ok {
		return d.collections[at.itemtype][at.index]
	}
	return nil
}

func (d *database) put(record Object) {
	id, itemtype := text(record["_id"]), text(record["itemtype"])
	if _, ok := d.stale[id]; !ok {
		d.stale[id] = d.get(id)
	}
	at, ok := d.places[id]
	if ok && at.itemtype == itemtype {
		d.collections[itemtype][at.index] = record
		return
	}
	if ok {
		d.collections[at.itemtype][at.index] = nil
	}
	d.places[id] = place{itemtype, len(d.collections[itemtype])}
	d.collections[itemtype] = append(d.collections[itemtype], record)
}

// cached returns the cache's copy of a stored record, or nil. The cache holds
// only live records.
func (d *database) cached(record Object) Object {
	if old, ok := d.stale[text(record["_id"])]; ok {
		record = old
	}
	if !live(record) {
		return nil
	}
	return record
}

func live(record Object) bool {
	deleted, marked := record["_deleted"]
	return !marked || deleted == false || deleted == "false" || deleted == "False"
}

// redacted returns a record as JOE's results have it.
func redacted(record Object) Object {
	for _, name := range []string{"password", "token"} {
		if record[name] != nil {
			record = maps.Clone(record)
			record[name] = nil
		}
	}
	return record
}
