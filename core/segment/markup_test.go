package segment

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/property"
)

func TestHTML(t *testing.T) {
	wantSplits(t, core.HTML, [][2]string{
		{`<div class="attack"><p>A cyclist died.</p><img src="/killed.jpg" alt="shot"></div>`, "A cyclist died ."},
		{"<!DOCTYPE html><TITLE>Fire</TITLE><h1>Two die</h1><ul><li>one<li>two</ul>", "Fire|Two die|one|two"},
		{"<script>if (a<b) kill()</script><style>p {}</style><!-- shot -->Left<script/> now", "Left now"},
		{"<b>At</b>tacked, died<sup>1</sup> <a>Home</a><a>News</a>", "Attacked , died 1 Home News"},
		{"Caf&eacute; &amp; b&#97;r&nbsp;shut&#x2E; AT&T &notes &bogus;", "Café & bar shut .|AT & T & notes & bogus ;"},
		{"<p>He\n\n  left<br>now<br><br>Then at-\r\ntacked", "He left now|Then attacked"},
		{"Run <code>kill</code> it<pre><code><div>die()</div></code></pre><pre>a\n\nb</pre>", "Run it|a|b"},
		{"<p>Open <code>kill<p>He died<template><p>shot</template>", "Open|He died"},
		{"<ruby>死<rt>し</rt></ruby>亡, 3 < 4", "死 亡 , 3 < 4"},
	})
}

func TestMarkdown(t *testing.T) {
	wantSplits(t, core.Markdown, [][2]string{
		{"Police _arrested_ the **dri**ver, a snake_case \\* &amp;", "Police arrested the driver , a snake_case * &"},
		{"# Two die\nHe\nleft\n\n- [x] one\n- two\n\n> at-\r\ntacked", "Two die|He left|one|two|attacked"},
		{"[He died](http://x/killed 'shot') ![fire](a.png) [here][ref]\n\n[ref]: /attack", "He died here"},
		{"Run `kill` it\n\n```sh\nkill\n```\n\n    die()\n\nLeft", "Run it|Left"},
		{"| a | b |\n|---|---|\n| died | ~~shot~~ |", "a|b|died|shot"},
		{"See <https://x.org/a_b_> or https://x.org/a_b.", "See https://x.org/a_b_ or https://x.org/a_b ."},
		{"<div class='attack'>\nHe died\n</div>\n\nA <code>kill</code> <i>b</i><!-- c -->", "He died|A b"},
		{"\ufeff---\r\ntitle: attack\r\n---\r\n# Left", "Left"},
		{"\ufeff# Left", "Left"},
		{"---\nHe died.\n\n---\nShe left.", "He died .|She left ."},
	})
}

func TestSpansAreThoseOfTheFile(t *testing.T) {
	for _, c := range []struct {
		layout     core.Layout
		text, want string
	}{
		{core.Prose, "é at-\ntacked ﬁred", "é|at-\ntacked|ﬁred"},
		{core.Lines, "é\u2028b\r\nc", "é|b|c"},
		{core.HTML, "<p title='é'><b>at</b>tacked caf&eacute; &lt;", "at</b>tacked|caf&eacute;|&lt;"},
		{core.Markdown, "> é _died_ \\* at-\n> tacked", "é|died|\\*|at-\n> tacked"},
	} {
		var got []string
		for _, token := range Tokens(core.Document{Text: c.text, Layout: c.layout}) {
			got = append(got, string([]rune(c.text)[token.Start:token.End]))
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%q gives %q", c.text, got)
		}
	}
}

func TestLongMarkdownReadsLikeItsParts(t *testing.T) {
	const times = 3 * chunkBytes / 10
	for name, c := range map[string]struct{ head, part, tail, want string }{
		"paragraphs": {"", "# A\n\n_B_ c\nd.\n\n```\nkill\n\ndie\n```\n", "", "A|B c d .|"},
		"one line":   {"", "He then died. ", "", "He then died .|"},
		"list":       {"", "- He _died_\n\n    today\n", "", "He died|today|"},
		"table":      {"| |\n|-|\n", "| He died |\n", "", "He died|"},
		"code":       {"```\n", "kill them\n\n", "```", ""},
		"comment":    {"<!--\n", "kill them\n\n", "-->", ""},
		"image":      {"![](data:image/png;base64,", "AAAA+fire/", ")", ""},
		"references": {"", "[He][shot] left\n\n", "[shot]: /x", "He left|"},
	} {
		d := core.Document{Text: c.head + strings.Repeat(c.part, times) + c.tail, Layout: core.Markdown}
		if got := show(Sentences(d)); got != strings.TrimSuffix(strings.Repeat(c.want, times), "|") {
			t.Errorf("%s: what differs is %.200q", name, strings.ReplaceAll(got, c.want, ""))
		}
	}
}

func TestTokensAreInOrderAndInsideAnyText(t *testing.T) {
	parts := rapid.SampledFrom([]string{
		"at", "é", "ﬁ", "死", "\u0301", "\u00ad", "\xff", "\x00", " ", "\t", "\n", "\r\n", "\n\n",
		"-", ".", "*", "_", "`", "```", "|", "|-|", "> ", "- ", "#", "[", "]", "(", ")", "]: ", "!", "\\",
		"<", ">", "<b>", "</b>", "<p>", "<br>", "<!--", "-->", "<script>",
		"&", "&amp;", "&nvlt;", "&#0;", "&#769;", "http://", "a@b.cd",
	})
	property.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(parts, 0, 40).Draw(t, "parts"), "")
		for _, layout := range []core.Layout{core.Prose, core.Lines, core.HTML, core.Markdown} {
			if err := checkOrder(Tokens(core.Document{Text: text, Layout: layout}), text); err != nil {
				t.Fatalf("%q as %q: %v", text, layout, err)
			}
		}
	})
}

func checkOrder(tokens []core.Token, text string) error {
	reached := 0
	for _, token := range tokens {
		if token.Text == "" || token.Start < reached || token.End <= token.Start {
			return fmt.Errorf("%+v is empty or out of order", token)
		}
		reached = token.End
	}
	if reached > utf8.RuneCountInString(text) {
		return fmt.Errorf("a token ends at %d, after the text", reached)
	}
	return nil
}
