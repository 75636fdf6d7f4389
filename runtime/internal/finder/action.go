package finder

import (
	"net/http"
	"strings"

	"github.com/joinery-mcp/joinery/spec"
)

// An action is a set of the things that a tool does, or that a task asks for.
type action uint8

const (
	lists action = 1 << iota
	gets
	creates
	updates
	deletes

	reads = lists | gets
)

// verbs gives the actions that an English verb, or a question, asks for.
var verbs = func() map[string]action {
	all := map[string]action{}
	for a, words := range map[action]string{
		lists: "list browse enumerate which",
		gets:  "retrieve read inspect describe download details",
		reads: "get fetch show see view look find search check display tell query count what who when where how is are does",
		creates: "create add make new register insert post define generate open start begin send submit upload write " +
			"allocate reserve invite schedule provision request place store issue launch trigger buy purchase",
		creates | updates:           "set save put assign attach upsert",
		updates:                     "update edit change modify rename patch replace adjust alter move enable disable",
		deletes:                     "delete remove destroy erase drop kill revoke discard kick release uninstall unassign detach rid",
		deletes | updates | creates: "cancel stop close clear end",
	} {
		for word := range strings.FieldsSeq(words) {
			all[word] = a
		}
	}
	return all
}()

// actionOf reads what a tool does from its effect, its verb and its route.
func actionOf(tool *spec.Tool, name, summary string) action {
	possible := creates | updates | deletes
	if tool.Effect == spec.Read {
		possible = reads
	}
	route := tool.Binding.Route
	if route != nil {
		switch route.Method {
		case http.MethodPut, http.MethodPatch:
			possible = creates | updates
		case http.MethodDelete:
			return deletes
		case http.MethodPost:
			possible |= reads // as a search with a body does
		}
		if route.Reply.Kind == spec.ReplyList && tool.Effect == spec.Read {
			return lists
		}
	}
	first, _, _ := strings.Cut(summary, " ")
	for _, word := range words(name + " " + first) {
		// These name the method, which says little.
		if a := verbs[strings.TrimSuffix(word, "s")] & possible; a != 0 && word != "post" && word != "put" && word != "get" {
			return a
		}
	}
	if route != nil && tool.Effect != spec.Read {
		return possible &^ (reads | deletes)
	}
	return possible
}

// fit scales the score of a tool that does done, for a task that wants this action.
func (wanted action) fit(done action) float64 {
	switch {
	case wanted == 0, wanted&done != 0:
		return 1
	case wanted&reads != 0 && done&reads != 0:
		return 0.8
	case wanted&reads == 0 && done&(reads|deletes) == 0 && wanted != deletes:
		return 0.6
	}
	return 0.45
}
