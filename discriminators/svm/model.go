package svm

import (
	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
)

// A model is all the labels' machines, which share their support vectors.
type model struct {
	labels []int32
	biases []float32
	// Each support vector's features and values, up to its end.
	vectorEnds, features []int32
	values               []float32
	// Each machine's support vectors and their coefficients, up to its end.
	machineEnds, support []int32
	coefficients         []float32

	data  *dataset
	index *index
}

func newModel(vectors []vector, labels []core.Label, machines []machine) (m model) {
	numbers := map[int]int32{}
	for i, one := range machines {
		for k, v := range one.support {
			if _, ok := numbers[v]; !ok {
				numbers[v] = int32(len(numbers))
				for _, e := range vectors[v] {
					m.features, m.values = append(m.features, e.feature), append(m.values, e.value)
				}
				m.vectorEnds = append(m.vectorEnds, int32(len(m.features)))
			}
			m.support, m.coefficients = append(m.support, numbers[v]), append(m.coefficients, float32(one.coefficients[k]))
		}
		m.labels, m.biases = append(m.labels, int32(labels[i])), append(m.biases, float32(one.bias))
		m.machineEnds = append(m.machineEnds, int32(len(m.support)))
	}
	return m
}

func (m *model) arrays() sdk.Arrays {
	return sdk.Arrays{
		Floats: map[string]*[]float32{"biases": &m.biases, "values": &m.values, "coefficients": &m.coefficients},
		Ints: map[string]*[]int32{
			"labels": &m.labels, "vector_ends": &m.vectorEnds, "features": &m.features, "machine_ends": &m.machineEnds, "support": &m.support,
		},
	}
}

// prepare indexes the support vectors.
func (m *model) prepare() {
	vectors, all, k := make([]vector, len(m.vectorEnds)), make([]int, len(m.vectorEnds)), int32(0)
	for i, end := range m.vectorEnds {
		for all[i] = i; k < end; k++ {
			vectors[i] = append(vectors[i], entry{m.features[k], m.values[k]})
		}
	}
	m.data = newDataset(vectors)
	m.index = m.data.index(all)
}

// decider returns a function, for one goroutine, that gives each machine's decision value.
func (m *model) decider(kernel polynomial) func(vector) []float64 {
	row, decisions := make([]float64, len(m.vectorEnds)), make([]float64, len(m.labels))
	return func(x vector) []float64 {
		p, odd := m.data.point(x)
		m.index.kernel(row, &p, odd, kernel)
		k := int32(0)
		for i, end := range m.machineEnds {
			sum := float64(m.biases[i])
			for ; k < end; k++ {
				sum += float64(m.coefficients[k]) * row[m.support[k]]
			}
			decisions[i] = sum
		}
		return decisions
	}
}
