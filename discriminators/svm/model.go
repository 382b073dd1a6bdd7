package svm

import (
	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
)

// A model is all the labels' machines, which share their support vectors.
type model struct {
	labels []int32
	biases []float32
	// The support vectors' features and values, concatenated, and the index at which each vector ends.
	vectorEnds, features []int32
	values               []float32
	// The machines' support vectors and coefficients, concatenated, and the index at which each machine ends.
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
					m.features = append(m.features, e.feature)
					m.values = append(m.values, e.value)
				}
				m.vectorEnds = append(m.vectorEnds, int32(len(m.features)))
			}
			m.support = append(m.support, numbers[v])
			m.coefficients = append(m.coefficients, float32(one.coefficients[k]))
		}
		m.labels = append(m.labels, int32(labels[i]))
		m.biases = append(m.biases, float32(one.bias))
		m.machineEnds = append(m.machineEnds, int32(len(m.support)))
	}
	return m
}

func (m *model) arrays() sdk.Arrays {
	return sdk.Arrays{
		Floats: map[string]*[]float32{"biases": &m.biases, "values": &m.values, "coefficients": &m.coefficients},
		Ints: map[string]*[]int32{
			"labels":       &m.labels,
			"vector_ends":  &m.vectorEnds,
			"features":     &m.features,
			"machine_ends": &m.machineEnds,
			"support":      &m.support,
		},
	}
}

// prepare indexes the support vectors.
func (m *model) prepare() {
	vectors := make([]vector, len(m.vectorEnds))
	all := make([]int, len(m.vectorEnds))
	k := int32(0)
	for i, end := range m.vectorEnds {
		all[i] = i
		for ; k < end; k++ {
			vectors[i] = append(vectors[i], entry{m.features[k], m.values[k]})
		}
	}
	m.data = newDataset(vectors)
	m.index = m.data.index(all)
}

// decider returns a function, for one goroutine, that gives each machine's decision value.
func (m *model) decider(kernel polynomial) func(vector) []float64 {
	row := make([]float64, len(m.vectorEnds))
	decisions := make([]float64, len(m.labels))
	return func(x vector) []float64 {
		p, offMask := m.data.point(x)
		m.index.kernel(row, &p, offMask, kernel)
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
