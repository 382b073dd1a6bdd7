package tomlfile

import (
	"fmt"
	"regexp"
	"strings"
)

// A Position is a line and a column, from 1.
type Position struct{ Line, Column int }

// Positions maps paths such as "extractor[1].model" to where they are written.
type Positions map[string]Position

var (
	headerLine = regexp.MustCompile(`^(\s*)(\[\[?)([^\[\]]+)\]`)
	keyLine    = regexp.MustCompile(`^(\s*)([\w."' -]+?)\s*=`)
	unquoter   = strings.NewReplacer(`"`, "", `'`, "", " ", "")
)

// locate finds the tables and keys of a valid TOML text, since the parser does not
// tell where they are. It does not look into inline tables.
func locate(text string) Positions {
	found := Positions{}
	entries := map[string]int{} // of each array of tables, so far
	table := ""
	inString := false
	note := func(path string, at Position) {
		for ; path != ""; path = parent(path) {
			if _, ok := found[path]; !ok {
				found[path] = at
			}
		}
	}
	for i, line := range strings.Split(text, "\n") {
		if m := headerLine.FindStringSubmatch(line); m != nil && !inString {
			name := unquoter.Replace(m[3])
			head, rest, nested := strings.Cut(name, ".")
			table = name
			switch {
			case nested && entries[head] > 0:
				table = fmt.Sprintf("%s[%d].%s", head, entries[head]-1, rest)
			case m[2] == "[[":
				table = fmt.Sprintf("%s[%d]", name, entries[name])
				entries[name]++
			}
			note(table, Position{i + 1, len(m[1]) + 1})
		} else if m := keyLine.FindStringSubmatch(line); m != nil && !inString {
			note(strings.TrimPrefix(table+"."+unquoter.Replace(m[2]), "."), Position{i + 1, len(m[1]) + 1})
		}
		if (strings.Count(line, `"""`)+strings.Count(line, `'''`))%2 == 1 {
			inString = !inString
		}
	}
	return found
}

// Of returns the position of a path, or else of the nearest table around it.
func (p Positions) Of(path string) Position {
	for ; path != ""; path = parent(path) {
		if at, ok := p[path]; ok {
			return at
		}
	}
	return Position{}
}

func parent(path string) string { return path[:max(0, strings.LastIndexAny(path, ".["))] }
