// Package news holds the demo's corpus: short invented news items, written and
// labelled by a model. README.md describes it.
package news

import (
	"bytes"
	"context"
	_ "embed"
	"errors"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
)

var (
	//go:embed train.jsonl
	train []byte
	//go:embed dev.jsonl
	dev []byte
	//go:embed test.jsonl
	test []byte
)

// Splits is the whole corpus.
type Splits struct {
	Train, Dev, Test []core.Document
}

// Read returns the corpus.
func Read(ctx context.Context) (splits Splits, err error) {
	read := func(data []byte) []core.Document {
		docs, failure := corpus.Read(ctx, corpus.Options{Stdin: bytes.NewReader(data)}, corpus.Stdin)
		err = errors.Join(err, failure)
		return docs
	}
	splits = Splits{read(train), read(dev), read(test)}
	return splits, err
}

// Unseen holds sentences that are in no split.
var Unseen = []string{
	"Gunmen ambushed a fuel convoy on Tuesday, killing two drivers and wounding a guard.",
	"The airline's founder resigned a week after a rival bought its cargo business.",
	"Police detained four men as the ministers met behind closed doors.",
	"Soldiers fired on the bridge, and the general was fired the next morning.",
	"The museum's new wing has a glass roof and a small café.",
}
