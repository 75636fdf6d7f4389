package generator_test

import (
	"slices"
	"strings"
	"testing"
)

// card returns a config with one itemtype of these properties.
func card(properties string) string {
	return `resources:
  card:
    schema:
      $defs:
        Pin: {properties: {pin: {type: string, writeOnly: true}}}
        Tree: {properties: {pin: {type: string, writeOnly: true}, kids: {type: array, items: {$ref: "#/$defs/Tree"}}}}
        User: {properties: {password: {type: string, writeOnly: true}, boss: {$ref: "#/$defs/User"}}}
      properties: ` + properties + "\n"
}

func TestAWriteOnlyFieldIsHiddenWhereverAPathReachesIt(t *testing.T) {
	for text, want := range map[string]string{
		card(`{a: {properties: {b: {properties: {c: {properties: {d: {properties: {e: {$ref: "#/$defs/Pin"}}}}}}}}}}`): "a.b.c.d.e.pin",
		card(`{pair: {type: array, prefixItems: [{$ref: "#/$defs/Pin"}]}}`):                                            "pair.pin",
		card(`{box: {properties: {pin: {type: string}}, anyOf: [{$ref: "#/$defs/Pin"}, {}]}}`):                         "box.pin",
		card(`{secrets: {additionalProperties: {writeOnly: true}}}`):                                                   "",
		card(`{owner: {$ref: "#/$defs/User"}}`):                                                                        "owner.password",
		card(`{tree: {$ref: "#/$defs/Tree"}}`) + "    hideFields: [tree.kids]":                                         "tree.kids tree.pin",
		card(`{byName: {additionalProperties: {$ref: "#/$defs/Pin"}}}`) + "    hideFields: [byName]":                   "byName",
	} {
		server, err := loadResources(t, text)

		if err != nil || !slices.Equal(server.Resources[0].Hidden, strings.Fields(want)) {
			t.Errorf("%s\nhides %q, want %s: %v", text, server.Resources[0].Hidden, want, err)
		}
	}
}

func TestAWriteOnlyFieldThatNoPathReachesIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		card(`{tree: {$ref: "#/$defs/Tree"}}`):                           "card.tree.kids",
		card(`{byName: {additionalProperties: {$ref: "#/$defs/Pin"}}}`):  "card.byName",
		card(`{byName: {patternProperties: {"^k": {writeOnly: true}}}}`): "card.byName",
		card(`{}`) + `      additionalProperties: {writeOnly: true}`:     "card",
	} {
		_, err := loadResources(t, text)

		if err == nil || !strings.Contains(err.Error(), ": "+want+" holds a writeOnly field") {
			t.Errorf("%s\ngave %v, want an error about %s", text, err, want)
		}
	}
}
