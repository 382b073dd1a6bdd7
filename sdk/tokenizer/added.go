package tokenizer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An addedToken is one that was added to a finished vocabulary. It is never split, even within
// a word. A special one, such as [MASK], is not looked for in users' text.
type addedToken struct {
	ID         int
	Content    string
	Special    bool
	Normalized bool // whether it is looked for after normalising
	SingleWord bool `json:"single_word"` // whether it must not touch a letter or digit
	// These say whether it takes in the white space on either side.
	StripLeft  bool `json:"lstrip"`
	StripRight bool `json:"rstrip"`
}

// readAddedTokens takes them from the newest kind of file that lists them.
func readAddedTokens(files map[string][]byte) ([]addedToken, error) {
	parse := func(file string, into any) error {
		if files[file] == nil {
			return nil
		}
		if err := json.Unmarshal(files[file], into); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		return nil
	}
	if files[JSONFile] != nil {
		var description struct {
			Added []addedToken `json:"added_tokens"`
		}
		err := parse(JSONFile, &description)
		return description.Added, err
	}

	var config struct {
		Added map[int]addedToken `json:"added_tokens_decoder"`
	}
	var ids map[string]int
	if err := cmp.Or(parse(ConfigFile, &config), parse(addedTokensFile, &ids)); err != nil {
		return nil, err
	}
	byID := map[int]addedToken{}
	for content, id := range ids {
		byID[id] = addedToken{Content: content, Normalized: true}
	}
	maps.Copy(byID, config.Added)
	var added []addedToken
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		token := byID[id]
		token.ID = id
		added = append(added, token)
	}
	return added, nil
}

// An addedMatcher finds added tokens in a text: the leftmost first, and of those the longest.
type addedMatcher struct {
	tokens  map[string]addedToken
	lengths []int // of their spellings in bytes, ascending, each once
}

func (m *addedMatcher) add(spelling string, token addedToken) {
	if _, taken := m.tokens[spelling]; taken || spelling == "" {
		return
	}
	if m.tokens == nil {
		m.tokens = map[string]addedToken{}
	}
	m.tokens[spelling] = token
	if i, found := slices.BinarySearch(m.lengths, len(spelling)); !found {
		m.lengths = slices.Insert(m.lengths, i, len(spelling))
	}
}

// prefix returns the longest token that a text starts with, and its length, which is 0 if there is none.
func (m *addedMatcher) prefix(text string) (addedToken, int) {
	for _, length := range slices.Backward(m.lengths) {
		if length > len(text) {
			continue
		}
		if token, ok := m.tokens[text[:length]]; ok {
			return token, length
		}
	}
	return addedToken{}, 0
}

// split returns the ids of a text's added tokens, and between them those that rest gives.
func (m *addedMatcher) split(text string, rest func(part string) []int) (ids []int) {
	if m.tokens == nil {
		return rest(text)
	}
	done := 0 // the text before this has its ids
	for at := 0; at < len(text); {
		token, length := m.prefix(text[at:])
		end := at + length
		if length == 0 || token.SingleWord && touchesWord(text[:at], text[end:]) {
			at += max(1, length)
			continue
		}
		before := text[done:at]
		if token.StripLeft {
			before = strings.TrimRightFunc(before, unicode.IsSpace)
		}
		if token.StripRight {
			end = len(text) - len(strings.TrimLeftFunc(text[end:], unicode.IsSpace))
		}
		if before != "" {
			ids = append(ids, rest(before)...)
		}
		ids = append(ids, token.ID)
		done, at = end, end
	}
	if done < len(text) {
		ids = append(ids, rest(text[done:])...)
	}
	return ids
}

func touchesWord(before, after string) bool {
	inWord := func(r rune) bool { return unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc) }
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return inWord(last) || inWord(next)
}
