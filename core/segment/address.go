package segment

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	mailAddress = regexp.MustCompile(`^[\w.+%-]+@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}`)
	// Without a scheme or "www.", an address needs a common domain and a path. So the
	// company "Amazon.com" is not one, and neither is the unit "mg.kg/day".
	hostAndPath = regexp.MustCompile(
		`^[\w.-]+\.(com|org|net|gov|edu|int|info|news|io|co|ly|tv|me|be|eu|uk|de|fr|es|it|nl|ru|cn|jp|in|au|ca|br)/\w`)
)

// nameMarks are what a mailbox or a host name may hold, beside letters and digits.
const nameMarks = ".-+%"

func isNameMark(b byte) bool { return strings.IndexByte(nameMarks, b) >= 0 }

// addressEnd returns the end of the web or mail address that starts with the word
// text[start:end], or 0 if none does.
func addressEnd(text string, start, end int) int {
	if end+1 >= len(text) || text[end] == ' ' {
		return 0
	}
	if strings.HasPrefix(text[end:], "://") || text[end] == '.' && strings.EqualFold(text[start:end], "www") {
		return urlEnd(text, start)
	}
	if start > 0 && isNameMark(text[start-1]) {
		return 0 // the name was tried from its first word
	}
	for end < len(text) && (isWordyASCII(text[end]) || isNameMark(text[end])) {
		end++
	}
	dotted := strings.Contains(text[start:end], ".")
	switch rest := text[end:]; {
	case strings.HasPrefix(rest, "@"):
		return start + len(mailAddress.FindString(text[start:]))
	case strings.HasPrefix(rest, "/") && dotted && hostAndPath.MatchString(text[start:]):
		return urlEnd(text, start)
	}
	return 0
}

// urlEnd returns the end of a web address. A bracket that it did not open, and
// punctuation at its end, belong to the sentence.
func urlEnd(text string, start int) int {
	url := text[start:]
	depth := 0
	for i, r := range url {
		switch r {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
		foreign := r >= utf8.RuneSelf && !isWordy(r) && !unicode.IsMark(r)
		if depth < 0 || foreign || isBlank(r) || strings.ContainsRune("<>\"`|", r) {
			url = url[:i]
			break
		}
	}
	return start + len(strings.TrimRight(url, `.,;:!?'*([`))
}
