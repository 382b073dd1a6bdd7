package tokenizer

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// unigram takes the pieces whose scores have the highest sum (Kudo, 2018).
type unigram struct {
	ids     map[string]int
	scores  []float64
	pieces  []string
	longest int // in bytes
	unknown int
	// unknownScore is that of a character that no piece spells.
	unknownScore float64
}

func newUnigram(d *description, unknown int) *unigram {
	const unknownPenalty = 10
	u := &unigram{ids: d.vocabulary, scores: d.scores, pieces: make([]string, len(d.scores)), unknown: unknown}
	u.unknownScore = slices.Min(append(d.scores, 0)) - unknownPenalty
	maps.DeleteFunc(u.ids, func(_ string, id int) bool { return id >= len(d.scores) })
	for piece, id := range u.ids {
		u.pieces[id] = piece
		u.longest = max(u.longest, len(piece))
	}
	for _, token := range d.added {
		if token.Special { // users' text cannot spell one
			delete(u.ids, token.Content)
		}
	}
	return u
}

// A path is the best way found so far to spell a text up to some byte.
type path struct {
	score     float64
	start, id int // of its last piece
	found     bool
}

func (u *unigram) split(ids []int, part string) []int {
	best := make([]path, len(part)+1)
	extend := func(start, end, id int, score float64) {
		score += best[start].score
		if !best[end].found || score > best[end].score {
			best[end] = path{score, start, id, true}
		}
	}
	for start := range part {
		_, size := utf8.DecodeRuneInString(part[start:])
		if _, known := u.ids[part[start:start+size]]; !known {
			extend(start, start+size, u.unknown, u.unknownScore)
		}
		for end := start + size; end <= min(start+u.longest, len(part)); end++ {
			if id, known := u.ids[part[start:end]]; known {
				extend(start, end, id, u.scores[id])
			}
		}
	}
	first := len(ids)
	for end := len(part); end > 0; end = best[end].start {
		repeatsUnknown := best[end].id == u.unknown && len(ids) > first && ids[len(ids)-1] == u.unknown
		if !repeatsUnknown {
			ids = append(ids, best[end].id)
		}
	}
	slices.Reverse(ids[first:])
	return ids
}

func (u *unigram) spell(id int) string {
	if id >= len(u.pieces) {
		return "\uFFFD"
	}
	return strings.ReplaceAll(u.pieces[id], "▁", "␣")
}
