package formats

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// This file reads what WebAnno says of a trigger beside its type. The other features of its layer are
// attributes. Its slots, and the relations that start from it, are arguments.

// A webAnnoLinkColumns is the columns of a slot feature or of a relation layer.
type webAnnoLinkColumns struct {
	layer          string // the slot's own, or the one whose spans the relations join
	role, address  int    // role is -1 for relations with no feature
	startsAtTarget bool   // as for a relation, whose row is that of its end
}

// A webAnnoAddress is an annotation: by its number if it has one, and otherwise by its token.
type webAnnoAddress struct{ token, number string }

func (a webAnnoAddress) key() string { return cmp.Or(a.number, a.token) }

type webAnnoLink struct {
	line     int
	from, to webAnnoAddress
	role     string
}

// webAnnoLinks is what the rows have given so far.
type webAnnoLinks struct {
	columns []webAnnoLinkColumns
	spanOf  map[string]core.Span // by the key of an address
	links   []webAnnoLink
}

var (
	webAnnoStack   = regexp.MustCompile(`(?:\\.|[^|\\])+`)
	webAnnoSlot    = regexp.MustCompile(`(?:\\.|[^;\\])+`)
	webAnnoPointer = regexp.MustCompile(`^([\d.-]+)(?:\[(\d+)(?:_(\d+))?\])?$`)
)

func withoutPackage(layer string) string { return layer[strings.LastIndex(layer, ".")+1:] }

// declare notes the links among a layer's features, the first of which is in a column.
func (l *webAnnoLinks) declare(layer string, features []string, column int) {
	if syntaxLayer.MatchString(layer) {
		return
	}
	for i, name := range features {
		if base, isRelation := strings.CutPrefix(name, "BT_"); isRelation {
			role := max(slices.IndexFunc(features, typeFeature.MatchString), 0)
			c := webAnnoLinkColumns{withoutPackage(base), column + role, column + i, true}
			if i == 0 {
				c.role = -1
			}
			l.columns = append(l.columns, c)
		} else if strings.HasPrefix(name, "ROLE_") && i+1 < len(features) {
			l.columns = append(l.columns, webAnnoLinkColumns{withoutPackage(layer), column + i, column + i + 1, false})
		}
	}
}

// readEvents reads a row's attributes and links, and returns the columns that they are in.
func (f *webAnnoFile) readEvents(line int, span core.Span, cells []string) (read []int) {
	token := cells[0]
	f.spanOf[token] = span
	var own []webAnnoAddress // of the triggers on this token, as they are stacked
	for _, m := range webAnnoValue.FindAllStringSubmatch(cells[f.chosen.column], -1) {
		own = append(own, webAnnoAddress{token, m[2]})
	}
	for _, feature := range f.features {
		isAttribute := feature.layer == f.chosen.layer && feature.column != f.chosen.column
		for i, m := range webAnnoValue.FindAllStringSubmatch(strings.TrimSpace(cells[feature.column]), -1) {
			if number := m[2]; number != "" {
				first, begun := f.spanOf[number]
				if !begun {
					first = span
				}
				f.spanOf[number] = core.Span{Start: min(first.Start, span.Start), End: max(first.End, span.End)}
			}
			if !isAttribute || i >= len(own) || m[1] == "*" || m[1] == "_" {
				continue
			}
			if at, isTrigger := f.triggerOf[own[i].key()]; isTrigger {
				f.triggers[at].Attributes.Set(feature.name, webAnnoEscapes.Replace(m[1]))
			}
		}
		if isAttribute {
			read = append(read, feature.column)
		}
	}
	for _, c := range f.columns {
		if c.layer == f.chosen.layer {
			f.readLinks(line, c, cells, own)
			read = append(read, c.role, c.address)
		}
	}
	return read
}

func (f *webAnnoFile) readLinks(line int, c webAnnoLinkColumns, cells []string, own []webAnnoAddress) {
	var stackedRoles []string
	if c.role >= 0 {
		stackedRoles = webAnnoStack.FindAllString(cells[c.role], -1)
	}
	for i, stacked := range webAnnoStack.FindAllString(strings.TrimSpace(cells[c.address]), -1) {
		roles := webAnnoSlot.FindAllString(nth(stackedRoles, i), -1)
		for k, pointer := range webAnnoSlot.FindAllString(stacked, -1) {
			m := webAnnoPointer.FindStringSubmatch(pointer)
			if m == nil {
				continue // _ or *, for none
			}
			link := webAnnoLink{line: line, role: unnamedRole}
			if role := webAnnoValue.FindStringSubmatch(nth(roles, k)); role != nil && role[1] != "*" {
				link.role = webAnnoEscapes.Replace(role[1])
			}
			other := webAnnoAddress{m[1], strings.TrimLeft(m[2], "0")} // 0 stands for no number
			if c.startsAtTarget {
				link.from, link.to = other, webAnnoAddress{cells[0], strings.TrimLeft(m[3], "0")}
				f.remarkOnRelations(line)
			} else {
				link.from, link.to = nth(own, i), other
			}
			// A trigger of several tokens repeats its slots on each.
			if c.startsAtTarget || f.spanOf[link.from.key()].Start == f.spanOf[cells[0]].Start {
				f.links = append(f.links, link)
			}
		}
	}
}

// nth returns an item, or the zero value if there are too few.
func nth[T any](items []T, n int) (item T) {
	if n < len(items) {
		return items[n]
	}
	return item
}

// resolveLinks gives the triggers their arguments, once all the spans are known.
func (f *webAnnoFile) resolveLinks() error {
	for _, link := range f.links {
		at, isTrigger := f.triggerOf[link.from.key()]
		if span, found := f.spanOf[link.to.key()]; isTrigger && found {
			argument := core.Argument{Start: span.Start, End: span.End, Role: link.role}
			f.triggers[at].Arguments = append(f.triggers[at].Arguments, argument)
			continue
		}
		err := f.badArgument(link.line, "a link joins %s and %s, which are not both spans",
			link.from.token, link.to.token)
		if err != nil {
			return err
		}
	}
	return nil
}
