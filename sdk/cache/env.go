package cache

import (
	"os"
	"os/user"
	"regexp"
	"strings"
)

var variablePattern = regexp.MustCompile(`\$(\w+|\{\w+\})`)

// EnvPath returns the path in an environment variable, or "". Not every place that sets a variable
// is a shell, so it expands a leading ~ or ~USER, and $NAME, as Hugging Face's libraries do. What
// cannot be expanded stays as it is written.
func EnvPath(variable string) string {
	return variablePattern.ReplaceAllStringFunc(expandHome(os.Getenv(variable)), func(written string) string {
		if value, ok := os.LookupEnv(strings.Trim(written, "${}")); ok {
			return value
		}
		return written
	})
}

func expandHome(path string) string {
	first, _, _ := strings.Cut(path, "/")
	name, ok := strings.CutPrefix(first, "~")
	if !ok {
		return path
	}
	rest := path[len(first):]
	if home, err := os.UserHomeDir(); name == "" && err == nil {
		return home + rest
	}
	account, err := user.Current()
	if name != "" {
		account, err = user.Lookup(name)
	}
	if err != nil {
		return path
	}
	return account.HomeDir + rest
}
