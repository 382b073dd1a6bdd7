package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/internal/tiny"
)

// A shell runs commands as a user would, from the root of a stand-in for the clone.
type shell struct {
	t          *testing.T
	clone, env string
}

func newShell(t *testing.T) *shell {
	dir := t.TempDir()
	s := &shell{t, filepath.Join(dir, "clone"), "export EVOKE_PLUGINS=" + dir + "/plugins\n"}
	if err := os.CopyFS(filepath.Join(s.clone, "examples/news"), os.DirFS("../../examples/news")); err != nil {
		t.Fatal(err)
	}
	s.run("echo module github.com/evoke-nlp/evoke > go.mod")
	return s
}

func (s *shell) run(script string) string {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), "bash", "-euo", "pipefail", "-c", s.env+script)
	cmd.Dir = s.clone
	output, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%v:\n%s\n%s", err, script, output)
	}
	return string(output)
}

// blocks returns the commands of a page, without those for another language.
func (s *shell) blocks(path, language string) (script string) {
	text, err := os.ReadFile(path)
	if err != nil {
		s.t.Fatal(err)
	}
	fenced := regexp.MustCompile("(?s)```sh\n(?:# (\\w+)\n)?(.*?)```")
	for _, block := range fenced.FindAllStringSubmatch(string(text), -1) {
		if block[1] == "" || strings.EqualFold(block[1], language) {
			script += block[2]
		}
	}
	return script
}

func (s *shell) want(output string, patterns ...string) {
	s.t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(output) {
			s.t.Errorf("want %q in:\n%s", pattern, output)
		}
	}
}

const learnt = `saved model.*, [1-9]\d\.\d classification`

// scaffolds follows the tutorial for a semantic extractor, and its own README for each other kind.
func (s *shell) scaffolds(language, edit string) {
	output := s.run(s.blocks("../../docs/plugins.md", language) + "\n" + edit +
		"\nevoke compare experiment.toml --out results --list")
	s.want(output, `ok +saving and loading`, learnt, `\(endings\) +[-+]\d`,
		`with endings (is \w+ than|cannot be told apart from) crf`, `4 run\(s\): 1 finished, 3 to make`)
	for _, kind := range []string{"statistical", "discriminator"} {
		name := "my-" + kind
		s.run("evoke plugins new " + name + " --lang " + language + " --kind " + kind)
		corpus := s.clone + "/examples/news/train.jsonl --dev " + s.clone + "/examples/news/dev.jsonl"
		readme := strings.ReplaceAll(s.blocks(filepath.Join(s.clone, "..", name, "README.md"), ""), "CORPUS", corpus)
		s.want(s.run("cd ../"+name+"\n"+readme+"evoke explain model 'Two men died.'"), learnt, `\ndied \(at 8\): Die`)
	}
	s.run("evoke plugins new my-roles --kind arguments --lang " + language)
	readme := s.blocks(filepath.Join(s.clone, "../my-roles/README.md"), "")
	readme = strings.ReplaceAll(readme, "CORPUS", tiny.Path("events.jsonl"))
	output = s.run("cd ../my-roles\n" + readme + "evoke explain model 'Troops attacked the town in Oslo.'")
	s.want(output, `ok +no events`, `Target = "the town`)
}

func TestScaffoldsInGo(t *testing.T) {
	s := newShell(t)
	s.scaffolds("go", `sed -i s/ending=/end=/ main.go; go test .; go build -o "$(evoke plugins folder)/" .`)
	s.want(s.run("evoke plugins list; evoke plugins describe endings"), `my-statistical +statistical +1 +/`,
		`length \(integer, default 3\)`)
	s.want(s.run("! evoke plugins new endings; ! evoke plugins new crf; ! evoke plugins new ../x --lang pyton"),
		"this exists", "built in", `did you mean "python"`, "cannot name")
}
