package pretrained

import (
	"encoding/json"
	"fmt"
)

const configFile = "config.json"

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
	// AddedTokens is Evoke's own key. It says that the weights were trained with the added tokens matched.
	AddedTokens bool `json:"evoke_added_tokens"`
	// Int8Bits is Evoke's own too. It says how many bits the weights get in int8; in the first models, 7.
	Int8Bits int `json:"evoke_int8_bits"`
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

func parseConfig(data []byte) (Config, error) {
	c := Config{Type: "bert", Epsilon: 1e-12, Activation: "gelu", PositionType: "absolute", Padding: 1}
	if err := json.Unmarshal(data, &c); err != nil {
		return c, fmt.Errorf("%s: %w", configFile, err)
	}
	switch {
	case architectures[c.Type] == "":
		return c, fmt.Errorf("its architecture is %q; the built-in plugins run \"bert\" and \"roberta\", "+
			"such as google-bert/bert-base-cased and FacebookAI/roberta-base\n"+
			"  for others, see the plugin \"encoder\" in examples/plugins", c.Type)
	case c.Activation != "gelu" || c.PositionType != "absolute" || c.Decoder:
		return c, fmt.Errorf("it has %s, %s positions and is_decoder %v; "+
			"Evoke runs encoders with gelu and absolute positions", c.Activation, c.PositionType, c.Decoder)
	case !c.sizesFit():
		return c, fmt.Errorf("%s lacks the encoder's sizes, or they do not fit together", configFile)
	}
	return c, nil
}

func (c Config) sizesFit() bool {
	if min(c.Hidden, c.Intermediate, c.Layers, c.Heads) < 1 {
		return false
	}
	return c.Hidden%c.Heads == 0 && c.Longest() >= 4 && c.FirstPosition() >= 0
}
