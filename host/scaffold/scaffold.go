// Package scaffold writes a small working plugin, to start one's own from.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"golang.org/x/mod/modfile"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

//go:embed templates
var templates embed.FS

const (
	module = "github.com/evoke-nlp/evoke"
	// sdkFolder holds the plugin's copy of the SDK.
	sdkFolder = "evoke-sdk"
)

// A Plugin is one to write.
type Plugin struct {
	Name string
	// Kind is semantic, statistical, discriminator or arguments, and Language go or python.
	Kind, Language string
	// Dir is its new folder. If empty, it is Name in the working folder or, from within
	// Evoke's own source, beside that.
	Dir string
}

// Module is the name of a Python plugin's module.
func (p Plugin) Module() string { return strings.ReplaceAll(host.ExecutablePrefix+p.Name, "-", "_") }

// Install returns the command that installs the plugin, from within its folder.
func (p Plugin) Install() string {
	switch {
	case p.Language == "go":
		return `go build -o "$(evoke plugins folder)/" .`
	case p.Kind == "statistical":
		return "pip install ./" + sdkFolder + " -e ."
	}
	return "pip install './" + sdkFolder + "[nn]' -e ."
}

func (p Plugin) check(h *host.Host) (err error) {
	choices := map[string][]string{ // the value, and then the valid ones
		"--kind": {p.Kind, "semantic", "statistical", "discriminator", "arguments"},
		"--lang": {p.Language, "go", "python"},
	}
	for flag, choice := range choices {
		if !slices.Contains(choice[1:], choice[0]) {
			valid := strings.Join(choice[1:], ", ")
			err = errors.Join(err, fmt.Errorf("%s is one of %s%s", flag, valid, core.Suggest(choice[0], choice[1:])))
		}
	}
	if !pipeline.ValidName(p.Name) || strings.TrimRight(p.Name, "-_") != p.Name {
		return errors.Join(err, fmt.Errorf("%q cannot name a plugin: a name starts with a letter, "+
			"ends with a letter or a digit, and between them may also have - and _", p.Name))
	}
	path, failure := h.Executable(p.Name)
	isLinked := failure == nil && path == ""
	if isLinked || slices.Contains(pipeline.FixedNames(), strings.ToLower(p.Name)) {
		return errors.Join(err, fmt.Errorf("%q is the name of something built in; choose another", p.Name))
	}
	return err
}

// besideCheckout returns the folder that holds Evoke's source, if the working folder is within that.
func besideCheckout() string {
	dir, _ := os.Getwd() // if it fails, so will writing
	for up := ".."; dir != filepath.Dir(dir); dir, up = filepath.Dir(dir), filepath.Join(up, "..") {
		if text, _ := os.ReadFile(filepath.Join(dir, "go.mod")); modfile.ModulePath(text) == module {
			return up
		}
	}
	return ""
}

// Write makes the plugin's folder, with a copy of the SDK from sdk, and returns its path.
func Write(h *host.Host, p Plugin, sdk fs.FS) (string, error) {
	if err := p.check(h); err != nil {
		return "", err
	}
	if p.Dir == "" {
		p.Dir = filepath.Join(besideCheckout(), p.Name)
	}
	if entries, err := os.ReadDir(p.Dir); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", core.Faultf(p.Dir, 0, "this exists; choose another folder with --out")
	}
	files, err := p.files(sdk)
	if err != nil {
		return "", err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		target := filepath.Join(p.Dir, name)
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return "", err
		}
		if err := os.WriteFile(target, files[name], 0o666); err != nil {
			return "", err
		}
	}
	return p.Dir, nil
}

func (p Plugin) files(sdk fs.FS) (map[string][]byte, error) {
	files := map[string][]byte{}
	err := fs.WalkDir(sdk, ".", func(name string, entry fs.DirEntry, err error) error {
		own, python := strings.CutPrefix(name, "sdk/python/")
		wanted := python == (p.Language == "python") || name == "LICENSE"
		if err == nil && wanted && !entry.IsDir() && !strings.HasSuffix(name, "_test.go") {
			files[path.Join(sdkFolder, own)], err = fs.ReadFile(sdk, name)
		}
		return err
	})
	sources := map[string]string{"README.md": "README.md", "pipeline.toml": "pipeline.toml"}
	if p.Language == "go" {
		sources["main.go"] = "go/" + p.Kind
		sources["main_test.go"] = "go/test"
		files["go.sum"] = files[sdkFolder+"/go.sum"]
		files[".gitignore"] = []byte("/" + host.ExecutablePrefix + p.Name + "\n/model/\n")
		if err == nil {
			files["go.mod"], err = p.goMod(files[sdkFolder+"/go.mod"])
		}
	} else {
		sources[p.Module()+".py"] = "python/" + p.Kind
		sources["test_plugin.py"] = "python/test"
		sources["pyproject.toml"] = "python/pyproject.toml"
		files[".gitignore"] = []byte("__pycache__/\n*.egg-info/\nbuild/\n/model/\n")
	}
	for name, source := range sources {
		var text bytes.Buffer
		parsed := template.Must(template.ParseFS(templates, "templates/"+source+".tmpl"))
		err = errors.Join(err, parsed.Execute(&text, p))
		files[name] = text.Bytes()
	}
	return files, err
}

// goMod keeps Evoke's own requirements, so that nothing has to be looked up before the first build.
func (p Plugin) goMod(evokes []byte) ([]byte, error) {
	f, err := modfile.Parse("go.mod", evokes, nil)
	if err != nil {
		return nil, err
	}
	required := []*modfile.Require{{}}
	required[0].Mod.Path, required[0].Mod.Version = module, "v0.0.0"
	for _, r := range f.Require {
		required = append(required, &modfile.Require{Mod: r.Mod, Indirect: true})
	}
	own := &modfile.File{}
	err = errors.Join(
		own.AddModuleStmt(host.ExecutablePrefix+p.Name),
		own.AddGoStmt(f.Go.Version),
		own.AddReplace(module, "", "./"+sdkFolder, ""),
	)
	own.SetRequireSeparateIndirect(required)
	own.Cleanup()
	return modfile.Format(own.Syntax), err
}
