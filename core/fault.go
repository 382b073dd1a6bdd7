package core

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A Fault is something wrong with a user's file.
type Fault struct {
	File         string
	Line, Column int // from 1; 0 if not known
	Message      string
}

// Faultf returns a [Fault] at a line of a file.
func Faultf(file string, line int, format string, args ...any) error {
	return &Fault{File: file, Line: line, Message: fmt.Sprintf(format, args...)}
}

func (f *Fault) Error() string {
	place := f.File
	if f.Line > 0 {
		place += fmt.Sprintf(":%d", f.Line)
	}
	if f.Column > 0 {
		place += fmt.Sprintf(":%d", f.Column)
	}
	return place + ": " + f.Message
}

// Suggest returns `; did you mean "x"?` for the valid name nearest to a wrong one,
// or nothing if none is near.
func Suggest(wrong string, valid []string) string {
	const longest = 100 // nothing longer is a mistyped name
	if wrong == "" || len(wrong) > longest {
		return ""
	}
	best := ""
	bestDistance := max(2, len(wrong)/3) + 1 // only a name nearer than this is suggested
	lower := strings.ToLower(wrong)
	for _, name := range valid {
		distance := levenshtein.ComputeDistance(lower, strings.ToLower(name))
		if len(wrong) >= 4 && (strings.Contains(name, lower) || strings.Contains(lower, name)) {
			distance = min(distance, 2)
		}
		if distance < bestDistance {
			best = name
			bestDistance = distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
