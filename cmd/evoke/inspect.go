package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/inspect"
)

func (a *app) inspect() *cobra.Command {
	var options corpus.Options
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect PATH...",
		Short: "Describe a corpus and its problems",
		Long: `Describe a corpus and its problems. Each path is a split, and the first is the training
set. A folder of train, dev and test stands for those three.`,
		Example: "  evoke inspect corpus/train corpus/dev corpus/test",
		Args:    arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			splits, err := inspect.Read(cmd.Context(), options, args...)
			if err != nil {
				return err
			}
			r := inspect.Inspect(splits...)
			if asJSON {
				return printJSON(r)
			}
			stdout.print(countsTable(r), "\n")
			printFindings(r)
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	readingFlags(cmd, &options)
	return cmd
}

func countsTable(r *inspect.Report) *table {
	t := &table{textColumns: 1}
	row := func(name string, cell func(s *inspect.Summary) any) {
		cells := []any{name}
		for _, s := range r.Splits {
			cells = append(cells, cell(s))
		}
		t.add(cells...)
	}
	share := func(s *inspect.Summary, f inspect.Finding) any {
		if s == r.Splits[0] || s.Triggers == 0 {
			return ""
		}
		return percent(float64(f.Count)/float64(s.Triggers)) + "%"
	}
	row("", func(s *inspect.Summary) any { return s.Name })
	row("documents", func(s *inspect.Summary) any { return s.Documents })
	row("sentences", func(s *inspect.Summary) any { return s.Sentences })
	row("words", func(s *inspect.Summary) any { return s.Words })
	row("triggers", func(s *inspect.Summary) any { return s.Triggers })
	types := map[string]int{}
	for _, s := range r.Splits {
		maps.Copy(types, s.Types)
	}
	for _, name := range slices.Sorted(maps.Keys(types)) {
		row("  "+name, func(s *inspect.Summary) any { return s.Types[name] })
	}
	if len(types) == 0 {
		return t
	}
	row("ceiling on F1", func(s *inspect.Summary) any { return percent(s.Ceiling) })
	if len(r.Splits) > 1 {
		row("unseen as a trigger", func(s *inspect.Summary) any { return share(s, s.NewTriggers) })
		row("with an unseen word", func(s *inspect.Summary) any { return share(s, s.NewWords) })
	}
	addEventCounts(r, row)
	return t
}

// addEventCounts adds the rows of arguments and attributes, if there are any.
func addEventCounts(r *inspect.Report, row func(name string, cell func(s *inspect.Summary) any)) {
	roles := map[string]int{}
	values := map[[2]string]bool{} // of attributes, with their names
	for _, s := range r.Splits {
		maps.Copy(roles, s.Roles)
		for name, counts := range s.Attributes {
			for value := range counts {
				values[[2]string{name, value}] = true
			}
		}
	}
	if len(roles) > 0 {
		row("events", func(s *inspect.Summary) any { return s.Events })
		row("arguments", func(s *inspect.Summary) any { return s.Arguments })
		row("distinct arguments", func(s *inspect.Summary) any { return s.DistinctArguments })
		for _, role := range slices.Sorted(maps.Keys(roles)) {
			row("  "+role, func(s *inspect.Summary) any { return s.Roles[role] })
		}
		row("that overlap another", func(s *inspect.Summary) any { return s.Nested })
		row("that are a trigger", func(s *inspect.Summary) any { return s.AreEvents })
		row("ceiling on their F1", func(s *inspect.Summary) any { return percent(s.ArgumentCeiling) })
	}
	byName := func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }
	for _, v := range slices.SortedFunc(maps.Keys(values), byName) {
		name := strings.TrimSuffix("attribute "+v[0]+" = "+v[1], " = "+core.True)
		row(name, func(s *inspect.Summary) any { return s.Attributes[v[0]][v[1]] })
	}
}

func printFindings(r *inspect.Report) {
	line := func(format string, args ...any) { stdout.println(inline(fmt.Sprintf(format, args...))) }
	for _, s := range r.Splits {
		finding := func(f inspect.Finding, what string) {
			if f.Count > 0 {
				first := f.Examples[0]
				line("%s: %d %s, such as %.60q in %s", s.Name, f.Count, what, first.Text, first.Document)
			}
		}
		finding(s.PartOfWord, "trigger(s) cannot be labelled, being part of a word")
		finding(s.AcrossSentences, "trigger(s) cannot be labelled, running across sentences")
		finding(s.Overlapping, "trigger(s) cannot be labelled, overlapping another")
		finding(s.NewWords, "trigger(s) have a word that is nowhere in "+r.Splits[0].Name)
		finding(s.BeyondSentence, "argument(s) cannot be found, reaching beyond their trigger's sentence")
		finding(s.WithinWord, "argument(s) cannot be found exactly, having part of a word")
		if len(s.NewRoles) > 0 {
			line("%s: these roles are missing from %s: %s", s.Name, r.Splits[0].Name, strings.Join(s.NewRoles, ", "))
		}
		if s.NearDuplicates > 0 {
			line("%s: %d document(s) repeat another of this split, or nearly", s.Name, s.NearDuplicates)
		}
		if len(s.NewTypes) > 0 {
			line("%s: these types are missing from %s: %s", s.Name, r.Splits[0].Name, strings.Join(s.NewTypes, ", "))
		}
	}
	for _, s := range r.Shared {
		line("%s; the longest is %.80q", s.Overlap, s.Longest)
		if s.Overlap.Mostly() {
			line("  one is mostly in the other, so train and compare refuse the pair; see: evoke split --help")
		}
	}
	n := r.TypesPerWord
	if total := n[0] + n[1] + n[2] + n[3]; total > 0 {
		line("%s: of %d trigger words, %d evoke one type, %d two, %d three and %d more, counting Other",
			r.Splits[0].Name, total, n[0], n[1], n[2], n[3])
	}
}
