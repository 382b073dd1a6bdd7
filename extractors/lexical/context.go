package lexical

import (
	"fmt"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/syntax"
	"github.com/evoke-nlp/evoke/sdk/wordnet"
)

// The features here are like those of Li, Ji and Huang (2013).

// bigrams adds the lemma, and the tags and the pairs within two words.
func bigrams(s sdk.Sentence, out *sdk.Features) {
	const reach = 2
	tags := s.Layers[core.LayerTag]
	for offset := -reach; offset <= reach; offset++ {
		tagKey := fmt.Sprintf("tag%+d", offset)
		tagsKey := fmt.Sprintf("tags%+d", offset)
		wordsKey := fmt.Sprintf("words%+d", offset)
		for i := max(0, offset); i < len(tags)+min(0, offset); i++ {
			out.Set(i-offset, tagKey, tags[i])
			if offset < reach && i+1 < len(tags) {
				out.Set(i-offset, tagsKey, tags[i]+" "+tags[i+1])
				out.Set(i-offset, wordsKey, strings.ToLower(s.Tokens[i].Text+" "+s.Tokens[i+1].Text))
			}
		}
	}
	for i, lemma := range s.Layers[core.LayerLemma] {
		out.Set(i, "lemma", lemma)
	}
}

func dependencies(t *syntax.Tree, out *sdk.Features) {
	for i, head := range t.Head {
		out.Set(i, "relation", t.Relation[i])
		if head != i {
			out.Set(i, "head", t.Relation[i]+" "+t.Lemma[head])
			out.Set(head, "dependent", t.Relation[i]+" "+t.Lemma[i])
			out.Set(head, "dependent_relation", t.Relation[i])
		}
	}
}

// entities takes the type of each word's entity.
func entities(t *syntax.Tree, types []string, out *sdk.Features) {
	var mentions []int
	for i, entityType := range types {
		if entityType == "" {
			continue
		}
		mentions = append(mentions, i)
		if t.Head[i] != i {
			out.Set(t.Head[i], "dependent_entity", t.Relation[i]+" "+entityType)
		}
	}
	inParse, _ := t.Nearest(mentions...)
	for i := 0; i < len(types) && mentions != nil; i++ {
		if len(mentions) > 1 && mentions[1]-i < i-mentions[0] {
			mentions = mentions[1:]
		}
		out.Set(i, "nearest_entity", types[mentions[0]])
		if inParse[i] >= 0 {
			out.Set(i, "nearest_entity_in_parse", types[inParse[i]])
		}
	}
}

func (s *state) readFirstSenses(db *wordnet.Database) error {
	s.NounSenses = map[string]string{}
	s.VerbSenses = map[string]string{}
	for partOfSpeech, first := range map[string]map[string]string{"noun": s.NounSenses, "verb": s.VerbSenses} {
		senses, err := db.Senses(partOfSpeech)
		if err != nil {
			return err
		}
		for lemma, synsets := range senses {
			if !strings.Contains(lemma, "_") {
				first[lemma] = synsets[0]
			}
		}
	}
	return nil
}

func (s *state) synonyms(sentence sdk.Sentence, out *sdk.Features) {
	for i, lemma := range sentence.Layers[core.LayerLemma] {
		switch tag := sentence.Layers[core.LayerTag][i]; {
		case strings.HasPrefix(tag, "NN"):
			setIfAny(out, i, "synset", s.NounSenses[lemma])
		case strings.HasPrefix(tag, "VB"):
			setIfAny(out, i, "synset", s.VerbSenses[lemma])
		}
	}
}
