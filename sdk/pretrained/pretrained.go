// Package pretrained opens encoders' checkpoints in Hugging Face's layout, from
// a folder or from huggingface.co.
package pretrained

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/evoke-nlp/evoke/sdk/hub"
	"github.com/evoke-nlp/evoke/sdk/tokenizer"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// A Checkpoint is a pretrained encoder whose files are at hand.
type Checkpoint struct {
	Config    Config
	Tokenizer *tokenizer.Tokenizer
	// WeightsPath is the file that holds the weights, or the index of their shards.
	WeightsPath string

	shards []string          // the paths of the files that hold the weights
	format weightsFormat     // of those
	files  map[string][]byte // the others, by name
}

// A locator returns the path of a checkpoint's file. If there is no such file, the error is an [fs.ErrNotExist].
type locator func(file string) (string, error)

func inFolder(dir string) locator {
	return func(file string) (string, error) {
		path := filepath.Join(dir, file)
		_, err := os.Stat(path)
		return path, err
	}
}

// Open reads the checkpoint in a folder or, if there is no such folder, fetches the
// model of that name, or of that name@revision.
func Open(ctx context.Context, model string) (*Checkpoint, error) {
	locate := func(file string) (string, error) { return hub.File(ctx, model, file) }
	if info, err := os.Stat(model); err == nil && info.IsDir() {
		locate = inFolder(model)
	}
	c := &Checkpoint{}
	if err := c.read(locate, true); err != nil {
		return nil, fmt.Errorf("encoder %s: %w", model, err)
	}
	return c, nil
}

// OpenSaved reads what [Checkpoint.Save] wrote. Its tokenizer splits words as it did in training,
// so it matches added tokens only if [Config.AddedTokens] is set.
func OpenSaved(dir string) (*Checkpoint, error) {
	c := &Checkpoint{}
	if err := c.read(inFolder(dir), false); err != nil {
		return nil, fmt.Errorf("encoder %s: %w", dir, err)
	}
	return c, nil
}

func (c *Checkpoint) read(locate locator, alwaysMatchAdded bool) (err error) {
	c.files = map[string][]byte{}
	if err := c.readFile(locate, configFile); err != nil {
		return err
	}
	if c.Config, err = parseConfig(c.files[configFile]); err != nil {
		return err
	}
	if err := c.readTokenizerFiles(locate); err != nil {
		return err
	}
	if c.Tokenizer, err = tokenizer.New(c.files, alwaysMatchAdded || c.Config.AddedTokens); err != nil {
		return err
	}
	if c.Tokenizer.Size > c.Config.Vocabulary {
		return fmt.Errorf("its tokenizer has %d pieces, but %s says %d",
			c.Tokenizer.Size, configFile, c.Config.Vocabulary)
	}
	return c.findWeights(locate)
}

func (c *Checkpoint) readFile(locate locator, file string) error {
	path, err := locate(file)
	if err != nil {
		return err
	}
	c.files[file], err = os.ReadFile(path)
	return err
}

// readTokenizerFiles reads tokenizer.json or, failing that, the files that it stands for.
func (c *Checkpoint) readTokenizerFiles(locate locator) error {
	readAny := func(files ...string) error {
		for _, file := range files {
			if err := c.readFile(locate, file); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return nil
	}
	if err := readAny(tokenizer.ConfigFile, tokenizer.JSONFile); err != nil || c.files[tokenizer.JSONFile] != nil {
		return err
	}
	return readAny(tokenizer.OlderFiles...)
}

// Save writes the checkpoint into a folder with other weights, of so many layers.
// Call it inside [torch.Do].
func (c *Checkpoint) Save(dir string, layers int, weights map[string]torch.Tensor) {
	config := c.Config.keysFor(layers)
	config["evoke_int8_bits"] = 8
	config["architectures"] = []string{families[c.Config.Type].class}
	config["model_type"] = c.Config.Type
	if c.Tokenizer.HasAddedTokens() {
		config["evoke_added_tokens"] = true
	}
	files := maps.Clone(c.files)
	files[configFile] = editJSON(files[configFile], config, "torch_dtype", "dtype") // the weights are now float32
	if keys := c.Tokenizer.Config(); keys != nil {
		// Transformers lowers the case unless this file says not to, whatever the other files show.
		files[tokenizer.ConfigFile] = editJSON(files[tokenizer.ConfigFile], keys)
	}
	for name, data := range files {
		torch.Fail(os.WriteFile(filepath.Join(dir, name), data, 0o666))
	}
	torch.Save(filepath.Join(dir, safetensorsFile), weights)
}

// editJSON sets and removes keys of a JSON object, which may be nil. Other values stay as they are written.
func editJSON(data []byte, set map[string]any, remove ...string) []byte {
	var written map[string]json.RawMessage
	if data != nil {
		torch.Fail(json.Unmarshal(data, &written))
	}
	object := map[string]any{}
	for key, value := range written {
		object[key] = value
	}
	maps.Copy(object, set)
	for _, key := range remove {
		delete(object, key)
	}
	edited, err := json.MarshalIndent(object, "", "  ")
	torch.Fail(err)
	return edited
}
