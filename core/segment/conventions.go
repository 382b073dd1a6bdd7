package segment

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Conventions are the ways in which a corpus's tokens differ from Evoke's own. A model
// stores them as JSON, and splits raw text by them. A nil *Conventions has no differences.
type Conventions struct {
	// Cuts gives the parts of words that are several tokens, in lower case: "can" and "not".
	Cuts map[string][]string `json:"cuts,omitempty"`
	// Suffixes are tokens that take the last letter of the word before them, as "n't" does.
	Suffixes []string `json:"suffixes,omitempty"`
	// Patterns says whether a punctuation mark makes one token with the words that touch it.
	// In a key, a word is spelt in lower case, or stands as WORD, LETTER, NUMBER or ANY:
	// "NUMBER.NUMBER", "anti-ANY", "LETTER.". Zeros stand for so many digits: "ANY,000".
	// The most specific key decides.
	Patterns map[string]bool `json:"patterns,omitempty"`
	// Whole lists, sorted, the other tokens that Evoke would cut up: "Mr.", "'s", "地震".
	Whole []string `json:"whole,omitempty"`
}

// regroup turns the tokens of a sentence of the text into those that the corpus would have.
func (c *Conventions) regroup(text string, tokens []lexeme) []lexeme {
	if c == nil {
		return tokens
	}
	tokens = c.cut(text, tokens)
	joined := make([]bool, len(tokens)+1) // to the token before
	for i := range tokens {
		if site, ok := siteAt(tokens, i); ok && c.joins(site) {
			joined[i] = joined[i] || site.left != ""
			joined[i+1] = site.right != ""
		}
	}
	for i := 0; i < len(tokens); {
		end := i + c.longestWhole(tokens[i:])
		for i++; i < end; i++ {
			joined[i] = true
		}
	}
	var groups []lexeme
	for start, end := 0, 1; start < len(tokens); end++ {
		if !joined[end] {
			groups = append(groups, merge(tokens[start:end]))
			start = end
		}
	}
	return groups
}

func merge(tokens []lexeme) lexeme {
	if len(tokens) == 1 {
		return tokens[0]
	}
	var text strings.Builder
	for _, token := range tokens {
		text.WriteString(token.text)
	}
	return lexeme{text.String(), tokens[0].start, tokens[len(tokens)-1].end}
}

// cut returns the tokens, with parts in place of the words that the corpus cuts.
func (c *Conventions) cut(text string, tokens []lexeme) []lexeme {
	parts := make([]lexeme, 0, len(tokens))
	for i, token := range tokens {
		lengths := c.tailLengths(tokens[i:])
		for _, length := range lengths {
			at := len(token.text) - length
			if at <= 0 || !utf8.RuneStart(token.text[at]) || !strings.HasSuffix(text[:token.end], token.text[at:]) {
				break // the tail is spelt otherwise in the text, and so has no place of its own
			}
			parts = append(parts, lexeme{token.text[:at], token.start, token.end - length})
			token = lexeme{token.text[at:], token.end - length, token.end}
		}
		parts = append(parts, token)
	}
	return parts
}

// tailLengths returns how many bytes of the first token follow each cut in it.
func (c *Conventions) tailLengths(tokens []lexeme) []int {
	word := tokens[0].text
	if len(tokens) >= 3 && fold(tokens[1].text) == "'" && touch(tokens[:3]) {
		_, size := utf8.DecodeLastRuneInString(word)
		if slices.Contains(c.Suffixes, strings.ToLower(word[len(word)-size:]+"'"+tokens[2].text)) {
			return []int{size}
		}
	}
	if len(c.Cuts) == 0 {
		return nil
	}
	var lengths []int
	parts := c.Cuts[strings.ToLower(word)]
	for i := 1; i < len(parts); i++ {
		lengths = append(lengths, len(strings.Join(parts[i:], "")))
	}
	return lengths
}

// longestWhole returns how many tokens, from the first on, make the longest of c.Whole, or 1.
func (c *Conventions) longestWhole(tokens []lexeme) int {
	if len(tokens) == 1 || !tokens[0].touches(tokens[1]) {
		return 1
	}
	longest := 1
	spelling := fold(tokens[0].text)
	for n := 1; n < len(tokens) && tokens[n-1].touches(tokens[n]); n++ {
		spelling += fold(tokens[n].text)
		found, begun := search(c.Whole, spelling)
		if lower := strings.ToLower(spelling); !found && lower != spelling {
			var lowerBegun bool
			found, lowerBegun = search(c.Whole, lower)
			begun = begun || lowerBegun
		}
		if found {
			longest = n + 1
		} else if !begun {
			break
		}
	}
	return longest
}

// search reports whether a sorted list has a text, and whether it has one that begins with it.
func search(sorted []string, text string) (found, begun bool) {
	i, found := slices.BinarySearch(sorted, text)
	return found, i < len(sorted) && strings.HasPrefix(sorted[i], text)
}

// has reports whether the corpus has a token that no pattern accounts for.
func (c *Conventions) has(token string) bool {
	if c == nil {
		return false
	}
	found, _ := search(c.Whole, token)
	return found
}

// fold gives all apostrophes one spelling, and all hyphens.
func fold(token string) string {
	switch token {
	case "’":
		return "'"
	case "\u2010", "\u2011":
		return "-"
	}
	return token
}

// A site is a punctuation mark with the words that touch it, of which one may be missing.
type site struct {
	left, mark, right string
	// fullStop is set if the mark ends the sentence, and does not follow initials.
	fullStop bool
}

// siteAt returns the site whose mark is token i, if there is one.
func siteAt(tokens []lexeme, i int) (site, bool) {
	if !isMark(tokens[i].text) {
		return site{}, false
	}
	s := site{mark: fold(tokens[i].text)}
	if i > 0 && tokens[i-1].touches(tokens[i]) && isWordy(tokens[i-1].first()) {
		s.left = tokens[i-1].text
	}
	if s.mark == "-" && i > 1 && tokens[i-1].text == "." && isInitial(tokens[i-2].text) && touch(tokens[i-2:i+1]) {
		s.left = tokens[i-2].text + "." // "U.S.-led"
	}
	if i+1 < len(tokens) && tokens[i].touches(tokens[i+1]) && isWordy(tokens[i+1].first()) {
		s.right = tokens[i+1].text
	}
	s.fullStop = i+1 == len(tokens) && (i < 2 || tokens[i-2].text != ".")
	return s, s.left != "" || s.right != ""
}

// touch reports whether each token touches the next.
func touch(tokens []lexeme) bool {
	for i := 1; i < len(tokens); i++ {
		if !tokens[i-1].touches(tokens[i]) {
			return false
		}
	}
	return true
}

func isMark(token string) bool {
	r, _ := utf8.DecodeRuneInString(token)
	return !isWordy(r) && !unicode.IsLetter(r)
}

// The levels of a site's patterns, from the most general.
const (
	anyWords = iota
	shapes
	leftWord
	rightWord
	bothWords
	levels
)

// pattern returns the site's key in [Conventions.Patterns] at a level, or "" if it has none.
func (s site) pattern(level int) string {
	between := s.left != "" && s.right != ""
	leftSpelt := between && shape(s.left) != "NUMBER"
	rightSpelt := between && shape(s.right) != "NUMBER"
	switch {
	case level == anyWords && between && s.mark == "-":
		return "ANY-ANY"
	case level == shapes && s.left == "" && s.mark == "'":
		return "" // "'s" must not teach that an opening quote is part of a word
	case level == shapes && s.fullStop && isInitial(s.left):
		return "WORD" + s.mark // "vitamin D."
	case level == shapes:
		return shape(s.left) + s.mark + shape(s.right)
	case level == leftWord && leftSpelt:
		return strings.ToLower(s.left) + s.mark + "ANY"
	case level == rightWord && rightSpelt:
		return "ANY" + s.mark + strings.ToLower(s.right)
	case level == rightWord && between && consistsOf(s.right, unicode.IsDigit):
		return "ANY" + s.mark + strings.Repeat("0", min(len(s.right), 5)) // "1,500" is not like "May 1,2015"
	case level == bothWords && leftSpelt && rightSpelt:
		return strings.ToLower(s.left + s.mark + s.right)
	}
	return ""
}

func shape(word string) string {
	first, _ := utf8.DecodeRuneInString(word)
	switch {
	case word == "":
		return ""
	case unicode.IsDigit(first):
		return "NUMBER"
	case isInitial(word):
		return "LETTER"
	}
	return "WORD"
}

// joins reports whether the corpus would make one token of a site.
func (c *Conventions) joins(s site) bool {
	for level := levels - 1; level >= 0; level-- {
		if joins, ok := c.Patterns[s.pattern(level)]; ok {
			return joins
		}
	}
	return false
}
