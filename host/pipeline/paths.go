package pipeline

import (
	"fmt"
	"os"
	"path/filepath"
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
