package trainer

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/overlap"
	"github.com/evoke-nlp/evoke/host/internal/store"
)

// PrepareUpdate checks and labels documents to add to a model, and records them in its manifest. Dev may be nil.
func PrepareUpdate(ctx context.Context, m *store.Manifest, docs, dev []core.Document) ([]core.Sentence, error) {
	if !m.Pipeline.Updates() {
		return nil, fmt.Errorf("only training again can add text to this model: %w", ErrNoUpdater)
	}
	if err := errors.Join(CheckGold(docs), CheckGold(dev)); err != nil {
		return nil, err
	}
	if dev != nil && CountTriggers(dev) == 0 {
		return nil, errors.New("the dev set has no triggers, so it cannot show a change; give another, or none")
	}
	shared, err := CheckOverlap(ctx, dev, overlap.Split{Name: "the new text", Documents: docs})
	if err != nil {
		return nil, err
	}
	m.Result.Overlap = shared
	docs = m.Pipeline.Types.Apply(docs)
	sentences, err := forUpdate(ctx, m.Types, m.Conventions, docs, 0)
	if err != nil {
		return nil, err
	}
	hash, err := hashOfUpdate(sentences)
	switch {
	case err != nil:
		return nil, err
	case len(sentences) == 0:
		return nil, errors.New("there are no sentences to add")
	case slices.Contains(m.Updates, hash):
		return nil, errors.New("the model has already been updated with these very sentences; " +
			"adding them again would count them twice")
	case CountTriggers(docs) == 0:
		core.Say(ctx, "the text has no triggers, so every word in it counts as no event")
	}
	m.Updates = append(m.Updates, hash)
	return sentences, nil
}

// hashOfUpdate is how a repeat is known. Manifests store it, so what it covers must not change.
func hashOfUpdate(sentences []core.Sentence) (string, error) {
	hash := sha256.New()
	for _, s := range sentences {
		covered := struct {
			Document int
			Tokens   []core.Token
			Labels   []core.Label
			Layers   core.Layers
		}{Document: s.Document, Tokens: s.Tokens, Labels: s.Labels}
		if err := json.NewEncoder(hash).Encode(covered); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
