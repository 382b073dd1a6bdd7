// Package tiny gives tests a BERT of two thousand random weights, and what PyTorch makes of it.
// bench/tiny.py writes those files. events.jsonl is a corpus with arguments, made from a few patterns.
package tiny

import (
	"path/filepath"
	"runtime"
)

// Path returns the path of one of the files. "bert" is the encoder's folder.
func Path(name string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "data", name)
}
