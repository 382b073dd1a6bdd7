package store

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core/score"
)

// CardFile is the name of a model's card. It has no checksum, since its owner should add to it.
const CardFile = "README.md"

// cardHeader is the metadata that huggingface.co reads.
const cardHeader = `---
library_name: evoke
pipeline_tag: token-classification
---

# An event detector for Evoke

` + "```sh\nevoke predict MODEL article.txt\n```\n"

// Card describes the model in Markdown.
func (m *Manifest) Card() string {
	c := &card{}
	c.WriteString(cardHeader)
	c.events(m)
	c.data(m.Result.Data)
	c.scores(m.Result.Dev)
	c.plugins(m)
	c.training(m)
	return c.String()
}

func hashOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// hasPlainCard reports whether the model's card is still as it was written.
func (m *Manifest) hasPlainCard() bool {
	data, err := os.ReadFile(filepath.Join(m.Dir, CardFile))
	return err == nil && hashOf(data) == m.CardSHA256
}

type card struct{ strings.Builder }

func (c *card) paragraph(format string, args ...any) {
	fmt.Fprintf(&c.Builder, "\n"+format+"\n", args...)
}

func (c *card) table(headings ...string) {
	c.paragraph("| %s |\n|%s", strings.Join(headings, " | "), strings.Repeat(" --- |", len(headings)))
}

func (c *card) row(cells ...string) { c.WriteString("| " + strings.Join(cells, " | ") + " |\n") }

var (
	markup   = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#!$]")
	controls = regexp.MustCompile(`[\pC\pZ]`)
)

// plain lists a user's names so that none of them is taken for markup.
func plain(names ...string) string {
	return markup.ReplaceAllString(controls.ReplaceAllString(strings.Join(names, ", "), " "), `\$0`)
}

func (c *card) events(m *Manifest) {
	c.paragraph("## What it finds")
	c.paragraph("Types (%d): %s.", len(m.Types), plain(m.Types...))
	if roles := m.Schema.RoleNames(); len(roles) > 0 {
		c.paragraph("Roles (%d): %s.", len(roles), plain(roles...))
	}
	if attributes := m.Schema.AttributeNames(); len(attributes) > 0 {
		c.paragraph("Attributes: %s.", plain(attributes...))
	}
}

func (c *card) data(sizes *Sizes) {
	if sizes == nil {
		return
	}
	c.paragraph("## Data")
	c.paragraph("It was trained on %d sentences, with %d words and %d triggers.",
		sizes.Sentences, sizes.Words, sizes.Triggers)
}

func (c *card) scores(dev *score.Scores) {
	c.paragraph("## Scores")
	if dev == nil {
		c.paragraph("It has not been scored on a dev set.")
		return
	}
	c.paragraph("These are on the dev set, in percent. Where that chose the best epoch, they are a little too high.")
	c.table("Measure", "Precision", "Recall", "F1", "Gold")
	row := func(name string, n score.Counts) {
		percent := func(rate float64) string { return fmt.Sprintf("%.1f", 100*rate) }
		c.row(name, percent(n.Precision()), percent(n.Recall()), percent(n.F1()), fmt.Sprint(n.Gold))
	}
	row("identification", dev.Identification)
	row("classification", dev.Classification)
	if events := dev.Headline(); events.Gold > 0 {
		row("whole events", events)
	}
	for _, name := range slices.Sorted(maps.Keys(dev.Types)) {
		row("type "+plain(name), dev.Types[name])
	}
}

func (c *card) plugins(m *Manifest) {
	c.paragraph("## Plugins that it needs")
	c.table("Plugin", "Version", "Options")
	for _, component := range m.Pipeline.Components() {
		c.row(plain(component.Plugin), plain(component.Version), plain(settingsOf(component.Options)...))
	}
}

func (c *card) training(m *Manifest) {
	c.paragraph("## How it was trained")
	if r := m.Result; len(r.Epochs) > 0 {
		c.paragraph("By gradient descent with the seed %d. It is from epoch %d of %d, with these settings: %s.",
			m.Seed, r.BestEpoch, len(r.Epochs), plain(settingsOf(r.Settled(m.Pipeline.Training))...))
	} else {
		c.paragraph("It was fitted in one pass, with no epoch to choose.")
	}
	if m.Rules != nil && len(m.Rules.Words) > 0 {
		c.paragraph("It follows a list of %d words and phrases.", len(m.Rules.Words))
	}
	if len(m.Updates) > 0 {
		c.paragraph("It has since been updated %d time(s) with more labelled text.", len(m.Updates))
	}
}

// settingsOf spells the fields of a struct or a map that are not empty, as "key = value".
func settingsOf(value any) (settings []string) {
	var fields map[string]json.RawMessage
	data, _ := json.Marshal(value) // it is part of the manifest, which is JSON
	_ = json.Unmarshal(data, &fields)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if string(fields[key]) != `""` {
			settings = append(settings, key+" = "+string(fields[key]))
		}
	}
	return settings
}
