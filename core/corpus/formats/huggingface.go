package formats

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// huggingFace is the layout of token classification in Hugging Face's datasets: a sentence
// a record, with "tokens" and a tag for each. Tags may be numbers, whose names Parquet keeps.
var huggingFace = &Format{
	Name:       "huggingface",
	Extensions: recordExtensions,
	Read:       readHuggingFace,
	evidence:   huggingFaceEvidence,
	write:      writeHuggingFace,
	keeps:      keepsIDs | keepsText | keepsWords | keepsExtra,
}

var (
	tagsKey    = regexp.MustCompile(`(?i)(^|[_-])(tags?|labels?|ner|bio|iob2?|events?|triggers?)(_ids)?$`)
	syntaxKey  = regexp.MustCompile(`(?i)(^|[_-])([ux]?pos|chunk|dep|deprel)([_-]|$)`)
	eventsName = regexp.MustCompile(`(?i)event|trigger`)
)

// tokensKey returns the key of a record's list of words, or "".
func (in *Source) tokensKey(rec scan.Record) string {
	for _, key := range []string{"tokens", "words", in.options.Column} {
		key = rec.Spelling(key)
		if list := rec.Fields[key]; list.IsArray() && list.Get("0").Type == gjson.String {
			return key
		}
	}
	return ""
}

// tagKeys returns the fields of the first records that may hold the triggers' tags.
func (in *Source) tagKeys() (keys []string) {
	for _, rec := range in.sample() {
		tokens := in.tokensKey(rec)
		if tokens == "" {
			continue
		}
		if named := in.options.Column; named != tokens && rec.Fields[named].IsArray() {
			return []string{named}
		} else if in.options.LabelColumn != "" {
			return []string{in.options.LabelColumn}
		}
		for key, list := range rec.Fields {
			first := list.Get("0")
			isList := list.IsArray() && (first.Type == gjson.String || first.Type == gjson.Number)
			if !isList || key == tokens || syntaxKey.MatchString(key) || slices.Contains(keys, key) {
				continue
			}
			if tagsKey.MatchString(key) || areTags(list.Array()) {
				keys = append(keys, key)
			}
		}
	}
	slices.Sort(keys)
	return preferring(keys, eventsName.MatchString)
}

// preferring returns the items that pass a test or, if none does, all.
func preferring[T any](items []T, test func(T) bool) []T {
	if !slices.ContainsFunc(items, test) {
		return items
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !test(item) })
}

func huggingFaceEvidence(in *Source) Evidence {
	hasTokens := func(rec scan.Record) bool { return in.tokensKey(rec) != "" && !rec.HasString(in.options.Column) }
	hasText := in.anyWithText(func(scan.Record) bool { return true })
	switch {
	case !in.anyRecord(hasTokens):
		return NoEvidence
	case len(in.tagKeys()) > 0 && (!hasText || !in.options.ToTag):
		return Shape
	}
	return when(!hasText, Texts)
}

func readHuggingFace(in *Source) error {
	tokensKey := "tokens"
	for _, rec := range slices.Backward(in.sample()) {
		tokensKey = cmp.Or(in.tokensKey(rec), tokensKey)
	}
	keys := in.tagKeys()
	if in.options.ToTag {
		return in.sentences(hfSentences(func(rec scan.Record, j *joiner) error {
			var tokens []string
			err := rec.Need(tokensKey, &tokens)
			j.sentencesOf(rec, tokens)
			j.unlabelled = true
			return err
		}))
	} else if len(keys) > 1 {
		return in.Faultf(0, "the fields %.40q all look like tags; name the triggers' with --label-column", keys)
	}
	key := append(keys, "ner_tags")[0]
	tags := &scheme{in: in, names: in.options.Labels}
	if tags.names == nil {
		tags.names = storedNames(in.Metadata("huggingface"), key)
	}
	for _, rec := range in.sample() { // so that the first sentences are read as the later ones will be
		if _, err := observeTags(tags, rec.Line, rec.Fields[key].Array()); err != nil {
			return err
		}
	}
	return in.sentences(hfSentences(func(rec scan.Record, j *joiner) error {
		return in.addTaggedRecord(rec, j, tokensKey, key, tags)
	}))
}

func hfSentences(add func(scan.Record, *joiner) error) sentenceFormat {
	return sentenceFormat{documentKeys: []string{"doc_id", "document_id"}, add: add}
}

// storedNames returns the names of a field's tags in the metadata that datasets writes, or nil.
func storedNames(metadata, key string) (names []string) {
	feature := gjson.Get(metadata, "info.features").Map()[key]
	for _, name := range slices.Concat(feature.Get("feature.names").Array(), feature.Get("0.names").Array()) {
		names = append(names, name.Str)
	}
	return names
}

func observeTags(tags *scheme, line int, items []gjson.Result) ([]string, error) {
	labels := make([]string, len(items))
	for i, item := range items {
		var err error
		if labels[i], err = tags.observe(line, item.String()); err != nil {
			return nil, err
		}
	}
	return labels, nil
}

func (in *Source) addTaggedRecord(rec scan.Record, j *joiner, tokensKey, key string, tags *scheme) error {
	var tokens []string
	if err := rec.Need(tokensKey, &tokens); err != nil {
		return err
	}
	p := j.sentencesOf(rec, tokens)
	if unlabelled, err := in.lacksLabels(rec, key); unlabelled {
		j.unlabelled = true
		return err
	}
	items, err := rec.TakeList(key)
	if err != nil {
		return err
	}
	if len(items) != len(tokens) {
		return rec.Faultf("%q has %d items, but %q has %d; give each token one tag",
			key, len(items), tokensKey, len(tokens))
	}
	labels, err := observeTags(tags, rec.Line, items)
	if err != nil {
		return err
	}
	tags.addTriggers(j, p.spans, labels)
	return nil
}

// writeHuggingFace writes a record for each sentence, with the names of its B-I-O tags.
func writeHuggingFace(out *Output, d core.Document) error {
	id := out.unusedID(d.ID)
	sentences, types := out.taggedSentences(d)
	for n, s := range sentences {
		line := out.object()
		line.field("id", fmt.Sprintf("%s_%d", id, n))
		line.field("doc_id", id)
		line.field("tokens", wordsOf(s))
		if !d.Unlabelled {
			line.list("ner_tags", len(s.Labels), func(i int) { out.printString(types.Name(s.Labels[i])) })
		}
		line.further(d, "ner_tags")
		line.endLine()
	}
	return nil
}
