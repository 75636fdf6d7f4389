package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const tasksConfig = `version: 1
name: tasks
resources:
  task:
    schema:
      type: object
      required: [name]
      properties:
        name: {type: string}
        description: {type: string}
        status: {enum: [open, doing, done]}
        priority: {type: integer}
        due: {type: string, format: date}
        done: {type: boolean}
        owner: {type: string}
        tags: {type: array, items: {type: string}}
        cost: {type: integer}
`

// tasksPolicy has a row rule and a hidden field, so that both are paid for.
const tasksPolicy = `version: 1
roles:
  member:
    tools: ["*"]
    records:
      task: {allow: [read, create, update], where: {owner: $user}, hide: [cost]}
`

const taskCount = 1000

func taskID(i int) string { return fmt.Sprintf("%08x-0000-4000-8000-%012x", uint32(i)*2654435761, i) }

// tasksProject returns a resource server's folder and program, with its records imported.
func tasksProject() (dir, program string) {
	write(filepath.Join(work, "tasks", "joinery.yaml"), []byte(tasksConfig))
	dir = project("tasks")
	program = build(dir, ".")
	write(filepath.Join(dir, "policy.yaml"), []byte(tasksPolicy))
	var lines []byte
	for i := range taskCount {
		lines = fmt.Appendf(lines, "%s\n", must(json.Marshal(object{
			"_id": taskID(i), "itemtype": "task", "created": "2030-01-01T09:00:00.000Z", "updated": "2030-01-02T09:00:00.000Z",
			"name": fmt.Sprint("Task number ", i), "description": "Check the figures, write them up, and send the summary to the whole team.",
			"status": []string{"open", "doing", "done"}[i%3], "priority": 1 + i%5, "due": fmt.Sprintf("2030-03-%02d", 1+i%28),
			"done": i%3 == 2, "owner": "ann", "tags": []string{"finance", "quarterly"}, "cost": 1 + i,
		})))
	}
	run(dir, program, "import", "--overwrite-newer", write(filepath.Join(dir, "tasks.jsonl"), lines))
	return dir, program
}

func gets() (requests [][]byte) {
	for i := range taskCount {
		requests = append(requests, toolCall("get_task", object{"id": taskID(i)}))
	}
	return requests
}

func loaded(s *server, requests ...[]byte) func() (float64, float64) {
	s.load(requests, time.Second/2)
	return func() (float64, float64) { return s.load(requests, 2*time.Second) }
}

func serving() {
	dir, program := tasksProject()
	peer := build(filepath.Join(checkout, "bench"), "./peer")
	tools := corpus("tools/github-2025-09.json")
	listDir := project("github", "--tools", tools)
	heading("Processor time per call", "Joinery", "Go SDK by hand", "Ratio")
	for _, gc := range [][]string{nil, {"GOGC=100"}} {
		compare := func(name string, ours, theirs *server, requests ...[]byte) {
			cpu, _ := medians(loaded(ours, requests...), loaded(theirs, requests...))
			row("%s, %s | %.0f µs | %.0f µs | %.2f", name, []string{"as shipped", "equal GC"}[len(gc)], cpu[0], cpu[1], cpu[0]/cpu[1])
		}
		ours := serve(dir, program, "member", []string{"--policy", "policy.yaml"}, gc...)
		theirs := start(command(dir, peer, "peer.db", "tasks.jsonl"), "", gc...)
		compare("`get_task`", ours, theirs, gets()...)
		compare("A page of 50", ours, theirs, toolCall("list_tasks", object{"limit": 50}))
		compare("`tools/list` of 60", serve(listDir, build(listDir, "."), "admin", nil, gc...), start(command(dir, peer, "", "", tools), "", gc...),
			message("tools/list", object{}))
		stopAll()
	}

	script := string(must(os.ReadFile("peer/server.mjs")))
	node := start(command(env("JOINERY_TEST_NODE"), "node", "--input-type=module", "--eval", script, filepath.Join(dir, "peer.db")), "")
	_, rates := medians(loaded(serve(dir, program, "member", []string{"--policy", "policy.yaml"}), gets()...), loaded(node, gets()...))
	fmt.Println()
	heading("Calls per second", "Joinery", "TypeScript SDK", "Ratio")
	row("`get_task` | %.0f | %.0f | %.1f", rates[0], rates[1], rates[0]/rates[1])
}
