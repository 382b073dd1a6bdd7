// Package vectors gives pretrained word vectors, from a GloVe or word2vec text file or from an
// encoder's input embeddings.
package vectors

// A Source gives word vectors.
type Source interface {
	Width() int
	// Vector writes a word's vector over zeros, and reports whether it has one.
	Vector(word string, into []float32) bool
	// Save writes the source into a new folder.
	Save(dir string) error
}

// LookUp returns the words' vectors one after another, and how many of them have one.
func LookUp(s Source, words []string) (vectors []float32, found int) {
	D := s.Width()
	vectors = make([]float32, len(words)*D)
	for i, word := range words {
		if s.Vector(word, vectors[i*D:(i+1)*D]) {
			found++
		}
	}
	return vectors, found
}
