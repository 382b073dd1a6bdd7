//go:build chromium

package report

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/host/analysis"
	"github.com/evoke-nlp/evoke/host/experiment"
	"github.com/evoke-nlp/evoke/internal/browser"
	"github.com/evoke-nlp/evoke/plugins"
)

const (
	htmlText = `</script><img src=x onerror="window.ran=1">`
	formula  = `=HYPERLINK("x")`
	longName = "memorize_with_the_larger_word_list_and_a_longer_schedule, variant "

	count   = `document.querySelector(".count").textContent`
	rows    = `[...document.querySelectorAll(".disagreements tbody td")].map((cell) => cell.textContent).join("|")`
	headers = `[...document.querySelectorAll(".disagreements th")].map((cell) => cell.textContent).join("|")`
	// overflowing lists what reaches past the page's edges, or has to be scrolled sideways.
	overflowing = `[...document.querySelectorAll("html, .wide, td, figure text, figure li, select")].filter((e) => {
		const box = e.getBoundingClientRect()
		const scrolls = e.matches("html, .wide") && e.scrollWidth > e.clientWidth
		return scrolls || box.left < 0 || box.right > document.documentElement.clientWidth + 0.5
	}).map((e) => e.tagName + " " + e.textContent.slice(0, 20))`
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writeCorpus writes documents of which the first few have "died", and the rest "sank".
func writeCorpus(t *testing.T, path string, died, all int) {
	var text []byte
	for i := range all {
		word, kind := "died", htmlText
		if i >= died {
			word, kind = "sank", formula
		}
		line, err := json.Marshal(map[string]any{
			"id":       fmt.Sprint("<i>", i),
			"text":     fmt.Sprintf("He %s <img src=x> n%d %s", word, i, filepath.Base(path)),
			"triggers": []core.Trigger{{Start: 3, End: 7, Text: word, Type: kind}},
		})
		check(t, err)
		text = append(append(text, line...), '\n')
	}
	check(t, os.WriteFile(path, text, 0o666))
}

// analyse compares pipelines on a corpus where memorize misses "sank", in 30 of the 40 test documents.
func analyse(t *testing.T, fractions string, pipelines ...string) *analysis.Results {
	dir := t.TempDir()
	writeCorpus(t, filepath.Join(dir, "train.jsonl"), 20, 20)
	writeCorpus(t, filepath.Join(dir, "test.jsonl"), 10, 40)
	text := fmt.Appendf(nil, `title = %[1]q
		seeds = [1]
		corpus = [{name = %[1]q, train = "train.jsonl", test = "test.jsonl", fractions = %s}]
		pipeline = [%s]`, htmlText, fractions, strings.Join(pipelines, ", "))
	check(t, os.WriteFile(filepath.Join(dir, "x.toml"), text, 0o666))
	h := &host.Host{Plugins: plugins.Builtin(), Presets: plugins.Presets()}
	plan, err := experiment.Load(t.Context(), h, filepath.Join(dir, "x.toml"))
	check(t, err)
	runner := &experiment.Runner{Host: h, Store: experiment.Store{Dir: filepath.Join(dir, "out")}}
	check(t, runner.Store.Complete(t.Context(), plan, 1, runner.Make))
	results, err := analysis.Analyse(plan, runner.Store)
	check(t, err)
	return results
}

func open(t *testing.T, results *analysis.Results) *browser.Page {
	store := experiment.Store{Dir: t.TempDir()}
	check(t, Write(store, results))
	return browser.Open(t, "file://"+filepath.Join(store.Dir, Page))
}

const (
	memorize = `{name = "memorize"}`
	gold     = `{name = "<b>gold", predictions = "test.jsonl"}`
)

// openWithLongNames opens a report of so many pipelines, whose names differ only at their ends.
func openWithLongNames(t *testing.T, n int) *browser.Page {
	var pipelines []string
	for i := range n - 1 {
		pipelines = append(pipelines, fmt.Sprintf(`{name = "%s%d", from = "memorize"}`, longName, i+1))
	}
	return open(t, analyse(t, "[0.5, 1]", append(pipelines, gold)...))
}

func TestTheReportInChromium(t *testing.T) {
	page := open(t, analyse(t, "[0.5, 1]", memorize, gold))
	page.Want(`[window.ran, document.querySelectorAll("img, b, i").length]`, ",0")
	page.Want(`document.title`, htmlText)
	page.Want(`document.querySelector("h2").textContent`, "Verdicts")
	page.Want(`document.querySelector(".verdicts .better strong").textContent`, "<b>gold is better than memorize.")
	page.Want(`[...document.querySelectorAll("td")].some((cell) => cell.textContent === '`+formula+`')`, "true")
	page.Want(overflowing, "")

	page.Want(count, "25 of 30 shown")
	page.Do(chromedp.Click(chromedp.CSS(".disagreements button")))
	page.Want(count, "30 of 30 shown")
	page.Do(chromedp.SendKeys(chromedp.CSS("input[name=text]"), "N17 "))
	page.Want(rows, "He sank <img src=x> n17 test.jsonl<i>17|"+formula+"|(none)|"+formula)
	page.Do(chromedp.SendKeys(chromedp.CSS("select[name=right]"), "m"))
	page.Want(count, "0 of 0 shown")
	if requests := page.Requests(); len(requests) != 1 {
		t.Errorf("the page is not self-contained: %v", requests)
	}
}

func TestBackShowsTheSameRowsUnderTheSystemsNames(t *testing.T) {
	page := open(t, analyse(t, "[1]", memorize, `{name = "twin", from = "memorize"}`, gold))
	page.Want(count, "0 of 0 shown")
	page.Do(
		chromedp.SendKeys(chromedp.CSS("select[name=b]"), "<"),
		chromedp.SendKeys(chromedp.CSS("input[name=text]"), "<i>23"), // a document's id
		chromedp.Click(chromedp.CSS(`a[href="#method"]`)))
	page.Await(`location.hash === "#method" && history.state !== null`) // the filters are saved a moment later
	// An unload handler keeps the page out of the back-forward cache, so Back has to draw it again.
	page.Want(`addEventListener("unload", () => {})`, "undefined")
	other := filepath.Join(t.TempDir(), "other.html")
	check(t, os.WriteFile(other, []byte(`<button onclick="history.back()">Back</button>`), 0o666))
	page.Do(chromedp.Navigate("file://"+other), chromedp.Click(chromedp.CSS("button")))
	page.Await(`document.querySelector(".disagreements") !== null && document.readyState === "complete"`)
	page.Want(`performance.getEntriesByType("navigation")[0].type`, "back_forward")
	page.Want(headers, "Sentence|Gold|memorize|<b>gold")
	page.Want(rows, "He sank <img src=x> n23 test.jsonl<i>23|"+formula+"|(none)|"+formula)
	page.Want(`document.querySelector("select[name=b]").value`, "<b>gold")
}

func TestEveryColumnIsPrintedOnA4(t *testing.T) {
	for _, pipelines := range []int{9, 24} {
		page := openWithLongNames(t, pipelines)
		page.Media("print")
		page.Do(chromedp.EmulateViewport(680, 1000)) // 210 mm, less the margins
		page.Want(overflowing, "")
		// Each pipeline has a column in "F1 by type" and one in "Confusions", and a line in their keys.
		page.Want(`[...document.querySelectorAll("#dataset-1 th")].filter((th) => th.textContent[0] === "#").length`,
			fmt.Sprint(2*pipelines))
		page.Want(`document.querySelector("#dataset-1 .key li:nth-child(8)").textContent`, "#8 "+longName+"8")
	}
}

func TestAPhoneShowsReadablePlotsWithNoSidewaysScrolling(t *testing.T) {
	page := openWithLongNames(t, 9)
	page.Do(chromedp.EmulateViewport(390, 800))
	page.Want(overflowing, "")
	const heights = `[...document.querySelectorAll("figure :is(text, .label, li)")]
		.map((e) => e.getBoundingClientRect().height)`
	page.Want(heights+`.length > 50 && Math.min(...`+heights+`) >= 12`, "true")
	page.Want(`[...document.querySelectorAll(".track, .area > svg")].every((e) => e.clientWidth > 280)`, "true")
}

func TestLegendsTellLongNamesApart(t *testing.T) {
	page := openWithLongNames(t, 10)
	const entries = `[...document.querySelectorAll(".lines .legend li")]`
	page.Want(entries+`[8].innerText`, longName+"9")
	page.Want(`new Set(`+entries+`.map((li) => {
		const style = getComputedStyle(li.querySelector("polyline"))
		return style.stroke + style.strokeDasharray })).size`, "10")
	page.Want(`document.querySelector(".intervals .label").innerText`, longName+"2 against "+longName+"1")
}

func TestNoVerdictHasAKeyAndAReason(t *testing.T) {
	results := analyse(t, "[1]", memorize, gold)
	d := results.Datasets[0]
	d.Systems[0].Undertrained = 1
	d.Comparisons[0].Verdict, d.Comparisons[0].Caveat = analysis.NoVerdict, "memorize is undertrained"
	page := open(t, results)
	page.Want(`document.querySelector(".verdicts strong").textContent`,
		"No verdict on <b>gold against memorize: memorize is undertrained.")
	page.Want(`document.querySelector("td[data-label=Verdict]").textContent`, "no verdict: memorize is undertrained")
	page.Want(`[...document.querySelectorAll(".legend li:has(.none)")].map((li) => li.innerText.split(":")[0])`,
		"no verdict,undertrained")
}

func TestAReportOfOnePipelineOpensWithItsScores(t *testing.T) {
	page := open(t, analyse(t, "[1]", memorize))
	page.Do(chromedp.EmulateViewport(1200, 600))
	page.Want(`[document.querySelector("#verdicts"), document.querySelector("h3").textContent]`, ",Scores")
	page.Want(`document.querySelector("td[data-label=F1]").innerText`, "40.0")
	page.Want(`document.querySelector("td[data-label=F1]").getBoundingClientRect().bottom < innerHeight`, "true")
}
