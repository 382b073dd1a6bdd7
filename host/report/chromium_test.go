//go:build chromium

package report

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/host/analysis"
	"github.com/evoke-nlp/evoke/host/experiment"
	"github.com/evoke-nlp/evoke/internal/browser"
	"github.com/evoke-nlp/evoke/plugins"
)

func TestTheReportInChromium(t *testing.T) {
	const (
		markup  = `</script><img src=x onerror="window.ran=1">`
		formula = `=HYPERLINK("x")`
	)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	// Memorize knows "died". It misses "sank", which is in 30 of the 40 test documents.
	for name, words := range map[string][2]int{"train.jsonl": {20, 20}, "test.jsonl": {10, 40}} {
		var text []byte
		for i := range words[1] {
			word, kind := "died", markup
			if i >= words[0] {
				word, kind = "sank", formula
			}
			line, err := json.Marshal(map[string]any{
				"id": fmt.Sprint("<i>", i), "text": fmt.Sprintf("He %s %s n%d %s", word, markup, i, name), "triggers": []core.Trigger{{Start: 3, End: 7, Text: word, Type: kind}},
			})
			check(err)
			text = append(append(text, line...), '\n')
		}
		check(os.WriteFile(filepath.Join(dir, name), text, 0o666))
	}
	check(os.WriteFile(filepath.Join(dir, "x.toml"), fmt.Appendf(nil, `title = %[1]q
		corpus = [{name = %[1]q, train = "train.jsonl", test = "test.jsonl", fractions = [0.5, 1]}]
		pipeline = [{name = "memorize"}, {name = "<b>gold", predictions = "test.jsonl"}]`, markup), 0o666))
	h := &host.Host{Plugins: plugins.Builtin(), Presets: plugins.Presets()}
	plan, err := experiment.Load(t.Context(), h, filepath.Join(dir, "x.toml"))
	check(err)
	runner := &experiment.Runner{Host: h, Store: experiment.Store{Dir: filepath.Join(dir, "out")}}
	check(runner.Store.Complete(t.Context(), plan, 1, runner.Make))
	results, err := analysis.Analyse(plan, runner.Store)
	check(err)
	check(Write(runner.Store, results))

	page := browser.Open(t, "file://"+filepath.Join(runner.Store.Dir, Page))
	page.Want(`[window.ran, document.querySelectorAll("img, b, i").length]`, ",0")
	page.Want(`document.title`, markup)
	page.Want(`document.querySelector("h2").textContent`, "Verdicts")
	page.Want(`document.querySelector(".verdicts .better strong").textContent`, "<b>gold is better than memorize.")
	page.Want(`[...document.querySelectorAll("td")].some((cell) => cell.textContent === '`+formula+`')`, "true")
	// Every mark of every plot lies within its picture.
	page.Want(`[...document.querySelectorAll("svg")].map((svg) => { const box = svg.getBBox(), view = svg.viewBox.baseVal
		return box.width > 300 && box.x > -1 && box.x + box.width <= view.width && box.y + box.height <= view.height })`, "true,true,true,true")

	const count = `document.querySelector(".count").textContent`
	page.Want(count, "25 of 30 shown")
	page.Do(chromedp.Click(chromedp.CSS(".disagreements button")))
	page.Want(count, "30 of 30 shown")
	page.Do(chromedp.SendKeys(chromedp.CSS("input[name=text]"), "N17 "))
	page.Want(`[...document.querySelectorAll(".disagreements tbody td")].map((cell) => cell.textContent).join("|")`,
		"He sank "+markup+" n17 test.jsonl<i>17|"+formula+"|(none)|"+formula)
	page.Do(chromedp.SendKeys(chromedp.CSS("select[name=right]"), "A"))
	page.Want(count, "0 of 0 shown")
	if requests := page.Requests(); len(requests) != 1 {
		t.Errorf("the page is not self-contained: %v", requests)
	}
}
