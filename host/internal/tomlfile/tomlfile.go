// Package tomlfile reads the TOML files that users write, and tells where their keys are.
package tomlfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/evoke-nlp/evoke/core"
)

// Read returns a file's text. What names the kind of file, for messages.
func Read(path, what string) (string, error) {
	const limit = 64 << 10
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), limit+1))
	if err == nil && len(text) > limit {
		err = core.Faultf(path, 0, "%s is at most %d KiB; is this a corpus?", what, limit>>10)
	}
	return string(text), err
}

// Decode parses the text of the named file.
func Decode(name, text string) (top map[string]any, _ Positions, _ error) {
	if err := checkNesting(name, text); err != nil {
		return nil, nil, err
	}
	if _, err := toml.Decode(text, &top); err != nil {
		if syntax, ok := errors.AsType[toml.ParseError](err); ok {
			return nil, nil, &core.Fault{
				File: name, Line: syntax.Position.Line, Column: syntax.Position.Col,
				Message: "this is not valid TOML: " + syntax.Message,
			}
		}
		return nil, nil, core.Faultf(name, 0, "%v", err)
	}
	return top, locate(text), nil
}

// Path returns a path that a file in dir has, as one from the working folder. It may start
// with ~/. If there is no home folder, that stays as it is written, beside the error.
func Path(dir, path string) (_ string, err error) {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		var home string
		if home, err = os.UserHomeDir(); err == nil {
			path = filepath.Join(home, rest)
		}
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return path, err
}

// Entries returns the values of a list or of an array of tables, and whether it is one.
func Entries(value any) (entries []any, ok bool) {
	tables, ok := value.([]map[string]any)
	for _, table := range tables {
		entries = append(entries, table)
	}
	if !ok {
		entries, ok = value.([]any)
	}
	return entries, ok
}
