package corpus

import (
	"bytes"
	"context"

	"github.com/evoke-nlp/evoke/core"
)

// Encode returns the documents as a file of a format. It says nothing of what that format cannot hold.
func Encode(format string, docs ...core.Document) ([]byte, error) {
	var file bytes.Buffer
	out, err := NewWriter(format, "", &file)
	if err != nil {
		return nil, err
	}
	out.Expect(core.SchemaOf(docs))
	for _, doc := range docs {
		if err := out.Write(doc); err != nil {
			return nil, err
		}
	}
	err = out.Close(context.Background())
	return file.Bytes(), err
}
