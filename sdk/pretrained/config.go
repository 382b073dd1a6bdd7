package pretrained

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const configFile = "config.json"

// The families of encoder, by their model_type.
const (
	BERT       = "bert"
	CamemBERT  = "camembert"
	DeBERTa    = "deberta-v2" // which is also the type of DeBERTa-v3
	DistilBERT = "distilbert"
	ELECTRA    = "electra"
	ModernBERT = "modernbert"
	RoBERTa    = "roberta"
	XLMRoBERTa = "xlm-roberta"
)

// A family is how Transformers stores the checkpoints of one type.
type family struct {
	class  string
	prefix string // of the encoder's weights, in a checkpoint that has a head
}

var families = map[string]family{
	BERT:       {"BertModel", "bert."},
	CamemBERT:  {"CamembertModel", "roberta."},
	DeBERTa:    {"DebertaV2Model", "deberta."},
	DistilBERT: {"DistilBertModel", "distilbert."},
	ELECTRA:    {"ElectraModel", "electra."},
	ModernBERT: {"ModernBertModel", "model."},
	RoBERTa:    {"RobertaModel", "roberta."},
	XLMRoBERTa: {"XLMRobertaModel", "roberta."},
}

// Config is what all families have in config.json, under BERT's names.
type Config struct {
	Type         string  `json:"model_type"`
	Vocabulary   int     `json:"vocab_size"`
	Hidden       int     `json:"hidden_size"`
	Embedding    int     `json:"embedding_size"` // the width of a wordpiece's embedding
	Intermediate int     `json:"intermediate_size"`
	Layers       int     `json:"num_hidden_layers"`
	Heads        int     `json:"num_attention_heads"`
	Positions    int     `json:"max_position_embeddings"`
	Epsilon      float64 `json:"layer_norm_eps"`
	Activation   string  `json:"hidden_act"`
	PositionType string  `json:"position_embedding_type"`
	Decoder      bool    `json:"is_decoder"`
	Padding      int     `json:"pad_token_id"`
	// AddedTokens is Evoke's own key. It says that the weights were trained with the added tokens matched.
	AddedTokens bool `json:"evoke_added_tokens"`
	// Int8Bits is Evoke's own too. It says how many bits the weights get in int8; in the first models, 7.
	Int8Bits int `json:"evoke_int8_bits"`

	text string
}

// Get returns a value of config.json, by a path in gjson's syntax.
func (c Config) Get(path string) gjson.Result { return gjson.Get(c.text, path) }

// WordEmbeddings returns the name of the table of input embeddings.
func (c Config) WordEmbeddings() string {
	if c.Type == ModernBERT {
		return "embeddings.tok_embeddings.weight"
	}
	return "embeddings.word_embeddings.weight"
}

// FirstPosition returns the row of the position embeddings that a sequence starts at.
func (c Config) FirstPosition() int {
	if c.Type == RoBERTa || c.Type == XLMRoBERTa || c.Type == CamemBERT {
		return c.Padding + 1
	}
	return 0
}

// Longest returns how many wordpieces the encoder can read at a time.
func (c Config) Longest() int { return c.Positions - c.FirstPosition() }

func parseConfig(data []byte) (Config, error) {
	c := Config{Type: BERT, Epsilon: 1e-12, Activation: "gelu", PositionType: "absolute", Padding: 1}
	if err := json.Unmarshal(data, &c); err != nil {
		return c, fmt.Errorf("%s: %w", configFile, err)
	}
	c.text = string(data)
	c.readOwnKeys()
	c.Embedding = cmp.Or(c.Embedding, c.Hidden)
	switch _, known := families[c.Type]; {
	case !known:
		return c, fmt.Errorf("its architecture is %q; the built-in plugins run %s\n"+
			"  for others, see the plugin \"encoder\" in examples/plugins",
			c.Type, strings.Join(slices.Sorted(maps.Keys(families)), ", "))
	case c.Activation != "gelu" || c.PositionType != "absolute" || c.Decoder:
		return c, fmt.Errorf("it has %s, %s positions and is_decoder %v; "+
			"Evoke runs encoders with gelu and absolute positions", c.Activation, c.PositionType, c.Decoder)
	case !c.sizesFit():
		return c, fmt.Errorf("%s lacks the encoder's sizes, or they do not fit together", configFile)
	}
	return c, nil
}

// readOwnKeys reads what a family has under other names than BERT's, or with other defaults.
func (c *Config) readOwnKeys() {
	switch c.Type {
	case DistilBERT:
		c.Hidden = int(c.Get("dim").Int())
		c.Intermediate = int(c.Get("hidden_dim").Int())
		c.Layers = int(c.Get("n_layers").Int())
		c.Heads = int(c.Get("n_heads").Int())
		c.Activation = cmp.Or(c.Get("activation").Str, "gelu")
		c.Epsilon = 1e-12
	case ModernBERT:
		c.Activation = cmp.Or(c.Get("hidden_activation").Str, "gelu")
		c.Epsilon = cmp.Or(c.Get("norm_eps").Num, 1e-5)
		c.PositionType = "absolute" // whatever the file says, its positions are rotary
	case DeBERTa:
		c.Epsilon = cmp.Or(c.Get("layer_norm_eps").Num, 1e-7)
	case BERT, RoBERTa, XLMRoBERTa, CamemBERT:
		c.Embedding = c.Hidden
	}
}

// keysFor returns those that say that the encoder has only so many layers.
func (c Config) keysFor(layers int) map[string]any {
	if c.Type == DistilBERT {
		return map[string]any{"n_layers": layers}
	}
	keys := map[string]any{"num_hidden_layers": layers}
	if kinds, ok := c.Get("layer_types").Value().([]any); ok && len(kinds) > layers {
		keys["layer_types"] = kinds[:layers]
	}
	return keys
}

func (c Config) sizesFit() bool {
	if min(c.Hidden, c.Embedding, c.Intermediate, c.Layers, c.Heads) < 1 {
		return false
	}
	return c.Hidden%c.Heads == 0 && c.Longest() >= 4 && c.FirstPosition() >= 0
}
