package corpus

import "github.com/evoke-nlp/evoke/core"

// plainText is one document a file, with no triggers.
var plainText = &Format{
	Name:       "text",
	Extensions: []string{".txt", ".text"},
	Read: func(in *Source) error {
		err := in.Unlabelled("raw text", "put its .ann or .a2 file beside it (an empty one if it has no events), move it out of the corpus, or name its format with --format")
		if err != nil {
			return err
		}
		text, err := in.All()
		if err != nil {
			return err
		}
		return in.Emit(core.Document{ID: in.ID(), Text: text})
	},
}
