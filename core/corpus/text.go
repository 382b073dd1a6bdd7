package corpus

import (
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// plainText is one document a file, with no triggers.
var plainText = &format{
	name:       "text",
	extensions: []string{".txt", ".text"},
	read: func(r *reading, in *source) error {
		text, err := in.all()
		if err != nil {
			return err
		}
		if at := strings.IndexByte(text, 0); at >= 0 {
			return core.Faultf(in.path, 1+strings.Count(text[:at], "\n"), "this is not UTF-8 text (it has a NUL byte); save the file as UTF-8")
		}
		return r.emit(core.Document{ID: stem(in.path), Text: text})
	},
}
