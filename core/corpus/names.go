package corpus

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// extension returns a file's last extension before any ".gz", in lower case.
func extension(path string) string { return filepath.Ext(plainName(path)) }

var extensions = regexp.MustCompile(`(?i)(\.(apf|rich_ere|event_nuggets|event_hoppers|mpdf)\.xml|\.cmp\.txt|\.[^.]*[a-z][^.]*)$`)

// stem returns a file's name without its extensions: the id of its document.
func stem(path string) string {
	name := filepath.Base(path)
	if strings.EqualFold(filepath.Ext(name), ".gz") {
		name = name[:len(name)-len(".gz")]
	}
	return extensions.ReplaceAllString(name, "")
}

// sibling returns the file with path's folder and stem and one of the extensions, or "".
func sibling(path string, extensions ...string) string {
	for _, base := range []string{strings.TrimSuffix(path, filepath.Ext(path)), filepath.Join(filepath.Dir(path), stem(path))} {
		for _, ext := range extensions {
			for _, other := range []string{ext, strings.ToUpper(ext), ext + ".gz"} {
				if _, err := os.Stat(base + other); err == nil {
					return base + other
				}
			}
		}
	}
	return ""
}

func namesIn(dir string) []string {
	entries, _ := os.ReadDir(dir) // a folder that cannot be read has nothing to offer
	var names []string
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}
