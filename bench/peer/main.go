// Command peer is the server that a careful person would write by hand on the
// Go SDK: typed tools over SQLite, with no authentication and no policy.
//
//	peer DATABASE RECORDS.jsonl [TOOLS.json]
package main

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"log"
	"net"
	"net/http"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	_ "modernc.org/sqlite"
)

type task struct {
	ID          string   `json:"_id"`
	Itemtype    string   `json:"itemtype"`
	Created     string   `json:"created"`
	Updated     string   `json:"updated"`
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Status      string   `json:"status,omitempty"`
	Priority    int      `json:"priority,omitempty"`
	Due         string   `json:"due,omitempty"`
	Done        bool     `json:"done"`
	Owner       string   `json:"owner,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Cost        int      `json:"cost,omitempty"`
}

type getInput struct {
	ID string `json:"id"`
}

type listInput struct {
	Limit int `json:"limit"`
}

type page struct {
	Items []task `json:"items"`
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "peer"}, nil)
	if len(os.Args) > 3 {
		addListedTools(server, os.Args[3])
	} else {
		addTaskTools(server, load(os.Args[1], os.Args[2]))
	}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	log.Print("listening address=", listener.Addr())
	log.Fatal(http.Serve(listener, mcp.NewStreamableHTTPHandler(
		func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})))
}

func load(database, records string) *sql.DB {
	db := must(sql.Open("sqlite", database+"?_pragma=journal_mode(wal)&_pragma=synchronous(off)"))
	db.SetMaxIdleConns(32)
	must(db.Exec(`CREATE TABLE IF NOT EXISTS tasks (id TEXT PRIMARY KEY, doc TEXT)`))
	for line := range bytes.Lines(must(os.ReadFile(records))) {
		must(db.Exec(`INSERT OR IGNORE INTO tasks VALUES (?1 ->> '_id', ?1)`, string(line)))
	}
	return db
}

func addTaskTools(server *mcp.Server, db *sql.DB) {
	one := must(db.Prepare(`SELECT doc FROM tasks WHERE id = ?`))
	many := must(db.Prepare(`SELECT doc FROM tasks ORDER BY id LIMIT ?`))
	mcp.AddTool(server, &mcp.Tool{Name: "get_task"}, func(ctx context.Context, _ *mcp.CallToolRequest, in getInput) (_ *mcp.CallToolResult, out task, _ error) {
		var doc []byte
		if err := one.QueryRowContext(ctx, in.ID).Scan(&doc); err != nil {
			return nil, out, err
		}
		return nil, out, json.Unmarshal(doc, &out)
	})
	mcp.AddTool(server, &mcp.Tool{Name: "list_tasks"}, func(ctx context.Context, _ *mcp.CallToolRequest, in listInput) (_ *mcp.CallToolResult, out page, _ error) {
		rows, err := many.QueryContext(ctx, in.Limit)
		if err != nil {
			return nil, out, err
		}
		defer rows.Close()
		for rows.Next() {
			var doc []byte
			var t task
			if err := rows.Scan(&doc); err != nil {
				return nil, out, err
			}
			if err := json.Unmarshal(doc, &t); err != nil {
				return nil, out, err
			}
			out.Items = append(out.Items, t)
		}
		return nil, out, rows.Err()
	})
}

func addListedTools(server *mcp.Server, file string) {
	var list mcp.ListToolsResult
	must(0, json.Unmarshal(must(os.ReadFile(file)), &list))
	for _, tool := range list.Tools {
		mcp.AddTool(server, tool, func(context.Context, *mcp.CallToolRequest, map[string]any) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{}, nil, nil
		})
	}
}
