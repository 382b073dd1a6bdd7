package wordnet

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// A Database is WordNet's nouns, verbs and adjectives.
type Database struct {
	*Lexicon
	dir string
	// synsets are keyed by their part of speech and their offset: "n00001740".
	synsets map[string]*synset
	// senses lists the synsets of each lemma, which has its part of speech before it.
	senses map[string][]string
}

type synset struct {
	words       []string // in lower case
	hypernyms   []string
	derivations []derivation
}

// A derivation leads from a word of one synset to a word of a verb synset.
type derivation struct {
	word, verb int
	synset     string
}

// Open reads the WordNet that [Find] returns.
func Open(ctx context.Context, folder string) (*Database, error) {
	dir, err := Find(ctx, folder)
	if err != nil {
		return nil, err
	}
	db := &Database{
		Lexicon: &Lexicon{RootVerbs: map[string]string{}},
		dir:     dir,
		synsets: map[string]*synset{},
		senses:  map[string][]string{},
	}
	for name, words := range map[string]*Words{"noun": &db.Nouns, "verb": &db.Verbs, "adj": &db.Adjectives} {
		*words = Words{Lemmas: map[string]uint64{}, Irregular: map[string][]string{}}
		err = errors.Join(err,
			eachLine(filepath.Join(dir, "data."+name), func(fields []string) bool {
				return db.addSynset(name[:1], words, fields)
			}),
			eachLine(filepath.Join(dir, name+".exc"), func(fields []string) bool {
				words.Irregular[fields[0]] = append(words.Irregular[fields[0]], fields[1:]...)
				return true
			}))
	}
	if err != nil {
		return nil, err
	}
	db.deriveRootVerbs()
	return db, nil
}

// eachLine passes on the fields of each line, without the gloss and the licence at the top.
func eachLine(path string, visit func(fields []string) (ok bool)) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for i, line := range strings.Split(string(data), "\n") {
		line, _, _ = strings.Cut(line, "|")
		if fields := strings.Fields(line); len(fields) > 0 && line[0] != ' ' && !visit(fields) {
			return core.Faultf(path, i+1, "this is not a line of WordNet 3's database; get the file again")
		}
	}
	return nil
}

// addSynset reads: offset, file, type, a count of words with an id each, and a count of
// pointers with a symbol, an offset, a part of speech and two word numbers each.
func (db *Database) addSynset(pos string, words *Words, fields []string) bool {
	if len(fields) < 5 {
		return false
	}
	count, err := strconv.ParseUint(fields[3], 16, 8)
	if err != nil || count == 0 || len(fields) < 5+2*int(count) {
		return false
	}
	key := pos + fields[0]
	s := &synset{}
	for i := range int(count) {
		word, _, _ := strings.Cut(strings.ToLower(fields[4+2*i]), "(") // an adjective may have a marker
		s.words = append(s.words, word)
		if !strings.Contains(word, "_") {
			words.Lemmas[word] = 0
			db.senses[pos+word] = append(db.senses[pos+word], key)
		}
	}
	fields = fields[4+2*count:]
	pointers, err := strconv.ParseUint(fields[0], 10, 16)
	if err != nil || len(fields) < 1+4*int(pointers) {
		return false
	}
	for pointer := range slices.Chunk(fields[1:1+4*pointers], 4) {
		symbol := pointer[0]
		targetPOS := pointer[2]
		target := targetPOS + pointer[1]
		if symbol == "@" || symbol == "@i" {
			s.hypernyms = append(s.hypernyms, target)
			continue
		}
		ends, err := strconv.ParseUint(pointer[3], 16, 16) // the two word numbers, a byte each
		if err == nil && symbol == "+" && targetPOS == "v" && pos != "v" {
			d := derivation{word: int(ends>>8) - 1, verb: int(ends&0xff) - 1, synset: target}
			s.derivations = append(s.derivations, d)
		}
	}
	db.synsets[key] = s
	return true
}

// deriveRootVerbs gives each word the related verb that it has the most links to. Of
// equals it takes the shortest, and then the first in the alphabet.
func (db *Database) deriveRootVerbs() {
	links := map[[2]string]int{}
	for _, s := range db.synsets {
		for _, d := range s.derivations {
			to := db.synsets[d.synset]
			if to != nil && min(d.word, d.verb) >= 0 && d.word < len(s.words) && d.verb < len(to.words) {
				links[[2]string{s.words[d.word], to.words[d.verb]}]++
			}
		}
	}
	for link, n := range links {
		word, verb := link[0], link[1]
		if len(verb) > len(word)+1 { // then it is the verb that is derived: woman, womanise
			continue
		}
		best := db.RootVerbs[word]
		if cmp.Or(links[[2]string{word, best}]-n, len(verb)-len(best), strings.Compare(verb, best)) < 0 {
			db.RootVerbs[word] = verb
		}
	}
}
