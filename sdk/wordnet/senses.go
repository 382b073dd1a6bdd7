package wordnet

import (
	"path/filepath"
	"strconv"
)

// Senses returns the synsets of each lemma that is a "noun", or a "verb", with the commonest first.
func (db *Database) Senses(partOfSpeech string) (map[string][]string, error) {
	senses := map[string][]string{}
	// A line has the lemma, its part of speech and a count of synsets, and ends with their offsets.
	err := eachLine(filepath.Join(db.dir, "index."+partOfSpeech), func(fields []string) bool {
		if len(fields) < 4 {
			return false
		}
		count, err := strconv.Atoi(fields[2])
		if err != nil || count < 1 || count > len(fields)-3 {
			return false
		}
		for _, offset := range fields[len(fields)-count:] {
			senses[fields[0]] = append(senses[fields[0]], fields[1]+offset)
		}
		return true
	})
	return senses, err
}

// Ancestors returns a synset and all its hypernyms.
func (db *Database) Ancestors(synset string) map[string]bool {
	above := map[string]bool{}
	db.addAncestors([]string{synset}, above)
	return above
}
