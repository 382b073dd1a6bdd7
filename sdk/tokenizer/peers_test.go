//go:build peers && corpora

package tokenizer_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/internal/peer"
	"github.com/evoke-nlp/evoke/sdk/pretrained"
)

func TestPiecesEqualHuggingFace(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range peer.Corpora {
		for _, split := range []string{"train", "dev", "test"} {
			for _, d := range peer.Split(t, name, split) {
				for _, s := range segment.Sentences(d) {
					for _, token := range s.Tokens {
						seen[token.Text] = true
					}
				}
			}
		}
	}
	words := append(slices.Sorted(maps.Keys(seen)),
		"İstanbul", "ΟΔΟΣ", "naïve", "nai\u0308ve", "Straße", "東京で", "한국어", "👩‍👩‍👧", "🇫🇷",
		"\ufeffdied", "a\u00a0b", "हिन्दी", "مَرْحَبًا",
		strings.Repeat("a", 100), strings.Repeat("é", 100), strings.Repeat("a", 101),
		"it's", "IT'S", "'ll", "a  b", "a \t\n b ", " a", "1,000.5kg", strings.Repeat("=", 333))
	for r := rune(0); r <= unicode.MaxRune; r++ { // every character of the planes in use, within a word
		if utf8.ValidRune(r) && (r < 0x32400 || r>>12 == 0xe0 || r%4096 == 0) {
			words = append(words, "a"+string(r)+"b")
		}
	}
	var all [][][]int
	peer.Run(t, words, &all, "encoder.py", slices.Concat([]string{"pieces"}, peer.Encoders)...)
	for m, model := range peer.Encoders {
		checkpoint, err := pretrained.Open(t.Context(), model)
		if err != nil {
			t.Fatal(err)
		}
		want := all[m]
		wrong := 0
		for i, word := range words {
			if got := checkpoint.Tokenizer.Encode(word); !slices.Equal(got, want[i]) {
				wrong++
				if wrong <= 20 {
					t.Errorf("%s: %+q gives %v, want %v", model, word, got, want[i])
				}
			}
		}
		t.Logf("%s: %d of %d words differ", model, wrong, len(words))
	}
}
