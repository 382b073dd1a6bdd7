// Package models carries the ready models inside the binary. general/README.md is the card of the one there is.
package models

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"

	"github.com/nlpodyssey/safetensors"

	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/sdk/hub"
)

var (
	//go:embed general/general.evoke
	general []byte
	//go:embed general/README.md
	generalCard []byte
)

// The embeddings are four fifths of the model, and are as pretrained. So the archive has zeros in their
// place, and they come from the hub. The manifest's checksum then shows that they are the right ones.
const (
	// WeightsFile is the file of the model that has the embeddings.
	WeightsFile = "dmbert/model.safetensors"
	encoder     = "sentence-transformers/all-MiniLM-L6-v2"
)

// Ready returns the models by name, for [host.Host].
func Ready() map[string]host.ReadyModel {
	return map[string]host.ReadyModel{"general": {Archive: general, Complete: completeGeneral}}
}

// Embeddings returns the part of a safetensors file that is the table of wordpieces.
func Embeddings(file []byte) ([]byte, error) {
	const name = "embeddings.word_embeddings.weight"
	tensors, err := safetensors.Deserialize(file)
	if err != nil {
		return nil, err
	}
	table, has := tensors.Tensor(name)
	if !has {
		return nil, fmt.Errorf("the encoder has no tensor %s", name)
	}
	return table.Data(), nil
}

func completeGeneral(ctx context.Context, dir string) error {
	path, err := hub.File(ctx, encoder, "model.safetensors")
	if err != nil {
		return fmt.Errorf("its first use needs the embeddings of %s: %w", encoder, err)
	}
	_, pretrained, err := readEmbeddings(path)
	if err != nil {
		return err
	}
	path = filepath.Join(dir, WeightsFile)
	weights, zeros, err := readEmbeddings(path)
	if err != nil {
		return err
	}
	copy(zeros, pretrained)
	if err := os.WriteFile(path, weights, 0o666); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "README.md"), generalCard, 0o666)
}

// readEmbeddings returns a file, and the part of it that is the table.
func readEmbeddings(path string) (file, table []byte, err error) {
	if file, err = os.ReadFile(path); err != nil {
		return nil, nil, err
	}
	if table, err = Embeddings(file); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, table, nil
}
