//go:build chromium

package server

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/internal/browser"
	"github.com/evoke-nlp/evoke/plugins"
)

func TestThePageInChromium(t *testing.T) {
	const markup = `<img src=x onerror="window.ran=1">`
	h, dir := &host.Host{Plugins: plugins.Builtin(), Presets: plugins.Presets()}, t.TempDir()
	p, err := h.Pipeline(t.Context(), "crf")
	check(t, err)
	_, err = h.Train(t.Context(), host.Job{Pipeline: p, Out: dir + "/model", Train: slices.Repeat([]core.Document{
		{Text: "Two men died here", Triggers: []core.Trigger{{Start: 8, End: 12, Type: markup}}},
		{Text: "שני אנשים נהרגו היום", Triggers: []core.Trigger{{Start: 10, End: 15, Type: "Die"}}},
	}, 20)})
	check(t, err)
	r := start(t, h, dir+"/model", Options{MaxBody: 1000, Queue: 4})

	page := browser.Open(t, r.url)
	paste := func(text string) {
		page.Want("(document.querySelector('textarea').value = `"+text+"`).length > 0", "true")
		page.Do(chromedp.Click(chromedp.CSS("button")))
	}
	const text = "👨‍👩‍👧 🔥 " + markup + " </script> Two men died here\n\nשני אנשים נהרגו היום"
	paste(text)
	page.Do(chromedp.WaitVisible(chromedp.CSS("mark")))
	const marks = `[...document.querySelectorAll("mark")]`
	page.Want(marks+`.map((mark) => mark.firstChild.data + "|" + mark.lastChild.textContent)`, "died|"+markup+",נהרגו|Die")
	page.Want(`(() => { const copy = tagged.cloneNode(true); copy.querySelectorAll("bdi").forEach((type) => type.remove()); return copy.textContent })()`, text)
	page.Want(`new Set(`+marks+`.map((mark) => getComputedStyle(mark).backgroundColor)).size`, "2")
	// The Hebrew line runs from the right edge to the left.
	page.Want(`(([first, second]) => first.left > second.right && first.right > tagged.getBoundingClientRect().right - 5)(
		["שני", "אנשים"].map((word) => [...tagged.children].find((span) => span.textContent === word).getBoundingClientRect()))`, "true")

	page.Do(chromedp.Click(chromedp.CSS("mark")), chromedp.WaitVisible(chromedp.CSS("#why h2")))
	page.Want(`[why.querySelector("h2").textContent, why.querySelector("td").textContent, why.textContent.includes("word=died")]`, "died,"+markup+",true")
	page.Want(`[window.ran, document.querySelectorAll("img").length]`, ",0")

	paste(strings.Repeat("long ", 300))
	page.Do(chromedp.WaitVisible(chromedp.CSS("#status.error")))
	page.Want(`document.querySelector("#status").textContent.includes("at most 1000 bytes")`, "true")
	for _, url := range page.Requests() {
		if !strings.HasPrefix(url, r.url) && !strings.HasPrefix(url, "data:") {
			t.Errorf("it asked for %s", url)
		}
	}
}
