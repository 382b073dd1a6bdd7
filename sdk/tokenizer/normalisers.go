package tokenizer

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"
)

// A normaliser rewrites a text before it is split.
type normaliser func(text string) string

var unicodeForms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

// newNormaliser makes the one that a part of tokenizer.json describes.
func newNormaliser(d gjson.Result) (normaliser, error) {
	kind := d.Get("type").Str
	if form, ok := unicodeForms[kind]; ok {
		return form.String, nil
	}
	switch kind {
	case "", "Sequence":
		return newNormalisers(d.Get("normalizers").Array())
	case "BertNormalizer":
		n := newBERTNormaliser()
		err := json.Unmarshal([]byte(d.Raw), n)
		return n.apply, err
	case "Lowercase":
		return lowercase, nil
	case "StripAccents":
		return func(text string) string { return without(text, unicode.Mn, unicode.Mc, unicode.Me) }, nil
	case "Strip":
		return newStripper(d.Get("strip_left").Bool(), d.Get("strip_right").Bool()), nil
	case "Replace":
		return newReplacer(d.Get("pattern"), d.Get("content").Str)
	case "Precompiled":
		table, err := base64.StdEncoding.DecodeString(d.Get("precompiled_charsmap").Str)
		if err != nil {
			return nil, fmt.Errorf("its precompiled normaliser is damaged: %w", err)
		}
		return newPrecompiled(table)
	}
	return nil, fmt.Errorf("its normaliser is %.40q, which Evoke does not have", kind)
}

func newNormalisers(descriptions []gjson.Result) (normaliser, error) {
	var steps []normaliser
	for _, d := range descriptions {
		step, err := newNormaliser(d)
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return func(text string) string {
		for _, step := range steps {
			text = step(text)
		}
		return text
	}, nil
}

func lowercase(text string) string {
	return strings.ToLower(strings.ReplaceAll(text, "İ", "i\u0307")) // the one letter that becomes two
}

// without returns a text without the characters of some categories.
func without(text string, categories ...*unicode.RangeTable) string {
	return strings.Map(func(r rune) rune {
		if is(r, categories...) {
			return -1
		}
		return r
	}, text)
}

func newStripper(left, right bool) normaliser {
	return func(text string) string {
		if left {
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
		}
		if right {
			text = strings.TrimRightFunc(text, unicode.IsSpace)
		}
		return text
	}
}

func newReplacer(pattern gjson.Result, content string) (normaliser, error) {
	expression := regexp.QuoteMeta(pattern.Get("String").Str)
	if given := pattern.Get("Regex"); given.Exists() {
		expression = strings.ReplaceAll(given.Str, `\s`, "["+space+"]") // Go's \s is only ASCII
	}
	compiled, err := regexp.Compile(expression)
	if err != nil {
		return nil, fmt.Errorf("its normaliser has a pattern that Evoke cannot read: %w", err)
	}
	return func(text string) string { return compiled.ReplaceAllLiteralString(text, content) }, nil
}
