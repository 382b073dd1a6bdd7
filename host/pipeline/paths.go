package pipeline

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/internal/tomlfile"
)

// resolve makes the value of a path option absolute, and checks that it exists.
func resolve(kind, dir, value string) (string, error) {
	path, err := tomlfile.Path(dir, value)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	switch {
	case kind == core.PathFile && (err != nil || info.IsDir()):
		return "", fmt.Errorf("there is no file %s", path)
	case kind == core.PathAny && err != nil:
		return "", fmt.Errorf("there is no file or folder %s", path)
	case kind == core.PathFile || kind == core.PathAny || err == nil && info.IsDir():
		return path, nil
	case kind == core.PathFolder || strings.ContainsAny(value[:1], "./~"):
		return "", fmt.Errorf("there is no folder %s", path)
	}
	return value, nil
}

// WithPaths returns a copy in which change has been applied to each path that is set.
// The components must have their descriptions.
func (p *Pipeline) WithPaths(change func(path string) string) *Pipeline {
	p = p.Clone()
	for _, c := range p.Components() {
		for _, o := range c.Description.Options {
			if path, _ := c.Options[o.Name].(string); o.Path != "" && path != "" {
				c.Options[o.Name] = change(path)
			}
		}
	}
	for _, path := range []*string{&p.Training.RawText, &p.Training.ExtraCorpus, &p.Training.WordList} {
		if *path != "" {
			*path = change(*path)
		}
	}
	return p
}

// MovePaths makes changes that say where files are now. It refuses any other change.
func (p *Pipeline) MovePaths(changes []Change) error {
	for _, change := range changes {
		name, key, _ := strings.Cut(change.Key(), ".")
		components := p.Components()
		i := slices.IndexFunc(components, func(c *Component) bool {
			isPath := func(o core.Option) bool { return o.Name == key && o.Path != "" }
			return c.Name == name && slices.ContainsFunc(c.Description.Options, isPath)
		})
		if i < 0 {
			return change.Fault("in an update, only an option that names a file or a folder can be set, " +
				"such as statistics.vectors")
		}
		_, components[i].Options[key], _ = strings.Cut(change.Assignment, "=")
	}
	return nil
}
