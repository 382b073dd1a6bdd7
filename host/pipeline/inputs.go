package pipeline

import (
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

const inputKey = "input"

// takeInput removes the key input from a table's values, and returns the names in it.
// It may be a list or, as on the command line, names separated by commas.
func (c *checker) takeInput(t *table, values map[string]any) (names []string) {
	value, given := values[inputKey]
	if !given {
		return nil
	}
	delete(values, inputKey)
	switch value := value.(type) {
	case string, override:
		names = strings.FieldsFunc(t.text(inputKey), func(r rune) bool { return strings.ContainsRune(`[]"', `, r) })
	case []any:
		for _, item := range value {
			name, _ := item.(string)
			names = append(names, name)
		}
	}
	if len(names) == 0 || slices.Contains(names, "") {
		c.keyFault(t, inputKey, `want a list of the names of extractors, such as input = ["dmbert"]`)
		return nil
	}
	return names
}

// checkGraph checks that each component's input is extractors whose features it can use, with no cycle.
func (c *checker) checkGraph(p *Pipeline, file *tables) {
	components := p.Components()
	tables := file.components()
	if slices.ContainsFunc(components, func(c *Component) bool { return c.Plugin == "" }) {
		return // the graph is not known
	}
	for i, component := range components {
		c.checkInputNames(p, component, tables[i])
	}
	for i := range p.Extractors {
		if cycle := p.cycleFrom([]string{p.Extractors[i].Name}, map[string]bool{}); cycle != nil {
			c.keyFault(file.extractors[i], inputKey, "the extractors form a cycle: %s; remove one of these inputs",
				strings.Join(cycle, " takes "))
			return
		}
	}
	for i, component := range components {
		if len(component.Description.Takes) == 0 {
			continue
		}
		for _, source := range p.SourcesOf(component) {
			if component.Description.Accepts(source.Description.Gives) {
				continue
			}
			blamed := tables[i]
			key := inputKey
			if component.Input == nil {
				blamed = tables[slices.Index(components, source)]
				key = "plugin"
			}
			c.keyFault(blamed, key, "%q gives %s features, but %q takes only %s",
				source.Plugin, source.Description.Gives, component.Plugin, component.Description.Takes)
		}
	}
}

func (c *checker) checkInputNames(p *Pipeline, component *Component, t *table) {
	var valid []string
	for _, x := range p.Extractors {
		if x.Name != component.Name {
			valid = append(valid, x.Name)
		}
	}
	choices := "\n  valid inputs: " + strings.Join(valid, ", ")
	takes := len(component.Description.Takes) > 0
	_, given := t.values[inputKey]
	switch {
	case takes && len(valid) == 0:
		c.keyFault(t, "plugin", "%q reads features, so it needs at least one [[extractor]] to give them",
			component.Plugin)
		return
	case component == p.Arguments && takes && !given && p.SourcesOf(component) == nil:
		c.keyFault(t, "plugin", `%q reads %s features; add an [[extractor]] that gives them, such as "dmbert", `+
			"or name one with input", component.Plugin, component.Description.Takes[0])
	case component == &p.Discriminator, component == p.Arguments && (takes || !given):
	case takes && !given:
		c.keyFault(t, "plugin", `%q reads other extractors' features; name them, as in input = [%q]%s`,
			component.Plugin, valid[0], choices)
	case !takes && component.Input != nil:
		c.keyFault(t, inputKey, "%q reads only the words, and takes no input; remove this key", component.Plugin)
		return
	}
	for i, name := range component.Input {
		switch {
		case p.extractor(name) == nil:
			c.keyFault(t, inputKey, "there is no extractor named %q%s%s", name, core.Suggest(name, valid), choices)
		case slices.Contains(component.Input[:i], name):
			c.keyFault(t, inputKey, "%q stands twice", name)
		}
	}
}

// cycleFrom follows the inputs from the end of a path, and returns a way back to its start, or nil.
func (p *Pipeline) cycleFrom(path []string, visited map[string]bool) []string {
	for _, source := range p.SourcesOf(p.extractor(path[len(path)-1])) {
		longer := append(slices.Clip(path), source.Name)
		if source.Name == path[0] {
			return longer
		}
		if visited[source.Name] {
			continue
		}
		visited[source.Name] = true
		if cycle := p.cycleFrom(longer, visited); cycle != nil {
			return cycle
		}
	}
	return nil
}
