package pipeline

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// resolve makes the value of a path option absolute, and checks that it exists.
func resolve(kind, dir, value string) (string, error) {
	path := value
	if rest, ok := strings.CutPrefix(value, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		path = filepath.Join(home, rest)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	path, err := filepath.Abs(path)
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
