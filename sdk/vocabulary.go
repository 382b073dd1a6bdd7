package sdk

// A Vocabulary numbers strings from 1, in the order of their first use. Any other string has 0.
type Vocabulary map[string]int

// Add numbers those of the values that are new.
func (v Vocabulary) Add(values ...string) {
	for _, value := range values {
		if v[value] == 0 {
			v[value] = len(v) + 1
		}
	}
}

// Numbers returns the number of each value.
func (v Vocabulary) Numbers(values []string) []int {
	numbers := make([]int, len(values))
	for i, value := range values {
		numbers[i] = v[value]
	}
	return numbers
}
