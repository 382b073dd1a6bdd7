package corpus

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// A Role is what a split of a corpus is for.
type Role string

// The roles.
const (
	Train Role = "train"
	Dev   Role = "dev"
	Test  Role = "test"
)

// Roles returns the roles, in the order in which splits are listed.
func Roles() []Role { return []Role{Train, Dev, Test} }

// A Root is a folder that holds the splits of a corpus.
type Root struct {
	// Paths holds the files or folders of each split, in order of name. It has two or three roles.
	Paths map[Role][]string
	// Others holds what lies beside them and belongs to no split, apart from hidden
	// files, READMEs and licences.
	Others []string
}

// Splits reports whether a path is a folder with at least two of the splits train, dev and
// test, and returns them. They may lie a few folders down, as in "corpus/data/train".
//
// A split is a file or folder that is named for its role, in any letter case: "train",
// "Training", "devel", "valid.json.gz", "test-00000-of-00002.parquet". A name with further
// words, such as "en_ewt-ud-train.conllu", is a split only if its role has no plainer name,
// and the folder is not one of documents with names such as "train-crash.txt".
func Splits(path string) (Root, bool) {
	const depth = 3
	return splitsBelow(path, depth)
}

// SplitPaths returns the paths with each root among them replaced by its split of one role,
// and tells that with [core.Say]. A root that lacks the split is an error.
func SplitPaths(ctx context.Context, role Role, paths ...string) ([]string, error) {
	var chosen []string
	for _, path := range paths {
		root, ok := Splits(path)
		if !ok {
			chosen = append(chosen, path)
			continue
		}
		if root.Paths[role] == nil {
			return nil, core.Faultf(path, 0, "this holds the splits of a corpus (%s), but no %s split; "+
				"name the files or folders to use", namesWithin(path, root.All()), role)
		}
		notice := fmt.Sprintf("%s holds the splits of a corpus: using %s as %s",
			path, namesWithin(path, root.Paths[role]), role)
		if role == Train && root.Others != nil {
			notice += "; left out, as part of no split: " + namesWithin(path, root.Others)
		}
		core.Say(ctx, "%s", notice)
		chosen = append(chosen, root.Paths[role]...)
	}
	return chosen, nil
}

// KeepToTrain replaces each path that is a root by that of its train split. It is for
// settings that hold a single path, so a train split of several files is an error.
func KeepToTrain(ctx context.Context, paths ...*string) error {
	for _, path := range paths {
		train, err := SplitPaths(ctx, Train, *path)
		if err != nil {
			return err
		}
		if len(train) > 1 {
			return core.Faultf(*path, 0, "this holds the splits of a corpus, and train is several (%s); "+
				"name one, or put them in a folder of their own", namesWithin(*path, train))
		}
		*path = train[0]
	}
	return nil
}

// RootsWith returns those of the paths that are roots with a split of the role.
func RootsWith(role Role, paths ...string) []string {
	var roots []string
	for _, path := range paths {
		if root, _ := Splits(path); root.Paths[role] != nil {
			roots = append(roots, path)
		}
	}
	return roots
}

// All returns the paths of all the splits.
func (r Root) All() []string { return slices.Concat(r.Paths[Train], r.Paths[Dev], r.Paths[Test]) }

// Name names the split of a role by its files or folders within dir, the root's path.
func (r Root) Name(dir string, role Role) string { return namesWithin(dir, r.Paths[role]) }

// namesWithin lists the first few paths, relative to a folder that holds them.
func namesWithin(dir string, paths []string) string {
	const shown = 4
	var names []string
	for _, path := range paths[:min(shown, len(paths))] {
		name, _ := filepath.Rel(dir, path) // it was joined to dir
		names = append(names, name)
	}
	list := strings.Join(names, ", ")
	if len(paths) > shown {
		list += fmt.Sprintf(" and %d more", len(paths)-shown)
	}
	return list
}

func splitsBelow(dir string, depth int) (Root, bool) {
	entries := splitCandidates(dir)
	if root := rootOf(entries); len(root.Paths) > 1 {
		return root, true
	}
	merged := Root{Paths: map[Role][]string{}}
	for _, entry := range entries {
		if entry.isDir && depth > 0 {
			if inner, ok := splitsBelow(entry.path, depth-1); ok {
				for role, paths := range inner.Paths {
					merged.Paths[role] = append(merged.Paths[role], paths...)
				}
				merged.Others = append(merged.Others, inner.Others...)
				continue
			}
		}
		merged.Others = append(merged.Others, entry.path)
	}
	if len(merged.Paths) == 0 {
		return Root{}, false
	}
	return merged, true
}

// A splitCandidate is a file or folder, with what its name says.
type splitCandidate struct {
	path  string
	isDir bool
	role  Role   // empty if the name has none, or several
	rest  string // the name's other words, without numbers, extensions and words such as "set"
}

var (
	splitRoleWords = map[string]Role{
		"train": Train, "training": Train,
		"dev": Dev, "devel": Dev, "develop": Dev, "development": Dev, "val": Dev, "valid": Dev, "validation": Dev,
		"test": Test, "testing": Test, "eval": Test, "evaluation": Test,
		"testa": Dev, "testb": Test, // as in the CoNLL shared tasks
	}
	splitFillerWords = strings.Fields(`set data dataset split part of
		json jsonl ndjson txt csv tsv conll conllu bio iob bmes xml tml tbf ann parquet gz`)
	// Scripts, settings and lists of ids are often named for a split too.
	splitNonData = strings.Fields(`.py .sh .go .ipynb .log .md .toml .yaml .yml .cfg .ids .list .lst .a1
		.zip .tar .tgz .pkl .pt .bin .npy .spacy`)
	// splitNameWord matches a word of a name, also in camel case.
	splitNameWord = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+|\p{Lo}+`)
	splitNameTail = regexp.MustCompile(`(set|data)$`)
	splitAside    = regexp.MustCompile(`(?i)^(\.|__MACOSX$|(no-)?(readme|licen[sc]e|copying)\b)`)
)

func splitCandidates(dir string) []splitCandidate {
	entries, _ := os.ReadDir(dir) // what is no readable folder is no root, and reading it will say why
	annotated := map[string]bool{}
	for _, entry := range entries {
		if ext := filepath.Ext(entry.Name()); ext != "" && ext != ".txt" && !slices.Contains(splitNonData, ext) {
			annotated[strings.TrimSuffix(entry.Name(), ext)+".txt"] = true
		}
	}
	var candidates []splitCandidate
	for _, entry := range entries {
		name := entry.Name()
		if splitAside.MatchString(name) || annotated[name] { // train.txt is the bare text of train.conllu
			continue
		}
		c := splitCandidate{path: filepath.Join(dir, name), isDir: entry.IsDir()}
		if entry.Type()&os.ModeSymlink != 0 {
			info, err := os.Stat(c.path)
			c.isDir = err == nil && info.IsDir()
		}
		if c.isDir || !slices.Contains(splitNonData, strings.ToLower(filepath.Ext(name))) {
			c.role, c.rest = roleInName(name)
		}
		candidates = append(candidates, c)
	}
	return candidates
}

func roleInName(name string) (role Role, rest string) {
	for _, word := range splitNameWord.FindAllString(name, -1) {
		word = strings.ToLower(word)
		named, isRole := splitRoleWords[splitNameTail.ReplaceAllString(word, "")]
		switch {
		case isRole && role != "" && role != named:
			return "", ""
		case isRole:
			role = named
		case !slices.Contains(splitFillerWords, word):
			rest += word + " "
		}
	}
	return role, rest
}

// rootOf sorts a folder's entries into splits.
func rootOf(entries []splitCandidate) Root {
	hasPlainName := map[Role]bool{}
	rolesByRest := map[string][]Role{}
	withRole := 0
	for _, e := range entries {
		if e.role == "" {
			continue
		}
		withRole++
		hasPlainName[e.role] = hasPlainName[e.role] || e.rest == ""
		if !slices.Contains(rolesByRest[e.rest], e.role) {
			rolesByRest[e.rest] = append(rolesByRest[e.rest], e.role)
		}
	}
	const fewStrays = 5 // with more, and more than there are splits, this is a folder of documents
	ofDocuments := len(entries)-withRole > max(fewStrays, withRole)

	root := Root{Paths: map[Role][]string{}}
	for _, e := range entries {
		inSeries := len(rolesByRest[e.rest]) > 1 // the names differ only in their roles
		isDocument := !e.isDir && slices.Contains([]string{".txt", ".ann", ".a2", ".xml", ".tml"}, filepath.Ext(e.path))
		likely := inSeries || !ofDocuments && !isDocument
		if e.role != "" && (e.rest == "" || likely && !hasPlainName[e.role]) {
			root.Paths[e.role] = append(root.Paths[e.role], e.path)
		} else {
			root.Others = append(root.Others, e.path)
		}
	}
	return root
}
