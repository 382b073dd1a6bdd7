package vectors

import (
	"bufio"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// wordTable holds vectors by word. A word that it lacks gets that of its lower case.
type wordTable struct {
	Dimension int            `json:"width"`
	Rows      map[string]int `json:"rows"`

	values []float32
}

func (t *wordTable) Width() int { return t.Dimension }

func (t *wordTable) Vector(word string, into []float32) bool {
	row, ok := t.Rows[word]
	if !ok {
		row, ok = t.Rows[strings.ToLower(word)]
	}
	if ok {
		copy(into, t.values[row*t.Dimension:])
	}
	return ok
}

// ReadFile reads the wanted words of a text file that has a word and its numbers on
// each line. word2vec's first line, the count of words and the width, may come before.
func ReadFile(ctx context.Context, path string, wanted func(word string) bool) (Source, error) {
	const form = "want a GloVe or word2vec text file, not binary or compressed, " +
		"with a word and its numbers on each line"
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	lines := bufio.NewScanner(transform.NewReader(f, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, 1<<20)
	t := &wordTable{Rows: map[string]int{}}
	var fields []string
	var (
		number   int // of the line
		promised int // vectors, by the header
		read     int // vectors
	)
	for lines.Scan() && ctx.Err() == nil {
		number++
		fields = fields[:0]
		for field := range strings.FieldsFuncSeq(lines.Text(), func(r rune) bool { return r == ' ' || r == '\t' }) {
			fields = append(fields, field)
		}
		if len(fields) == 0 {
			continue
		}
		if t.Dimension == 0 {
			promised, t.Dimension = header(fields)
			if t.Dimension > 0 {
				continue
			}
			t.Dimension = len(fields) - 1
		}
		// A few words have spaces in them, or are a space, so the numbers are counted from the end.
		cut := len(fields) - t.Dimension
		if t.Dimension == 0 {
			return nil, core.Faultf(path, number, "%s, parted by spaces", form)
		}
		tooFew := cut < 0 || cut == 0 && lines.Bytes()[0] != ' '
		tooMany := cut > 1 && isVectorPart(fields[cut-1])
		if tooFew || tooMany {
			return nil, core.Faultf(path, number, "the line has %d numbers, not %d; %s",
				len(fields)-1, t.Dimension, form)
		}
		word := strings.Join(fields[:cut], " ")
		read++
		if _, again := t.Rows[word]; again || !wanted(word) && read > 1 {
			continue
		}
		t.Rows[strings.Clone(word)] = len(t.Rows)
		for _, field := range fields[cut:] {
			v, err := strconv.ParseFloat(field, 32)
			if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
				return nil, core.Faultf(path, number, "%.20q is not a number; %s", field, form)
			}
			t.values = append(t.values, float32(v))
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case lines.Err() != nil:
		return nil, core.Faultf(path, number+1, "%v; %s", lines.Err(), form)
	case read == 0:
		return nil, core.Faultf(path, 0, "the file has no vectors; %s", form)
	case read < promised:
		return nil, core.Faultf(path, number, "the file ends after %d vectors, but its first line promises %d; "+
			"get it again, or correct that line", read, promised)
	}
	return t, nil
}

// header returns the two numbers of word2vec's first line, or zeros for any other line.
func header(fields []string) (words, width int) {
	if len(fields) != 2 {
		return 0, 0
	}
	words, err1 := strconv.Atoi(fields[0])
	width, err2 := strconv.Atoi(fields[1])
	if err1 != nil || err2 != nil || width < 1 {
		return 0, 0
	}
	return words, width
}

// isVectorPart tells a surplus number from the end of a word such as "Apollo 11".
func isVectorPart(field string) bool {
	_, err := strconv.ParseFloat(field, 32)
	return err == nil && strings.Contains(field, ".")
}

const (
	wordsFile  = "words.json"
	valuesFile = "vectors.safetensors"
)

func (t *wordTable) Save(dir string) error {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	return errors.Join(sdk.SaveJSON(filepath.Join(dir, wordsFile), t), torch.Do(func() {
		vectors := torch.FromFloats(t.values, len(t.values)/t.Dimension, t.Dimension)
		torch.Save(filepath.Join(dir, valuesFile), map[string]torch.Tensor{"vectors": vectors})
	}))
}

// LoadFile reads what a source from [ReadFile] has saved.
func LoadFile(ctx context.Context, dir string) (Source, error) {
	t := &wordTable{}
	if err := sdk.LoadJSON(filepath.Join(dir, wordsFile), t); err != nil {
		return nil, err
	}
	if _, err := torch.Load(ctx); err != nil {
		return nil, err
	}
	f, err := torch.Open(filepath.Join(dir, valuesFile))
	if err != nil {
		return nil, err
	}
	return t, errors.Join(torch.Do(func() { t.values = f.Tensor("vectors").Floats() }), f.Close())
}
