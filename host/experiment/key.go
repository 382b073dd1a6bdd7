package experiment

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// procedure numbers the way in which a run trains and measures. Raise it whenever the
// host would give another record for the same Spec, so that old runs are made again.
const procedure = 1

// A Spec is all that decides a run's result. It names no path, so it is the same on
// any machine.
type Spec struct {
	Procedure int `json:"procedure"`
	// Pipeline has a checksum in place of each path.
	Pipeline *pipeline.Pipeline `json:"pipeline"`
	// Code holds a checksum of each outside plugin, by its name.
	Code map[string]string `json:"code,omitempty"`
	Data Checksums         `json:"data"`
	// HoldOut says that a dev set is taken from a training set whose pipeline would not do so itself.
	HoldOut bool   `json:"hold_out,omitempty"`
	Seed    uint64 `json:"seed"`
}

// keyLength is how many digits of a Spec's hash name its run.
const keyLength = 20

// key leaves out the options that are zero, false or empty, so that a plugin can gain
// one that is off by default without its finished runs being made again.
func (s Spec) key() string {
	isOff := func(_ string, value any) bool { return value == nil || reflect.ValueOf(value).IsZero() }
	var training map[string]any
	text, _ := json.Marshal(s.Pipeline.Training) // plain data
	_ = json.Unmarshal(text, &training)
	maps.DeleteFunc(training, isOff)
	components := s.Pipeline.Clone().Components()
	for _, c := range components {
		maps.DeleteFunc(c.Options, isOff)
	}
	return digest(s.Procedure, components, training, s.Pipeline.Types, s.Code, s.Data, s.HoldOut, s.Seed)[:keyLength]
}

func digest(values ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(values) // plain data, into a hash
	return hex.EncodeToString(hash.Sum(nil))
}

func checksum(docs []core.Document) string {
	if docs == nil {
		return ""
	}
	sums := make([]string, len(docs))
	for i, d := range docs {
		sums[i] = digest(d.Text, d.Words, d.Triggers)
	}
	return digest(sums)
}

// contents hashes a file, or the files of a folder with their names. Each path is read once.
func (p *planner) contents(path string) (string, error) {
	if sum, ok := p.sums[path]; ok {
		return sum, nil
	}
	hash := sha256.New()
	root, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	err = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if hidden := name != root && strings.HasPrefix(filepath.Base(name), "."); err == nil && hidden && entry.IsDir() {
			return fs.SkipDir
		} else if info, statErr := os.Stat(name); err != nil || statErr != nil || hidden || !info.Mode().IsRegular() {
			return errors.Join(err, statErr)
		}
		f, err := os.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		_, err = io.Copy(hash, io.MultiReader(strings.NewReader(strings.TrimPrefix(name, root)), f))
		return err
	})
	p.sums[path] = "sha256:" + hex.EncodeToString(hash.Sum(nil))
	return p.sums[path], err
}

// specify returns the part of a Spec that a pipeline decides.
func (p *planner) specify(resolved *pipeline.Pipeline) (s Spec, err error) {
	s = Spec{Procedure: procedure, Pipeline: resolved.Clone(), Code: map[string]string{}}
	hash := func(path string) string {
		if !filepath.IsAbs(path) { // none, or a name on huggingface.co
			return path
		}
		sum, failure := p.contents(path)
		err = errors.Join(err, failure)
		return sum
	}
	for _, path := range []*string{&s.Pipeline.Training.RawText, &s.Pipeline.Training.ExtraCorpus, &s.Pipeline.Training.WordList} {
		*path = hash(*path)
	}
	for _, c := range s.Pipeline.Components() {
		for _, o := range c.Description.Options {
			if path, ok := c.Options[o.Name].(string); ok && o.Path != "" {
				c.Options[o.Name] = hash(path)
			}
		}
		executable, failure := p.host.Executable(c.Plugin)
		if err = errors.Join(err, failure); executable != "" {
			s.Code[c.Plugin] = digest(hash(executable), c.Description.Code)
		}
	}
	return s, err
}
