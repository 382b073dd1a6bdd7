package tokenizer

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"github.com/sugarme/tokenizer/spm"
	"github.com/tidwall/gjson"
	"google.golang.org/protobuf/encoding/protowire"
)

// newPrecompiled makes SentencePiece's normaliser from its table: a trie, and the replacements that it points to.
func newPrecompiled(data []byte) (normaliser, error) {
	if len(data) == 0 {
		return newNormalisers(nil)
	}
	const trieBlock = 1024 // bytes
	if len(data) < 4+trieBlock || int(binary.LittleEndian.Uint32(data)) > len(data)-4 {
		return nil, errors.New("its precompiled normaliser is cut short")
	}
	table, err := spm.NewPrecompiledFrom(data)
	if err != nil {
		return nil, err
	}
	replace := func(out *strings.Builder, text string) bool {
		matches := table.Trie.CommonPrefixSearch([]byte(text))
		if len(matches) > 0 {
			replacement, _, _ := strings.Cut(table.Normalized[matches[0]:], "\x00")
			out.WriteString(replacement)
		}
		return len(matches) > 0
	}
	return func(text string) string {
		const longestWhole = 5 // the bytes of a grapheme that Hugging Face looks up as one
		var out strings.Builder
		for each := graphemes.FromString(text); each.Next(); {
			if len(each.Value()) <= longestWhole && replace(&out, each.Value()) {
				continue
			}
			for _, r := range each.Value() {
				if !replace(&out, string(r)) {
					out.WriteRune(r)
				}
			}
		}
		return out.String()
	}, nil
}

// The fields of sentencepiece_model.proto that matter, and the types of its pieces.
const (
	modelPieces     = 1
	modelTrainer    = 2
	modelNormaliser = 3
	pieceText       = 1
	pieceScore      = 2
	pieceType       = 3
	trainerKind     = 3
	normaliserTable = 2

	unknownPiece   = 2
	controlPiece   = 3
	userPiece      = 4
	unigramTrainer = 1
)

// fromSentencePiece describes a model as Transformers does DeBERTa's.
func fromSentencePiece(data []byte, lower bool) (*description, error) {
	model, whole := fieldsOf(data)
	trainer, _ := fieldsOf(model.last(modelTrainer))
	kind := trainer.last(trainerKind)
	if !whole || model[modelPieces] == nil || len(kind) > 0 && kind[0] != unigramTrainer {
		return nil, fmt.Errorf("%s is cut short, or is not SentencePiece's Unigram model", sentencePieceFile)
	}
	d := &description{
		kind: unigramKind, vocabulary: map[string]int{},
		preTokenizer: gjson.Parse(`{"type": "Metaspace", "replacement": "▁"}`),
	}
	for id, encoded := range model[modelPieces] {
		piece, _ := fieldsOf(encoded)
		text := string(piece.last(pieceText))
		score, _ := protowire.ConsumeFixed32(piece.last(pieceScore))
		d.addScored(text, float64(math.Float32frombits(score)))
		switch role, _ := protowire.ConsumeVarint(piece.last(pieceType)); role {
		case unknownPiece, controlPiece, userPiece:
			d.added = append(d.added, addedToken{ID: id, Content: text, Special: role != userPiece})
		}
	}
	normaliser, _ := fieldsOf(model.last(modelNormaliser))
	steps := fmt.Sprintf(`{"type": "Precompiled", "precompiled_charsmap": %q}, {"type": "Strip", "strip_right": true},
		{"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "}`,
		base64.StdEncoding.EncodeToString(normaliser.last(normaliserTable)))
	if lower {
		steps = `{"type": "Lowercase"}, ` + steps
	}
	d.normalizer = gjson.Parse(`{"normalizers": [` + steps + `]}`)
	return d, nil
}

// fields holds a protocol buffer's values by field number, still encoded.
type fields map[protowire.Number][][]byte

func fieldsOf(message []byte) (f fields, whole bool) {
	f = fields{}
	for len(message) > 0 {
		number, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			return f, false
		}
		value := message[protowire.SizeTag(number):length]
		if kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		f[number] = append(f[number], value)
		message = message[length:]
	}
	return f, true
}

func (f fields) last(number protowire.Number) []byte {
	if values := f[number]; values != nil {
		return values[len(values)-1]
	}
	return nil
}
