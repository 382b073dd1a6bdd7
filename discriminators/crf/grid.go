package crf

import "github.com/evoke-nlp/evoke/core"

// fewStates is the most for which training uses a grid.
const fewStates = 16

// A grid is a table's weights or gradients with a place for every feature and state.
// Where the states are few that is faster, since its loops do not vary in length.
type grid struct {
	cells  [][2]float64 // feature by feature, two states to a cell
	across int          // cells of one feature
}

func newGrid(t *table, states int) *grid {
	across := (states + 1) / 2
	return &grid{make([][2]float64, across*(len(t.starts)-1)), across}
}

// places returns where each of the table's pairs is in the grid.
func (g *grid) places(t *table) []*float64 {
	var places []*float64
	for f, end := range t.starts[1:] {
		for _, state := range t.states[t.starts[f]:end] {
			places = append(places, &g.cells[f*g.across+int(state/2)][state%2])
		}
	}
	return places
}

// addScores is like the function of that name.
func (g *grid) addScores(row []float64, blocks []*core.Block, word int) {
	cells, across := g.cells, g.across
	for _, b := range blocks {
		columns, values := b.Row(word)
		for i := range across {
			even, odd := gather(cells[i:], across, columns, values)
			row[2*i] += even
			if 2*i+1 < len(row) {
				row[2*i+1] += odd
			}
		}
		cells = cells[b.Width*across:]
	}
	for state := range row {
		row[state] += cells[state>>1][state&1]
	}
}

// gather and scatter are kept apart so that their loops have the registers to themselves.
//
//go:noinline
func gather(cells [][2]float64, across int, columns []int32, values []float32) (even, odd float64) {
	for k, value := range values[:len(columns)] {
		w := &cells[int(columns[k])*across]
		even, odd = even+w[0]*float64(value), odd+w[1]*float64(value)
	}
	return even, odd
}

//go:noinline
func scatter(cells [][2]float64, across int, columns []int32, values []float32, even, odd float64) {
	for k, value := range values[:len(columns)] {
		w := &cells[int(columns[k])*across]
		w[0], w[1] = w[0]+even*float64(value), w[1]+odd*float64(value)
	}
}

// addGradient is the transpose of addScores.
func (g *grid) addGradient(row []float64, blocks []*core.Block, word int) {
	cells, across := g.cells, g.across
	for _, b := range blocks {
		columns, values := b.Row(word)
		for i := range across {
			odd := row[min(2*i+1, len(row)-1)] // a last odd place is never read
			scatter(cells[i:], across, columns, values, row[2*i], odd)
		}
		cells = cells[b.Width*across:]
	}
	for state, gradient := range row {
		cells[state>>1][state&1] += gradient
	}
}
