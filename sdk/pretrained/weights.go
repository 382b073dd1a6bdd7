package pretrained

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/sdk/torch"
)

const (
	safetensorsFile = "model.safetensors"
	pickleFile      = "pytorch_model.bin"
	// indexSuffix follows either name if the weights are in shards.
	indexSuffix = ".index.json"
)

// A shard is an open file with some or all of the weights.
type shard interface {
	Has(name string) bool
	Tensor(name string, shape ...int) torch.Tensor
	Close() error
}

type weightsFormat struct {
	file string
	open func(path string) (shard, error)
}

// weightsFormats is in Transformers' order of preference.
var weightsFormats = []weightsFormat{
	{safetensorsFile, func(path string) (shard, error) { return torch.Open(path) }},
	{pickleFile, func(path string) (shard, error) { return openStateDict(path) }},
}

func (c *Checkpoint) findWeights(locate locator) error {
	var absence error
	for _, format := range weightsFormats {
		c.format = format
		c.WeightsPath, absence = locate(format.file)
		if !errors.Is(absence, fs.ErrNotExist) {
			c.shards = []string{c.WeightsPath}
			return absence
		}
		index, err := locate(format.file + indexSuffix)
		if err == nil {
			c.WeightsPath = index
			c.shards, err = findShards(locate, index)
			return err
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return fmt.Errorf("neither %s nor %s can be had, whole or in shards: %w", safetensorsFile, pickleFile, absence)
}

// findShards returns the paths of the files that an index lists.
func findShards(locate locator, indexPath string) (paths []string, err error) {
	data, err := os.ReadFile(indexPath)
	if err != nil {
		return nil, err
	}
	var index struct {
		Files map[string]string `json:"weight_map"`
	}
	if err := json.Unmarshal(data, &index); err != nil || len(index.Files) == 0 {
		return nil, errors.Join(fmt.Errorf("%s has no weight_map that lists the shards", indexPath), err)
	}
	for _, file := range slices.Compact(slices.Sorted(maps.Values(index.Files))) {
		if !filepath.IsLocal(file) {
			return nil, fmt.Errorf("%s lists %q, which is outside the checkpoint", indexPath, file)
		}
		path, err := locate(file)
		if err != nil {
			return nil, fmt.Errorf("a shard that %s lists cannot be had: %w", filepath.Base(indexPath), err)
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// A Getter returns a float32 copy of a weight, by its name in Transformers' class for
// the bare encoder, such as BertModel. If a shape is given, the weight must have it.
type Getter func(name string, shape ...int) torch.Tensor

// oldNames gives the names of checkpoints that were converted from TensorFlow.
var oldNames = strings.NewReplacer("LayerNorm.weight", "LayerNorm.gamma", "LayerNorm.bias", "LayerNorm.beta")

// Weights lends the checkpoint's weights to use. Call it inside [torch.Do].
func (c *Checkpoint) Weights(use func(get Getter)) {
	var shards []shard
	for _, path := range c.shards {
		s, err := c.format.open(path)
		torch.Fail(err)
		defer func() { torch.Fail(s.Close()) }()
		shards = append(shards, s)
	}
	prefix := families[c.Config.Type].prefix
	use(func(name string, shape ...int) torch.Tensor {
		old := oldNames.Replace(name)
		for _, stored := range []string{prefix + name, prefix + old, name, old} {
			for _, s := range shards {
				if s.Has(stored) {
					return s.Tensor(stored, shape...)
				}
			}
		}
		torch.Fail(fmt.Errorf("%s has no tensor %s", c.WeightsPath, name))
		return torch.Tensor{}
	})
}
