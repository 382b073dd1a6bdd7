package segment

import (
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
)

// A cursor converts between a text's offsets in bytes and in code points. Each
// conversion takes time in proportion to its distance from the one before.
type cursor struct {
	text         string
	bytes, runes int // the same place
}

// runeOffset converts an offset in bytes, which must not be before the cursor.
func (c *cursor) runeOffset(bytes int) int {
	c.runes += utf8.RuneCountInString(c.text[c.bytes:bytes])
	c.bytes = bytes
	return c.runes
}

// byteOffset converts an offset in code points. One outside the text gives its nearer end.
func (c *cursor) byteOffset(runes int) int {
	for c.runes < runes && c.bytes < len(c.text) {
		_, size := utf8.DecodeRuneInString(c.text[c.bytes:])
		c.bytes += size
		c.runes++
	}
	for c.runes > runes && c.bytes > 0 {
		_, size := utf8.DecodeLastRuneInString(c.text[:c.bytes])
		c.bytes -= size
		c.runes--
	}
	return c.bytes
}

// slice returns the text of a span, sharing its memory.
func (c *cursor) slice(span core.Span) string {
	start := c.byteOffset(span.Start)
	return c.text[start:c.byteOffset(span.End)]
}
