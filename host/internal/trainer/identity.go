package trainer

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/internal/store"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// Identify hashes all that decides a run's result. Files that options name count by their size and time.
func Identify(p *pipeline.Pipeline, d *Data, seed uint64) (string, error) {
	parts := []any{store.Format, p, seed, d.Types, d.Rules}
	for _, sentences := range [][]core.Sentence{d.Sentences, d.Unlabelled, d.Extra} {
		for some := range slices.Chunk(sentences, 256) {
			parts = append(parts, some)
		}
	}
	for _, doc := range d.dev {
		parts = append(parts, []any{doc.Text, doc.Layout, doc.Words, doc.Triggers})
	}
	for _, c := range p.Components() {
		for _, o := range c.Description.Options {
			path, _ := c.Options[o.Name].(string)
			if o.Path != core.PathFile || path == "" {
				continue
			}
			info, err := os.Stat(path)
			if err != nil {
				return "", err
			}
			parts = append(parts, info.Size(), info.ModTime().Unix())
		}
	}
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	for _, part := range parts {
		if err := encoder.Encode(part); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
