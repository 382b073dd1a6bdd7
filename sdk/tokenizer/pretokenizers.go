package tokenizer

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// A preTokenizer cuts a normalised text into the parts that no piece may cross.
type preTokenizer func(text string, afterSpace bool) []string

// newPreTokenizer makes the one that a part of tokenizer.json describes.
func newPreTokenizer(d gjson.Result) (preTokenizer, error) {
	switch kind := d.Get("type").Str; {
	case kind == "" || kind == "Sequence":
		return newPreTokenizers(d.Get("pretokenizers").Array())
	case kind == "BertPreTokenizer":
		return func(text string, _ bool) []string { return splitPunctuation(text) }, nil
	case kind == "WhitespaceSplit":
		return func(text string, _ bool) []string { return strings.Fields(text) }, nil
	case kind == "ByteLevel" && d.Get("use_regex").Type != gjson.False:
		return func(text string, _ bool) []string { return splitAsGPT2(" " + strings.TrimPrefix(text, " ")) }, nil
	case kind == "Metaspace" && d.Get("split").Type != gjson.False && d.Get("replacement").Str != "":
		return metaspace(d.Get("replacement").Str).split, nil
	default:
		return nil, fmt.Errorf("its pre-tokenizer is a %.40q that Evoke does not have", kind)
	}
}

func newPreTokenizers(descriptions []gjson.Result) (preTokenizer, error) {
	var steps []preTokenizer
	for _, d := range descriptions {
		step, err := newPreTokenizer(d)
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return func(text string, afterSpace bool) []string {
		parts := []string{text}
		for _, step := range steps {
			var smaller []string
			for i, part := range parts {
				smaller = append(smaller, step(part, afterSpace || i > 0)...)
			}
			parts = smaller
		}
		return parts
	}, nil
}

// A metaspace is SentencePiece's mark of a space, which begins the part after it.
type metaspace string

func (mark metaspace) split(text string, afterSpace bool) (parts []string) {
	for i, part := range strings.Split(strings.ReplaceAll(text, " ", string(mark)), string(mark)) {
		switch {
		case i > 0 || afterSpace && part != "":
			parts = append(parts, string(mark)+part)
		case part != "":
			parts = append(parts, part)
		}
	}
	return parts
}

const space = `\t-\r\x85\p{Z}`

// gpt2Run is GPT-2's pattern, but for its look ahead after white space.
var gpt2Run = regexp.MustCompile(
	`^(?:'(?:s|t|re|ve|m|ll|d)| ?\pL+| ?\pN+| ?[^` + space + `\pL\pN]+|[` + space + `]+)`)

func splitAsGPT2(text string) (parts []string) {
	for text != "" {
		end := len(gpt2Run.FindString(text))
		last, size := utf8.DecodeLastRuneInString(text[:end])
		if unicode.IsSpace(last) && size < end && end < len(text) {
			end -= size // which goes with what follows
		}
		parts = append(parts, text[:end])
		text = text[end:]
	}
	return parts
}
