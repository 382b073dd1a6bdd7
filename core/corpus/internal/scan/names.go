package scan

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// PlainName returns a file's name in lower case, without any ".gz".
func PlainName(path string) string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".gz")
}

// Extension returns a file's last extension before any ".gz", in lower case.
func Extension(path string) string { return filepath.Ext(PlainName(path)) }

var extensions = regexp.MustCompile(
	`(?i)(\.(apf|rich_ere|event_nuggets?|event_hoppers?|mpdf)\.xml|\.cmp\.txt|\.[^.]*[a-z][^.]*)$`)

// Stem returns a file's name without its extensions.
func Stem(path string) string {
	name := filepath.Base(path)
	if strings.EqualFold(filepath.Ext(name), ".gz") {
		name = name[:len(name)-len(".gz")]
	}
	return extensions.ReplaceAllString(name, "")
}

// Sibling returns the file with path's folder and stem and one of the extensions, or "".
func Sibling(path string, extensions ...string) string {
	bases := []string{strings.TrimSuffix(path, filepath.Ext(path)), filepath.Join(filepath.Dir(path), Stem(path))}
	for _, base := range bases {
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

// NamesIn returns the names of a folder's entries. A folder that cannot be read has none.
func NamesIn(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}
