package formats

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
)

// aspects are the parts of a document, beside its triggers, that a format may hold.
type aspects int

const (
	keepsIDs     aspects = 1 << iota
	keepsEmpty           // documents with no words or, if it has no text, with no triggers
	keepsText            // the words, at least
	keepsSpacing         // and all between them
	keepsWords           // where words and sentences begin and end
	keepsScores
	keepsExtra
	keepsTriggerExtra
	keepsArguments
	keepsAttributes
)

// An Output writes documents in one format, and counts what the format cannot hold.
type Output struct {
	// Files writes a document's files, by extension, for a format that has files for each.
	Files func(id string, texts map[string]string) error
	// TypeIDs numbers the event types, for a format that gives types as numbers.
	TypeIDs map[string]int
	// Schema, if not nil, has all the roles and attributes that are to come. A table then need not wait for the end.
	Schema *core.Schema
	// Lost counts what could not be written, by its description.
	Lost map[string]int
	// Written counts the documents.
	Written int

	format *Format
	text   *bufio.Writer // which keeps its first error until it is flushed
	err    error         // the first from encoding JSON

	encoder *json.Encoder
	encoded bytes.Buffer

	usedIDs    map[string]bool // in formats whose records are sentences
	table      eventTable
	unlabelled bool // a column file's first document is
}

// NewOutput returns an Output that writes to w. The format must be writable.
func NewOutput(format *Format, w io.Writer) *Output {
	out := &Output{format: format, text: bufio.NewWriter(w), Lost: map[string]int{}}
	out.encoder = json.NewEncoder(&out.encoded)
	out.encoder.SetEscapeHTML(false)
	return out
}

// Write writes a document, whose triggers must be tidy.
func (o *Output) Write(d core.Document) error {
	d.Unlabelled = d.Unlabelled && len(d.Triggers) == 0
	if err := cmp.Or(o.format.write(o, d), o.err); err != nil {
		return err
	}
	o.countLosses(d)
	o.Written++
	return o.text.Flush()
}

// Finish writes whatever comes after the last document.
func (o *Output) Finish() error {
	if o.format.finish != nil {
		if err := o.format.finish(o); err != nil {
			return err
		}
	}
	return o.text.Flush()
}

// Lose counts things that cannot be written.
func (o *Output) Lose(n int, what string) {
	if n > 0 {
		o.Lost[what] += n
	}
}

func (o *Output) loseIf(lost bool, what string) {
	if lost {
		o.Lose(1, what)
	}
}

func (o *Output) countLosses(d core.Document) {
	lacks := func(a aspects) bool { return o.format.keeps&a == 0 }
	o.loseIf(lacks(keepsIDs), "documents' ids")
	o.loseIf(lacks(keepsExtra) && len(furtherKeys(d)) > 0, "the further fields of documents")
	o.loseIf(lacks(keepsWords) && d.Words != nil, "the words and sentences that documents were split into")
	if lacks(keepsText) {
		o.Lose(1, "documents' texts")
		o.loseIf(lacks(keepsEmpty) && len(d.Triggers) == 0, "documents with no triggers")
	} else if lacks(keepsSpacing) {
		var j joiner
		for _, s := range sentencesToWrite(d) {
			j.sentences(wordsOf(s))
		}
		o.loseIf(j.length == 0, "documents with no words")
		o.loseIf(j.length > 0 && j.text.String() != d.Text, "the spacing of documents, and so their offsets")
	} else {
		o.loseIf(lacks(keepsWords) && d.Layout != core.Prose, "the layout of texts, such as HTML")
	}
	for _, t := range d.Triggers {
		o.loseIf(lacks(keepsScores) && t.Score != 0, "triggers' scores")
		o.loseIf(lacks(keepsTriggerExtra) && t.Extra != "", "the further fields of triggers")
		for _, a := range t.Arguments {
			o.loseIf(lacks(keepsArguments), "arguments")
			o.loseIf(!lacks(keepsArguments) && lacks(keepsTriggerExtra) && (a.Score != 0 || a.Extra != ""),
				"the scores and further fields of arguments")
		}
		if lacks(keepsAttributes) {
			o.Lose(len(t.Attributes), "attributes")
		}
	}
}

// furtherKeys returns the keys of a document's own fields: a table's in its order, others sorted.
func furtherKeys(d core.Document) []string {
	if len(d.Extra) == 0 {
		return nil
	}
	rest := maps.Clone(d.Extra)
	var keys []string
	for _, key := range d.Columns {
		if rest[key] != nil {
			keys = append(keys, key)
			delete(rest, key)
		}
	}
	keys = append(keys, slices.Sorted(maps.Keys(rest))...)
	return slices.DeleteFunc(keys, isReserved)
}

// sentencesToWrite returns a document's sentences. Given words keep their spelling, which a model reads in plain form.
func sentencesToWrite(d core.Document) []core.Sentence {
	sentences := segment.Sentences(d)
	if d.Words == nil {
		return sentences
	}
	text := core.NewTextIndex(d.Text)
	for _, s := range sentences {
		for i, token := range s.Tokens {
			s.Tokens[i].Text = text.Slice(token.Start, token.End)
		}
	}
	return sentences
}

func wordsOf(s core.Sentence) []string {
	words := make([]string, len(s.Tokens))
	for i, t := range s.Tokens {
		words[i] = t.Text
	}
	return words
}

// oneWord returns a name with underscores for its white space.
func (o *Output) oneWord(name, what string) string {
	word := cmp.Or(strings.Join(strings.Fields(name), "_"), "_")
	o.loseIf(word != name, "white space in "+what+", which became underscores")
	return word
}

// unusedID returns an id that no earlier document has, since a reader would join the two.
func (o *Output) unusedID(id string) string {
	if o.usedIDs == nil {
		o.usedIDs = map[string]bool{}
	}
	o.loseIf(o.usedIDs[id], "repeated ids, which got a number")
	return unused(id, o.usedIDs, o.Written+1)
}

// unused returns an id that is not among the used ones, and adds it to them.
func unused(id string, used map[string]bool, number int) string {
	for id = cmp.Or(id, "_"); used[id]; {
		id += "-" + strconv.Itoa(number)
	}
	used[id] = true
	return id
}

func (o *Output) print(texts ...string) {
	for _, text := range texts {
		_, _ = o.text.WriteString(text)
	}
}

// encode returns a value as JSON, which is valid until the next call.
func (o *Output) encode(value any) []byte {
	o.encoded.Reset()
	if err := o.encoder.Encode(value); err != nil {
		o.err = cmp.Or(o.err, err)
	}
	return bytes.TrimSuffix(o.encoded.Bytes(), []byte("\n"))
}

// printString writes a JSON string in pieces, so that a long text is never copied whole.
func (o *Output) printString(text string) {
	const piece = 32 << 10
	o.print(`"`)
	for text != "" {
		n := min(piece, len(text))
		for n < len(text) && !utf8.RuneStart(text[n]) {
			n++
		}
		quoted := o.encode(text[:n])
		_, _ = o.text.Write(quoted[1 : len(quoted)-1])
		text = text[n:]
	}
	o.print(`"`)
}

// An object is a JSON object that is being written.
type object struct {
	out  *Output
	keys map[string]bool
}

func (o *Output) object() object {
	o.print("{")
	return object{o, map[string]bool{}}
}

// key begins a field, whose value the caller writes.
func (b object) key(key string) {
	if len(b.keys) > 0 {
		b.out.print(",")
	}
	b.keys[key] = true
	b.out.printString(key)
	b.out.print(":")
}

func (b object) field(key string, value any) {
	b.key(key)
	if text, ok := value.(string); ok {
		b.out.printString(text)
	} else {
		_, _ = b.out.text.Write(b.out.encode(value))
	}
}

// list writes a field that is a list of n values, each of which item writes.
func (b object) list(key string, n int, item func(i int)) {
	b.key(key)
	b.out.print("[")
	for i := range n {
		if i > 0 {
			b.out.print(",")
		}
		item(i)
	}
	b.out.print("]")
}

// idAndText writes a document's id and text as they came: a number and a null stay so.
func (b object) idAndText(d core.Document) {
	if id := d.Extra["id"]; id != nil && string(id) == d.ID {
		b.field("id", id)
	} else {
		b.field("id", d.ID)
	}
	if d.Text == "" && string(d.Extra["text"]) == "null" {
		b.field("text", nil)
	} else {
		b.field("text", d.Text)
	}
}

// further writes a document's own fields, but for those that the format has a use for.
func (b object) further(d core.Document, replaced ...string) {
	for _, key := range furtherKeys(d) {
		if b.keys[key] || slices.Contains(replaced, key) {
			b.out.Lose(1, "the input's field "+key+", which has a meaning of its own there")
		} else {
			b.field(key, d.Extra[key])
		}
	}
}

// scoreAndFurther writes the score of a trigger or an argument, if it has one, and its own fields.
func (b object) scoreAndFurther(score float64, extra string) {
	if score != 0 {
		b.field("score", score)
	}
	if extra == "" {
		return
	}
	for key, value := range gjson.Parse(extra).ForEach {
		if b.keys[key.Str] {
			b.out.Lose(1, "triggers' field "+key.Str+", which has a meaning of its own there")
		} else {
			b.field(key.Str, json.RawMessage(value.Raw))
		}
	}
}

func (b object) end() { b.out.print("}") }

// endLine ends the object and its line.
func (b object) endLine() { b.out.print("}\n") }
