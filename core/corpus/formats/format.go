// Package formats has a file for each format that Evoke reads or writes, and what they
// share. Programs use them through package corpus, which finds files and recognises them.
package formats

import (
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// A Format is a way of storing documents.
type Format struct {
	Name string
	// Extensions are those that its files go by, in lower case: ".tml", ".apf.xml".
	Extensions []string
	// Matches, if set, reports whether the start of a file has the format's own marks.
	Matches func(in *Source) bool
	// Read emits each document of a file.
	Read func(in *Source) error

	// evidence takes the place of Matches where a format's marks differ in strength.
	evidence func(in *Source) Evidence
	// texts returns the ids of the source texts that one of its files annotates.
	texts func(path string) []string
	// write is nil for a format that is only read. finish, if set, ends the output.
	write  func(out *Output, d core.Document) error
	finish func(out *Output) error
	keeps  aspects
}

// Builtin lists the formats.
var Builtin = []*Format{
	ACE, Brat, columns, conllu, doccano, duEE, dygie, ecbPlus, ERE, fewFC, htmlText, huggingFace, jsonLines,
	labelStudio, markdownText, maven, nlpcl, phee, prodigy, propBank, rams, table, tbf, Text, textEE, timeML,
	webAnno, wikiEvents,
}

// Evidence is how strongly a file shows that it is in a format. The strongest claim wins.
type Evidence int

// The kinds of evidence, from the weakest.
const (
	NoEvidence Evidence = iota
	Prose               // nothing in the file has any structure
	Texts               // it has a field or column of texts
	Shape               // it has labels of the format's shape, under names that anyone might use
	Marks               // it has the names that only this format uses
	Signature           // it says what it is, or is Evoke's own
)

// Evidence returns the format's claim to a file.
func (f *Format) Evidence(in *Source) Evidence {
	switch {
	case f.evidence != nil:
		return f.evidence(in)
	case f.Matches != nil:
		return when(f.Matches(in), Marks)
	}
	return when(f.Owns(in.Path), Marks)
}

func when(seen bool, evidence Evidence) Evidence {
	if seen {
		return evidence
	}
	return NoEvidence
}

// Owns reports whether a file has one of the format's extensions.
func (f *Format) Owns(path string) bool {
	name := scan.PlainName(path)
	return slices.ContainsFunc(f.Extensions, func(ext string) bool { return strings.HasSuffix(name, ext) })
}

// AnnotatedTexts returns the ids of the source texts that a file annotates, if it is in this format.
func (f *Format) AnnotatedTexts(path string) []string {
	if f.texts == nil || !f.Owns(path) {
		return nil
	}
	return f.texts(path)
}

// Writable reports whether an [Output] can write the format.
func (f *Format) Writable() bool { return f.write != nil }
