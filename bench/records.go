package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

var largest = flag.Int("records", 1_000_000, "the size of the larger store; the smaller is a tenth of it")

// word makes the n'th word of a vocabulary.
func word(n int) string {
	const consonants, vowels = "bcdfghklmnprstvz", "aeiou"
	random := rand.New(rand.NewPCG(uint64(n), 1))
	var text []byte
	for range 2 + random.IntN(3) {
		text = append(text, consonants[random.IntN(len(consonants))], vowels[random.IntN(len(vowels))])
	}
	return string(append(text, consonants[n%len(consonants)]))
}

// taskName has a common word, a rarer one and a rare one.
func taskName(i int) string {
	random := rand.New(rand.NewPCG(uint64(i), 2))
	return word(random.IntN(50)) + " " + word(random.IntN(2000)) + " " + word(random.IntN(50_000))
}

// typo drops, doubles, replaces or swaps one letter.
func typo(text string, seed int) string {
	random := rand.New(rand.NewPCG(uint64(seed), 3))
	words := strings.Fields(text)
	w := &words[random.IntN(len(words))]
	at := random.IntN(len(*w) - 1)
	a, b := (*w)[at:at+1], (*w)[at+1:at+2]
	*w = (*w)[:at] + []string{b, a + a + b, "x" + b, b + a}[random.IntN(4)] + (*w)[at+2:]
	return strings.Join(words, " ")
}

// writeJOERecords writes n tasks, half of them with drifted values, and what they refer to.
func writeJOERecords(path string, n int) {
	file := must(os.Create(path))
	defer file.Close()
	buffered := bufio.NewWriter(file)
	out, random := json.NewEncoder(buffered), rand.New(rand.NewPCG(4, 4))
	counts := map[string]int{"project": n / 200, "user": 200, "status": 5, "tag": 20}
	for itemtype, count := range counts {
		for i := range count {
			check(out.Encode(object{"_id": fmt.Sprint(itemtype, i), "itemtype": itemtype, "name": itemtype + " " + word(i)}))
		}
	}
	pick := func(itemtype string) string { return fmt.Sprint(itemtype, random.IntN(counts[itemtype])) }
	for i := range n {
		month, day, priority := 1+random.IntN(12), 1+random.IntN(28), 1+random.IntN(3)
		task := object{
			"_id": taskID(i), "itemtype": "task", "name": taskName(i), "project": pick("project"), "assignee": pick("user"),
			"status": pick("status"), "tags": []string{pick("tag")}, "priority": priority, "due_date": fmt.Sprintf("2030-%02d-%02d", month, day),
			"created": "2029-01-01T09:00:00.000Z", "joeUpdated": fmt.Sprintf("2029-%02d-%02dT09:%02d:%02d.000Z", month, day, i%60, i/60%60),
		}
		if i%2 == 0 {
			task["priority"], task["due_date"] = fmt.Sprint(priority), fmt.Sprintf("%02d/%02d/2030", month, day)
		}
		check(out.Encode(task))
	}
	check(buffered.Flush())
}

// A timing is one row of a table.
type timing struct{ work, figure string }

// timeJOETools imports n tasks into the store that the environment names, and
// times joe-mcp's tools on them, one call at a time over HTTP.
func timeJOETools(name string, n int) []timing {
	const calls = 200
	dir, program := filepath.Join(work, name), build(checkout, "./cmd/joe-mcp")
	check(os.RemoveAll(dir))
	writeJOERecords(write(filepath.Join(dir, "records.jsonl"), nil), n)
	imported := run(dir, program, "import", "records.jsonl")
	s := serve(dir, program, "editor", nil)
	defer s.stop()
	c := s.connect()
	task := func(i int) int { return (i*7919 + 13) % n }
	project := func(i int) string { return fmt.Sprint("project", i*31%(n/200)) }
	search := func(arguments func(i int) object) string {
		return latency(calls, func(i int) {
			args := arguments(i)
			args["itemtype"] = "task"
			c.send(toolCall("search", args))
		})
	}
	revisions := make([]any, calls+1)
	for i := range revisions {
		revisions[i] = c.call("getObject", object{"_id": taskID(task(i))})["_rev"]
	}
	found := 0
	fuzzy := latency(calls, func(i int) {
		reply := c.send(toolCall("fuzzySearch", object{"q": typo(taskName(task(i)), i), "limit": 10}))
		if i < calls && bytes.Contains(reply, []byte(taskName(task(i)))) {
			found++
		}
	})
	return []timing{
		{"`import`", fmt.Sprintf("%.1f s, %.0f MB", imported.seconds, imported.megabytes)},
		{"Filtered page", search(func(i int) object {
			return object{"query": object{"assignee": fmt.Sprint("user", i%200), "priority": 1 + i%3}}
		})},
		{"Sorted page", search(func(i int) object {
			return object{"sortBy": []string{"name", "due_date", "priority"}[i%3], "sortDir": []string{"asc", "desc"}[i%2]}
		})},
		{"Count of a selective filter", search(func(i int) object {
			return object{"query": object{"project": project(i), "due_date": object{"$lt": "2030-07-01"}}, "countOnly": true}
		})},
		{"`fuzzySearch`", fuzzy},
		{"One-typo queries in the top ten", fmt.Sprintf("%d%%", 100*found/calls)},
		{"`understandObject`", latency(calls, func(i int) { c.send(toolCall("understandObject", object{"_id": taskID(task(i))})) })},
		{"Update", latency(calls, func(i int) {
			c.send(toolCall("saveObject", object{"object": object{"_id": taskID(task(i)), "_rev": revisions[i], "info": word(i)}}))
		})},
		{"Preview and apply, about 200 records", latency(10, func(i int) {
			steps := []object{{"action": "update", "itemtype": "task", "filter": object{"project": project(i)}, "set": object{"info": "moved"}}}
			c.send(toolCall("applyChanges", object{"steps": steps, "digest": c.call("previewChanges", object{"steps": steps})["digest"]}))
		})},
	}
}

func records() {
	small, large := timeJOETools("small", *largest/10), timeJOETools("large", *largest)
	heading("SQLite, median and p95", fmt.Sprint(*largest/10, " records"), fmt.Sprint(*largest, " records"))
	for i := range small {
		row("%s | %s | %s", small[i].work, small[i].figure, large[i].figure)
	}
}

func mongo() {
	check(os.Setenv("JOINERY_STORE", strings.Replace(env("JOINERY_TEST_MONGO"), "/?", fmt.Sprintf("/bench%d?", os.Getpid()), 1)))
	defer os.Unsetenv("JOINERY_STORE")
	timings := timeJOETools("mongo", *largest/10)
	heading("MongoDB, median and p95", fmt.Sprint(*largest/10, " records"))
	for _, t := range timings {
		row("%s | %s", t.work, t.figure)
	}
}
