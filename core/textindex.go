package core

import "unicode/utf8"

// indexStride is the number of code points between two entries of a [TextIndex].
const indexStride = 64

// A TextIndex finds parts of a text by offsets in code points, without copying the text.
type TextIndex struct {
	text   string
	length int
	bytes  []int // the byte offset of every indexStride-th code point; nil if each takes one byte
}

// NewTextIndex indexes a text.
func NewTextIndex(text string) TextIndex {
	index := TextIndex{text: text, length: utf8.RuneCountInString(text)}
	if index.length == len(text) {
		return index
	}
	index.bytes = make([]int, 0, index.length/indexStride+1)
	count := 0
	for at := range text {
		if count%indexStride == 0 {
			index.bytes = append(index.bytes, at)
		}
		count++
	}
	return index
}

// Len returns the number of code points in the text.
func (x TextIndex) Len() int { return x.length }

// Slice returns the text from start up to end. Both must lie within the text.
func (x TextIndex) Slice(start, end int) string { return x.text[x.byteOffset(start):x.byteOffset(end)] }

func (x TextIndex) byteOffset(offset int) int {
	if x.bytes == nil {
		return offset
	}
	if offset >= x.length {
		return len(x.text) + offset - x.length
	}
	at := x.bytes[offset/indexStride]
	for range offset % indexStride {
		_, size := utf8.DecodeRuneInString(x.text[at:])
		at += size
	}
	return at
}
