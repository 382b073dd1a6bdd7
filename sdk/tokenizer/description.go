package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// The files of a tokenizer.
const (
	JSONFile   = "tokenizer.json"
	ConfigFile = "tokenizer_config.json"

	wordPieceFile     = "vocab.txt"
	bpeFile           = "vocab.json"
	mergesFile        = "merges.txt"
	sentencePieceFile = "spm.model"
	addedTokensFile   = "added_tokens.json"
)

// OlderFiles lists the files that stand for [JSONFile] in a checkpoint without it.
var OlderFiles = []string{wordPieceFile, bpeFile, mergesFile, sentencePieceFile, addedTokensFile}

// The kinds of model.
const (
	wordPieceKind = "WordPiece"
	bpeKind       = "BPE"
	unigramKind   = "Unigram"
)

var bertPreTokenizer = gjson.Parse(`{"type": "BertPreTokenizer"}`)

// A description is what tokenizer.json says, or would say of the older files.
type description struct {
	normalizer, preTokenizer, model gjson.Result
	// bert takes the place of normalizer if that is BERT's, since tokenizer_config.json overrides it.
	bert *bertNormaliser

	kind       string
	vocabulary map[string]int
	merges     []string  // in order, each as "left right"
	scores     []float64 // by id
	added      []addedToken
	// addsToVocabulary says that the added tokens that are not matched belong to the vocabulary.
	addsToVocabulary bool
	// The special tokens each have the first of their spellings that is in the vocabulary.
	start, end, unknown []string
}

func describe(files map[string][]byte) (d *description, err error) {
	switch {
	case files[JSONFile] != nil:
		d, err = fromJSON(files[JSONFile])
	case files[wordPieceFile] != nil:
		d = fromWordList(string(files[wordPieceFile]), files[ConfigFile] != nil)
	case files[bpeFile] != nil && files[mergesFile] != nil:
		d, err = fromMerges(files[bpeFile], string(files[mergesFile]))
	case files[sentencePieceFile] != nil:
		d, err = fromSentencePiece(files[sentencePieceFile], gjson.GetBytes(files[ConfigFile], "do_lower_case").Bool())
	default:
		err = fmt.Errorf("it has no tokenizer: neither %s, nor %s, nor %s with %s, nor %s",
			JSONFile, wordPieceFile, bpeFile, mergesFile, sentencePieceFile)
	}
	if err != nil {
		return nil, err
	}
	added, err := readAddedTokens(files)
	if err != nil {
		return nil, err
	}
	d.added = append(d.added, added...)
	d.start = append(d.start, "[CLS]", "<s>")
	d.end = append(d.end, "[SEP]", "</s>")
	d.unknown = append(d.unknown, "[UNK]", "<unk>")
	if d.bert == nil || files[ConfigFile] == nil {
		return d, nil
	}
	config := struct {
		Lowercase *bool  `json:"do_lower_case"`
		Chinese   *bool  `json:"tokenize_chinese_chars"`
		Strip     **bool `json:"strip_accents"`
	}{&d.bert.Lowercase, &d.bert.Chinese, &d.bert.Strip}
	if err := json.Unmarshal(files[ConfigFile], &config); err != nil {
		return nil, fmt.Errorf("%s: %w", ConfigFile, err)
	}
	return d, nil
}

func fromJSON(data []byte) (*description, error) {
	if !gjson.ValidBytes(data) {
		return nil, fmt.Errorf("%s is cut short or is not JSON; get it again", JSONFile)
	}
	parts := gjson.ParseBytes(data).Map()
	d := &description{
		normalizer: parts["normalizer"], preTokenizer: parts["pre_tokenizer"], model: parts["model"],
		vocabulary: map[string]int{}, addsToVocabulary: true,
	}
	model := d.model.Map()
	d.kind = model["type"].Str
	switch {
	case d.kind != "":
	case model["vocab"].IsArray(): // older files do not say
		d.kind = unigramKind
	case model["merges"].Exists():
		d.kind = bpeKind
	default:
		d.kind = wordPieceKind
	}
	for piece, entry := range model["vocab"].ForEach {
		if entry.IsArray() {
			d.addScored(entry.Get("0").Str, entry.Get("1").Num)
		} else {
			d.vocabulary[piece.Str] = int(entry.Int())
		}
	}
	for _, merge := range model["merges"].Array() {
		if merge.IsArray() {
			merge.Str = merge.Get("0").Str + " " + merge.Get("1").Str
		}
		d.merges = append(d.merges, merge.Str)
	}
	d.unknown = []string{model["unk_token"].Str}
	if id := model["unk_id"]; id.Type == gjson.Number {
		d.unknown = []string{model["vocab"].Get(id.Raw + ".0").Str}
	}
	d.readTemplate(parts["post_processor"])
	if d.normalizer.Get("type").Str != "BertNormalizer" {
		return d, nil
	}
	d.bert = newBERTNormaliser()
	if d.kind == wordPieceKind { // as Transformers does, whatever the file says
		d.preTokenizer = bertPreTokenizer
	}
	return d, json.Unmarshal([]byte(d.normalizer.Raw), d.bert)
}

func (d *description) addScored(piece string, score float64) {
	d.vocabulary[piece] = len(d.scores)
	d.scores = append(d.scores, score)
}

// readTemplate finds the tokens that a post-processor puts around one sequence.
func (d *description) readTemplate(processor gjson.Result) {
	for _, inner := range processor.Get("processors").Array() {
		d.readTemplate(inner)
	}
	d.start = append(d.start, processor.Get("cls.0").Str, processor.Get("single.0.SpecialToken.id").Str)
	d.end = append(d.end, processor.Get("sep.0").Str, processor.Get("single.2.SpecialToken.id").Str)
}

func fromWordList(list string, hasConfig bool) *description {
	d := &description{
		kind: wordPieceKind, vocabulary: map[string]int{}, bert: newBERTNormaliser(),
		preTokenizer: bertPreTokenizer,
	}
	for id, piece := range strings.Split(strings.TrimRight(list, "\r\n"), "\n") {
		d.vocabulary[strings.TrimSuffix(piece, "\r")] = id
	}
	if !hasConfig { // nothing says whether it is cased, but its vocabulary shows
		_, cased := d.vocabulary["A"]
		d.bert.Lowercase = !cased
	}
	return d
}

func fromMerges(vocabulary []byte, merges string) (*description, error) {
	d := &description{kind: bpeKind, preTokenizer: gjson.Parse(`{"type": "ByteLevel"}`)}
	if err := json.Unmarshal(vocabulary, &d.vocabulary); err != nil {
		return nil, fmt.Errorf("%s: %w", bpeFile, err)
	}
	for line := range strings.Lines(merges) {
		pair := strings.TrimRight(line, "\r\n")
		if pair != "" && !strings.HasPrefix(pair, "#version") {
			d.merges = append(d.merges, pair)
		}
	}
	return d, nil
}

func (d *description) normaliser() (normaliser, error) {
	if d.bert != nil {
		return d.bert.apply, nil
	}
	return newNormaliser(d.normalizer)
}

func (d *description) idOfAny(spellings []string) (int, error) {
	for _, spelling := range spellings {
		if id, ok := d.vocabulary[spelling]; ok && spelling != "" {
			return id, nil
		}
	}
	return 0, fmt.Errorf("the vocabulary has neither %s", strings.Join(spellings[len(spellings)-2:], " nor "))
}

func (d *description) newModel(unknown int) (model, error) {
	switch {
	case d.model.Get("byte_fallback").Bool():
		return nil, errors.New("its tokenizer falls back to bytes, which Evoke's does not")
	case d.kind == wordPieceKind:
		return newWordPiece(d, unknown), nil
	case d.kind == unigramKind:
		return newUnigram(d, unknown), nil
	case d.kind == bpeKind && strings.Contains(d.preTokenizer.Raw, `"ByteLevel"`):
		return newBPE(d)
	}
	return nil, fmt.Errorf("its tokenizer's model is %s; Evoke has WordPiece, byte-level BPE and Unigram", d.kind)
}
