package crf

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
)

// A transition is a step from one state to another: [from, to].
type transition [2]int32

// A transitionSet gathers the transitions that are to have a weight.
type transitionSet map[transition]bool

func (set transitionSet) addPath(states []int32) {
	for t := 1; t < len(states); t++ {
		set[transition{states[t-1], states[t]}] = true
	}
}

func (set transitionSet) sorted() []transition {
	return slices.SortedFunc(maps.Keys(set), func(a, b transition) int { return slices.Compare(a[:], b[:]) })
}

// allTransitions lists the cells of a matrix [from, to], row by row.
func allTransitions(states int) []transition {
	all := make([]transition, 0, states*states)
	for from := range int32(states) {
		for to := range int32(states) {
			all = append(all, transition{from, to})
		}
	}
	return all
}

// likelyTransitions lists those that the sentences have, those within a type, and those to and from O.
// Each label is its own state.
func likelyTransitions(types int, sentences []core.Sentence) []transition {
	set := transitionSet{}
	for t := 1; t <= types; t++ {
		labels := []core.Label{core.Outside, core.Begin(t), core.Inside(t)}
		for _, from := range labels {
			for _, to := range labels {
				if to.MayFollow(from) {
					set[transition{int32(from), int32(to)}] = true
				}
			}
		}
	}
	for _, s := range sentences {
		set.addPath(statesOf(s.Labels))
	}
	return set.sorted()
}

// statesOf is for a chain in which each label is its own state.
func statesOf(labels []core.Label) []int32 {
	states := make([]int32, len(labels))
	for t, label := range labels {
		states[t] = int32(label)
	}
	return states
}

// transitionsFile lists the transitions that a model's weights are for. A model without it has a weight for all.
const transitionsFile = "transitions.json"

func saveTransitions(dir string, transitions []transition) error {
	return sdk.SaveJSON(filepath.Join(dir, transitionsFile), transitions)
}

func loadTransitions(dir string, states int) ([]transition, error) {
	var transitions []transition
	err := sdk.LoadJSON(filepath.Join(dir, transitionsFile), &transitions)
	if errors.Is(err, fs.ErrNotExist) {
		return allTransitions(states), nil
	}
	return transitions, err
}
