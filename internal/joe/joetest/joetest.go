// Package joetest is a stand-in for a JOE instance, on loopback. It is not JOE: it does
// what JOE is known or assumed to do, hazards included. It shares no code with
// joeclient or joestore, so that it can catch their mistakes, and may import only
// jsonvalue. Only tests import it.
package joetest

import (
	"context"
	"maps"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/google/uuid"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// Object is a JSON object.
type Object = map[string]any

// Routes says which of JOE's two interfaces an instance has.
type Routes int

// The kinds of instance.
const (
	BothRoutes Routes = iota
	// OnlyV2 has /mcp/v2 and nothing else, not even the manifest.
	OnlyV2
	// OnlyLegacy is older than 0.11: it has /mcp and the manifest.
	OnlyLegacy
)

// Envelope is one of the assumed ways to wrap a reply.
type Envelope int

// The envelopes. Between them they use every assumed shape.
const (
	// Plain gives {items, count}, a bare map of summaries, a manifest with a list
	// of tools, and errors with HTTP 200.
	Plain Envelope = iota
	// Bare gives bare lists, a manifest of registries, errors with HTTP 500, and
	// event streams on /mcp/v2.
	Bare
	// Wrapped puts each result under a key, gives a tools/list result as the
	// manifest, errors with HTTP 400, and structured content on /mcp/v2.
	Wrapped
)

// Options choose among the things that an instance might do.
type Options struct {
	Routes   Routes
	Envelope Envelope
	// Open accepts any credential, as an instance without auth middleware does.
	Open bool
	// HidesDeleted leaves deleted records out of every search.
	HidesDeleted bool
	// StorageNeedsItemtype refuses a search of storage that names no itemtype.
	StorageNeedsItemtype bool
	// OlderSpelling names search's itemtype "schema", and ignores "itemtype".
	OlderSpelling bool
	// MaxLimit, unless zero, caps the records in one reply.
	MaxLimit int
}

// A User is an account, and its record of the itemtype "user".
type User struct {
	Name, Role string
	// Password signs in to the legacy route, and Token to /mcp/v2.
	Password, Token string
	Schemas, Items  []string
}

// A Save is one entry of JOE's history.
type Save struct {
	User   string
	Record Object
}

// A Tool is one that an instance adds to JOE's own.
type Tool struct {
	Name, Description string
	Params, Returns   any
	Run               func(user string, args Object) (any, error)
}

// JOE is a running stand-in. It is safe for concurrent use.
type JOE struct {
	// URL is the instance's base address.
	URL string

	options Options
	t       testing.TB
	server  *httptest.Server

	mu        sync.RWMutex
	summaries map[string]Object
	apps      Object
	tools     map[string]Tool
	data      database
	history   []Save
	calls     []Call
	fault     Fault
	before    func(context.Context, Call)
	after     func(context.Context, Call)
}

// Start runs an instance until the test ends. It has the schemas "user" and
// "setting", and no records.
func Start(t testing.TB, options Options) *JOE {
	t.Helper()
	j := &JOE{options: options, t: t, summaries: map[string]Object{}, apps: Object{}, data: newDatabase()}
	j.tools = j.coreTools()
	j.Define("user", Summary("name", "role", "email", "password", "token", "schemas:[]", "items:[]"))
	j.Define("setting", Summary("name", "setting_type", "value"))
	j.server = httptest.NewServer(j.handler())
	j.URL = j.server.URL
	t.Cleanup(j.Stop)
	return j
}

// Hangup drops every open connection.
func (j *JOE) Hangup() { j.server.CloseClientConnections() }

// Stop takes the instance down.
func (j *JOE) Stop() {
	j.Hangup()
	j.server.Close()
}

// Define adds or replaces the summary of a schema.
func (j *JOE) Define(itemtype string, summary Object) {
	summary = j.normalize(summary)
	j.locked(func() { j.summaries[itemtype] = summary })
}

// AddApp adds an app that has these collections.
func (j *JOE) AddApp(name string, collections ...string) {
	app := j.normalize(Object{"title": name, "description": "The " + name + " app.", "collections": collections})
	j.locked(func() { j.apps[name] = app })
}

// AddTool adds or replaces a tool.
func (j *JOE) AddTool(tool Tool) { j.locked(func() { j.tools[tool.Name] = tool }) }

// RemoveTool takes a tool away.
func (j *JOE) RemoveTool(name string) { j.locked(func() { delete(j.tools, name) }) }

// AddUser adds an account, and returns the id of its record.
func (j *JOE) AddUser(u User) string {
	id := uuid.NewString()
	j.Seed(Object{
		"_id": id, "itemtype": "user", "name": u.Name, "role": u.Role, "password": u.Password, "token": u.Token,
		"schemas": append([]string{}, u.Schemas...), "items": append([]string{}, u.Items...),
	})
	return id
}

// Seed stores records that the cache already knows.
func (j *JOE) Seed(records ...Object) {
	for _, record := range records {
		record = j.normalize(record)
		j.locked(func() {
			j.data.put(record)
			delete(j.data.stale, text(record["_id"]))
		})
	}
}

// Edit sets fields of a record, as a person does in JOE's editor. Like every
// save, it reaches storage at once and the cache only at Sync.
func (j *JOE) Edit(id string, fields Object) {
	fields = j.normalize(fields)
	j.locked(func() {
		record := maps.Clone(j.data.get(id))
		maps.Copy(record, fields)
		j.data.put(record)
	})
}

// Sync lets the cache catch up with storage.
func (j *JOE) Sync() { j.locked(func() { clear(j.data.stale) }) }

// Record returns a copy of what storage holds, secrets included, or nil.
func (j *JOE) Record(id string) Object {
	j.mu.RLock()
	defer j.mu.RUnlock()
	if record := j.data.get(id); record != nil {
		return jsonvalue.Clone(record).(Object)
	}
	return nil
}

// History returns the saves that came through a tool, oldest first.
func (j *JOE) History() []Save {
	j.mu.RLock()
	defer j.mu.RUnlock()
	return slices.Clone(j.history)
}

func (j *JOE) locked(change func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change()
}

// normalize copies a value that a test wrote into the form that JSON decodes to.
func (j *JOE) normalize(v Object) Object {
	copied, err := jsonvalue.From(v)
	if err != nil {
		j.t.Errorf("joetest: %v", err)
	}
	object, _ := copied.(Object)
	return object
}

func text(v any) string { s, _ := v.(string); return s }
