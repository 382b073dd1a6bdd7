package core

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/evoke-nlp/evoke/internal/property"
)

func TestATextIndexSlicesByCodePoints(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		length := rapid.SampledFrom([]int{0, 1, 63, 64, 65, 128, 200}).Draw(t, "length")
		text := rapid.SliceOfN(rapid.SampledFrom([]rune("aé东🔥")), length, length).Draw(t, "text")
		start := rapid.IntRange(0, length).Draw(t, "start")
		end := rapid.IntRange(start, length).Draw(t, "end")
		index := NewTextIndex(string(text))
		if got := index.Slice(start, end); got != string(text[start:end]) || index.Len() != length {
			t.Fatalf("got %q of %d code points", got, index.Len())
		}
	})
}
