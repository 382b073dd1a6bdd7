// Package pretrained opens BERT and RoBERTa checkpoints in Hugging Face's layout, from
// a folder or from huggingface.co.
package pretrained

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/evoke-nlp/evoke/sdk/hub"
	"github.com/evoke-nlp/evoke/sdk/torch"
	"github.com/evoke-nlp/evoke/sdk/wordpiece"
)

const (
	configFile  = "config.json"
	weightsFile = "model.safetensors"
	pickleFile  = "pytorch_model.bin"
)

// Config is the part of config.json that shapes the encoder.
type Config struct {
	Type         string  `json:"model_type"`
	Vocabulary   int     `json:"vocab_size"`
	Hidden       int     `json:"hidden_size"`
	Intermediate int     `json:"intermediate_size"`
	Layers       int     `json:"num_hidden_layers"`
	Heads        int     `json:"num_attention_heads"`
	Positions    int     `json:"max_position_embeddings"`
	Epsilon      float64 `json:"layer_norm_eps"`
	Activation   string  `json:"hidden_act"`
	PositionType string  `json:"position_embedding_type"`
	Decoder      bool    `json:"is_decoder"`
	Padding      int     `json:"pad_token_id"`
}

// architectures holds the class of transformers for each type that Evoke runs.
var architectures = map[string]string{"bert": "BertModel", roberta: "RobertaModel"}

const roberta = "roberta"

// FirstPosition returns the row of the position embeddings that a sequence starts at.
func (c Config) FirstPosition() int {
	if c.Type == roberta {
		return c.Padding + 1
	}
	return 0
}

// Longest returns how many pieces the encoder can read at a time.
func (c Config) Longest() int { return c.Positions - c.FirstPosition() }

// A Checkpoint is a pretrained encoder whose files are at hand.
type Checkpoint struct {
	Config    Config
	Tokenizer *Tokenizer
	// WeightsPath is the file that holds the weights.
	WeightsPath string

	files map[string][]byte // the others, by name
}

// Open reads the checkpoint in a folder or, if there is no such folder, fetches the
// model of that name.
func Open(ctx context.Context, model string) (*Checkpoint, error) {
	locate := func(file string) (string, error) { return hub.File(ctx, model, file) }
	if info, err := os.Stat(model); err == nil && info.IsDir() {
		locate = func(file string) (string, error) {
			_, err := os.Stat(filepath.Join(model, file))
			return filepath.Join(model, file), err
		}
	}
	c := &Checkpoint{files: map[string][]byte{}}
	if err := c.read(locate); err != nil {
		return nil, fmt.Errorf("encoder %s: %w", model, err)
	}
	return c, nil
}

func (c *Checkpoint) read(locate func(file string) (string, error)) error {
	read := func(file string) error {
		path, err := locate(file)
		if err == nil {
			c.files[file], err = os.ReadFile(path)
		}
		return err
	}
	if err := read(configFile); err != nil {
		return err
	}
	if err := c.parseConfig(); err != nil {
		return err
	}
	for _, file := range []string{wordpiece.ConfigFile, wordpiece.JSONFile, wordpiece.VocabularyFile} {
		if file == wordpiece.VocabularyFile && c.files[wordpiece.JSONFile] != nil {
			break
		}
		if err := read(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	var err error
	if c.Tokenizer, err = newTokenizer(c.Config.Type, c.files); err != nil {
		return err
	}
	if c.Tokenizer.Size > c.Config.Vocabulary {
		return fmt.Errorf("its tokenizer has %d pieces, but %s says %d", c.Tokenizer.Size, configFile, c.Config.Vocabulary)
	}
	if c.WeightsPath, err = locate(weightsFile); errors.Is(err, fs.ErrNotExist) {
		if c.WeightsPath, err = locate(pickleFile); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("neither %s nor %s can be had: %w", weightsFile, pickleFile, err)
		}
	}
	return err
}

func (c *Checkpoint) parseConfig() error {
	config := Config{Type: "bert", Epsilon: 1e-12, Activation: "gelu", PositionType: "absolute", Padding: 1}
	if err := json.Unmarshal(c.files[configFile], &config); err != nil {
		return fmt.Errorf("%s: %w", configFile, err)
	}
	c.Config = config
	switch {
	case architectures[config.Type] == "":
		return fmt.Errorf("its architecture is %q; the built-in plugins run \"bert\" and \"roberta\", such as google-bert/bert-base-cased and FacebookAI/roberta-base\n"+
			"  for others, see the plugin \"encoder\" in examples/plugins", config.Type)
	case config.Activation != "gelu" || config.PositionType != "absolute" || config.Decoder:
		return fmt.Errorf("it has %s, %s positions and is_decoder %v; Evoke runs encoders with gelu and absolute positions", config.Activation, config.PositionType, config.Decoder)
	case min(config.Hidden, config.Intermediate, config.Layers, config.Heads) < 1 || config.Longest() < 4 || config.FirstPosition() < 0 || config.Hidden%config.Heads != 0:
		return fmt.Errorf("%s lacks the encoder's sizes, or they do not fit together", configFile)
	}
	return nil
}

// Save writes the checkpoint into a folder with other weights, of so many layers.
// Call it inside [torch.Do].
func (c *Checkpoint) Save(dir string, layers int, weights map[string]torch.Tensor) {
	var config map[string]any
	torch.Fail(json.Unmarshal(c.files[configFile], &config))
	config["num_hidden_layers"], config["architectures"], config["model_type"] = layers, []string{architectures[c.Config.Type]}, c.Config.Type
	delete(config, "torch_dtype") // the weights are float32 whatever they were
	delete(config, "dtype")
	for name, data := range c.files {
		if name == configFile {
			var err error
			data, err = json.MarshalIndent(config, "", "  ")
			torch.Fail(err)
		}
		torch.Fail(os.WriteFile(filepath.Join(dir, name), data, 0o666))
	}
	torch.Save(filepath.Join(dir, weightsFile), weights)
}
