package experiment

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// A Spec is all that decides a run's result. It names no path, so it is the same on
// any machine.
type Spec struct {
	// Pipeline has a checksum in place of each path.
	Pipeline *pipeline.Pipeline `json:"pipeline"`
	// Host is a checksum of the code that trains and measures, and Code holds that of each plugin, by its name.
	Host string            `json:"host,omitempty"`
	Code map[string]string `json:"code,omitempty"`
	Data Checksums         `json:"data"`
	// HoldOut says that a dev set is taken from a training set whose pipeline would not do so itself.
	HoldOut bool   `json:"hold_out,omitempty"`
	Seed    uint64 `json:"seed"`
}

// keyLength is how many digits of a Spec's hash name its run.
const keyLength = 20

func (s Spec) key() string { return digest(s)[:keyLength] }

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
		triggers := slices.Clone(d.Triggers)
		for k, t := range triggers {
			triggers[k] = t.Bare()
		}
		sums[i] = digest(d.Text, d.Words, triggers)
	}
	return digest(sums)
}

// contents hashes a file, or the files of a folder with their names. Each path is read once.
func (p *planner) contents(path string) (sum string, err error) {
	if p.sums[path] == "" {
		p.sums[path], err = hashFiles(path)
	}
	return p.sums[path], err
}

var executableChecksum = sync.OnceValues(func() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return hashFiles(self)
})

func hashFiles(path string) (string, error) {
	hash := sha256.New()
	root, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	err = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if hidden := name != root && strings.HasPrefix(entry.Name(), "."); hidden {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
			return err
		}
		f, err := os.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		_, err = io.Copy(hash, io.MultiReader(strings.NewReader(strings.TrimPrefix(name, root)), f))
		return err
	})
	return "sha256:" + hex.EncodeToString(hash.Sum(nil)), err
}

// specify returns the part of a Spec that a pipeline decides.
func (p *planner) specify(resolved *pipeline.Pipeline) (s Spec, err error) {
	s = Spec{Code: map[string]string{}}
	s.Host, err = p.linkedCode("")
	if err != nil {
		return s, err
	}
	hash := func(path string) string {
		if !filepath.IsAbs(path) { // none, or a name on huggingface.co
			return path
		}
		sum, failure := p.contents(path)
		err = errors.Join(err, failure)
		return sum
	}
	s.Pipeline = resolved.WithPaths(hash)
	for _, c := range s.Pipeline.Components() {
		code, failure := p.pluginCode(c.Plugin)
		err = errors.Join(err, failure)
		s.Code[c.Plugin] = digest(code, c.Description.Code)
	}
	return s, err
}

// pluginCode returns a checksum of a plugin's executable or, if it is linked into this one, of its code.
func (p *planner) pluginCode(name string) (string, error) {
	executable, err := p.host.Executable(name)
	switch {
	case err != nil:
		return "", err
	case executable == "":
		return p.linkedCode(name)
	}
	return p.contents(executable)
}

// linkedCode returns a checksum of a linked plugin or, with no name, of the host.
func (p *planner) linkedCode(name string) (string, error) {
	switch {
	case p.code == nil:
		return executableChecksum()
	case name == "":
		return p.code.hash(ownPackage)
	}
	return p.code.plugin(name)
}
