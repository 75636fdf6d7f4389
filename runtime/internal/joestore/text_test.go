package joestore

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

func TestPatternsMissNoFoldedText(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	letters := []rune("aAsSßẞeéÉæÆiİıﬁ™ -]^\\\n\u00a0\u0301\u0306иЙйёσςΣかがｶﾞ하한ㅏㄳ山川कुো\u09c7\u09beאָأ😀𝐀ஒஓஔ\u0bd7ệ")
	var texts []string
	for range 300 {
		text := make([]rune, 1+r.IntN(3))
		for i := range text {
			text[i] = letters[r.IntN(len(letters))]
		}
		texts = append(texts, string(text), norm.NFD.String(string(text)), query.Fold(string(text)))
	}
	for _, sought := range texts[:120] {
		around := regexp.MustCompile(foldingAround(sought))
		below, above := regexp.MustCompile(foldingBeyond(sought, true)), regexp.MustCompile(foldingBeyond(sought, false))

		for _, stored := range texts {
			folded, bound := query.Fold(stored), query.Fold(sought)
			if strings.Contains(folded, bound) && !around.MatchString(stored) || folded <= bound && !below.MatchString(stored) || folded >= bound && !above.MatchString(stored) {
				t.Fatalf("with %+q, %+q is missed", sought, stored)
			}
		}
	}
}

func TestPatternsLeaveOutMostOtherText(t *testing.T) {
	for pattern, other := range map[string]string{
		foldingAround("nunez"): "Muñoz", foldingAround("йод"): "Иван", foldingAround("한국"): "서울",
		foldingBeyond("mango", false): "Émile", foldingBeyond("Иван", true): "Пётр", foldingBeyond("Task 20", true): "task 21",
	} {
		if regexp.MustCompile(pattern).MatchString(other) {
			t.Errorf("%s matches %s", pattern, other)
		}
	}
}

func TestAWordsPatternMatchesTheWord(t *testing.T) {
	for _, stored := range []string{"Straße", "Ærø", "Łódź", "İzmir", "ılık", "Þór", "Việt", "ΟΔΌΣ", "Йод", "Ёлка", "한국", "が", "שָׁלוֹם", "أحمد", "कुल"} {
		for _, form := range []string{stored, norm.NFD.String(stored)} {
			word := []rune(query.Words(form)[0])

			for _, pattern := range []string{wordPattern(word), typoPattern(word)} {
				if !regexp.MustCompile(pattern).MatchString(form) {
					t.Errorf("%s misses %+q", pattern, form)
				}
			}
		}
	}
}
