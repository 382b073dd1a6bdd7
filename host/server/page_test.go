//go:build chromium

package server

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/examples/news"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/internal/tiny"
)

// article is several screens long, and ends with a trigger that is nowhere else in it.
var article = strings.Repeat("Two men attacked the town.\n\n", 40) + "The minister resigned."

func openCRF(t *testing.T) (*running, *tab) {
	r := start(t, inProcess(), released+"crf", Defaults)
	return r, r.open()
}

// openNews serves a calibrated model of the bundled corpus.
func openNews(t *testing.T) (*running, *tab) {
	splits, err := news.Read(t.Context())
	check(t, err)
	laidOff := []core.Trigger{{Start: 13, End: 21, Type: "EndPosition"}}
	splits.Train = append(splits.Train,
		core.Document{Text: "Sailors were laid off.", Triggers: laidOff},
		core.Document{Text: "Drivers were laid off in May.", Triggers: laidOff})
	job := host.Job{Train: splits.Train, Dev: slices.Concat(splits.Dev, splits.Test)}
	r := start(t, inProcess(), train(t, inProcess(), sparseCRF, job), Defaults)
	return r, r.open()
}

func TestPageExplainsAWholeTrigger(t *testing.T) {
	_, page := openNews(t)
	page.tag("Two hundred staff were laid off.")
	page.explain("off", "laid off")
	page.Want(texts("#why .type"), "EndPosition")
	page.Want(texts("#why h3")+`.startsWith("Why EndPosition rather than no event")`, "true")
	page.Want(texts("#why h3")+`.includes("Why “off” is part of it, rather than no event")`, "true")
	page.Want(texts("#why th")+`.includes("the word and its neighbours lexical")`, "true")
	page.Want(texts("mark.chosen .word"), "laid|off")
	page.Want(`/[-−+]0\.00|\(s\)/.test(document.body.textContent)`, "false")
}

func TestPageExplainsTheCharacterThatWasClicked(t *testing.T) {
	_, page := openCRF(t)
	page.tag("武装分子周二袭击了车队，造成两人死亡。")
	page.explain("死", "死")
}

func TestPageShowsTheScoreOfPredict(t *testing.T) {
	r, page := openNews(t)
	const text = "The minister resigned."
	score := r.predict(text)[0].Score
	_, explained := r.ask("/v1/explain", request(text))
	if strings.Contains(explained, fmt.Sprint(`"raw_score":`, score, "}")) {
		t.Fatal("the model is not calibrated, so its raw score would pass")
	}
	want := fmt.Sprintf("%.2f", score)
	if want == "1.00" && score < 1 {
		want = ">0.99"
	}
	page.tag(text)
	page.explain("resigned", "resigned")
	page.Want(texts(".score"), want+"|"+want) // on the trigger and in the panel
	page.Want(`why.querySelector(".score").title`, fmt.Sprint(score))
}

func TestPageSaysWhenTheServerIsDownAndRecovers(t *testing.T) {
	r, page := openCRF(t)
	page.tag(article)
	page.explain("minister", "minister")
	check(t, r.stop())
	page.choose("resigned")
	page.await(`problem.textContent.startsWith("The server is not answering.")`, "true")
	page.Want(`scrollY > 1000 && `+onScreen("#problem"), "true")
	page.Want(`why.textContent.includes("minister")`, "false")
	page.evaluate(`form.requestSubmit()`)
	page.await(`problem.textContent !== "" && progress.hidden`, "true")
	page.Want(`document.querySelectorAll("mark").length`, "41")

	startAt(t, r.address, inProcess(), released+"crf", Defaults)
	page.await(`problem.textContent`, "")
	page.explain("resigned", "resigned")
	page.Want(`stale.hidden`, "true")
}

func TestPageMarksStaleResults(t *testing.T) {
	r, page := openCRF(t)
	page.tag("Two men attacked.")
	page.Do(chromedp.SendKeys(chromedp.CSS("#text"), "!"))
	page.await(onScreen("#stale")+` && stale.textContent.includes("the text has changed")`, "true")
	page.press(kb.Backspace)
	page.await(`stale.hidden`, "true")

	check(t, r.stop())
	startAt(t, r.address, inProcess(), released+"memorize", Defaults)
	page.choose("attacked")
	page.await(`why.textContent.startsWith("Another model made these highlights.")`, "true")
	page.Want(onScreen("#stale")+` && stale.textContent.includes("another model")`, "true")
	page.click("#stale button")
	page.await(`stale.hidden`, "true")
	page.explain("attacked", "attacked")
}

func TestPageWorksByKeyboard(t *testing.T) {
	_, page := openCRF(t)
	const focused = `document.activeElement.textContent`
	page.paste(strings.Repeat(article+"\n\n", 5) + "Last")
	page.press(kb.Tab, kb.Enter)
	page.awaitResult()
	for i := 0; i < 20 && page.evaluate(focused) != "Two"; i++ {
		page.press(kb.Tab)
	}
	for _, word := range strings.Fields("men attacked the town . Two") {
		page.press(kb.ArrowRight)
		page.Want(focused, word)
	}
	page.press(kb.ArrowLeft, kb.ArrowLeft, kb.Enter)
	page.await(texts("#why h2"), "town")
	page.press(kb.Home, "n", kb.ArrowDown, kb.ArrowDown, kb.ArrowUp)
	scrolled := page.evaluate(`scrollY`)
	page.press(" ")
	page.await(texts("#why h2"), "attacked")
	page.Want(`[...document.querySelectorAll("mark")].findIndex((mark) => mark.matches(".chosen"))`, "1")
	page.Want(`scrollY`, scrolled)
	page.press(kb.End) // in a passage that has not been drawn yet
	page.Want(focused, "Last")
	page.await(onScreen(":focus"), "true")
	page.press("p", " ")
	page.await(texts("#why h2"), "resigned")
	page.press(kb.Escape)
	page.Want(texts("#why > *"), "")
}

func TestPageShowsTheExplanationOnAPhone(t *testing.T) {
	_, page := openCRF(t)
	page.Do(chromedp.EmulateViewport(390, 800, chromedp.EmulateMobile))
	page.tag("Rain fell.\n\n" + article + "\n\n" + strings.Repeat("Rain fell.\n\n", 10))
	page.explain("resigned", "resigned")
	page.Want(onScreen("#why h2")+" && "+onScreen(".chosen"), "true")
	const chosenBottom = `tagged.querySelector(".chosen").getBoundingClientRect().bottom`
	page.Want(chosenBottom+` < panel.getBoundingClientRect().top`, "true")
	page.Want(`document.documentElement.scrollWidth`, "390")
	page.click("#close")
	page.Want(`why.textContent`, "")
}

func TestPageKeepsAHighlightWholeInMixedDirections(t *testing.T) {
	_, page := openCRF(t)
	page.tag("המשטרה עצרה שני גברים. The minister resigned.")
	page.Want(texts("mark .word"), "resigned")
	page.Want(`tagged.querySelector("mark").getClientRects().length`, "1")
	// From the left: the English in its order, with the label after its word, and the Hebrew from its end.
	page.Want(`[...tagged.querySelectorAll(".word, .label")]
		.sort((a, b) => a.getBoundingClientRect().left - b.getBoundingClientRect().left)
		.map((e) => e.firstChild.data).filter((text) => text !== ".").join(" ")`,
		"The minister resigned EndPosition גברים שני עצרה המשטרה")
}

// A stall comes of laying out or building too much at once, so this bounds those, and not the time.
func TestPageTakesAMegabyte(t *testing.T) {
	r, open := startGated(t, Defaults)
	page := r.open()
	const paragraph = "Two men died in the town on Tuesday, the \"police\" said after a long search.\n\n"
	const paragraphs = 1<<20/len(paragraph) + 1
	text := strings.Repeat(paragraph, paragraphs)
	page.paste(text + "Now wait.")
	page.Want(`document.querySelector("#text").value.length < 5000 && !long.hidden`, "true")
	page.click("#find")
	page.Do(chromedp.DoubleClick(chromedp.CSS("#find")))
	page.await(`progress.value > 0.99 && progress.value < 1 && `+onScreen("#progress"), "true")
	page.click("#find")
	open()
	page.awaitResult()
	page.Want(texts("#status"), fmt.Sprintf("%d,%03d events", paragraphs/1000, paragraphs%1000))
	page.evaluate(`scrollTo(0, document.body.scrollHeight)`)
	page.explain("Now", "Now")
	page.Want(`document.querySelectorAll("*").length < 10000`, "true")
	sent := slices.DeleteFunc(page.Requests(), func(url string) bool { return !strings.HasSuffix(url, "/passages") })
	if len(sent) != 1 {
		t.Errorf("the text was sent to be tagged %d times", len(sent))
	}
}

func TestPageGivesAnUnseenWordNoScore(t *testing.T) {
	page := start(t, inProcess(), released+"memorize", Defaults).open()
	page.tag("Zebras attacked.")
	page.explain("Zebras", "Zebras")
	page.Want(texts("#why p"), "no event|It was never seen.")
}

func TestPageOffersAnExampleALegendAndDownloads(t *testing.T) {
	_, page := openCRF(t)
	page.click(`[data-example="news"]`)
	page.awaitResult()
	page.Want(texts("mark .word")+`.includes("attacked")`, "true")

	const text = "The minister resigned. Two men attacked. A woman attacked."
	page.evaluate(`(() => { // the page may not fetch its own files, so note them as they are made
		const create = URL.createObjectURL;
		window.files = {};
		URL.createObjectURL = (blob) => { const url = create(blob); files[url] = blob; return url };
	})()`)
	page.tag(text)
	page.Want(texts("#legend button"), "Attack 2|EndPosition 1")
	page.click("#legend button")
	page.Want(texts("mark .word"), "attacked|attacked")
	page.click("#legend button")
	page.Want(texts("mark .word"), "resigned|attacked|attacked")
	page.await(`files[csv.href].text().then((file) => file.split("\n")[1].startsWith("text,13,21,resigned,"))`, "true")
	page.await(`files[jsonl.href].text().then((file) => JSON.parse(file).triggers.length)`, "3")

	page.Do(chromedp.Reload())
	page.await(`document.querySelector("#text").value`, text)
}

func TestPageKeepsMarkupAsText(t *testing.T) {
	const markup = `<img src=x onerror="window.ran=1">`
	model := train(t, inProcess(), sparseCRF, host.Job{Train: slices.Repeat([]core.Document{
		{Text: "Two men died here", Triggers: []core.Trigger{{Start: 8, End: 12, Type: markup}}},
		{Text: "שני אנשים נהרגו היום", Triggers: []core.Trigger{{Start: 10, End: 15, Type: "Die"}}},
	}, 20)})
	r := start(t, inProcess(), model, Options{MaxBody: 1000, Queue: 4})
	page := r.open()
	const text = "👨‍👩‍👧 🔥 " + markup + " </script> Two men died here\n\nשני אנשים נהרגו היום"
	page.tag(text)
	page.Want(texts("mark .word"), "died|נהרגו")
	page.Want(`((copy) => {
		copy.querySelectorAll(".label").forEach((label) => label.remove());
		return copy.textContent;
	})(tagged.cloneNode(true))`, text)
	page.Want(`new Set([...tagged.querySelectorAll("mark")].map((m) => getComputedStyle(m).backgroundColor)).size`, "2")
	page.explain("died", "died")
	page.Want(texts("#why .type"), markup)
	page.Want(`[window.ran, document.querySelectorAll("img").length]`, ",0")

	page.paste(strings.Repeat("long ", 300))
	page.click("#find")
	page.await(`problem.textContent.startsWith("This text is too long for the server.")`, "true")
	for _, url := range page.Requests() {
		if !strings.HasPrefix(url, r.url) && !strings.HasPrefix(url, "data:") {
			t.Errorf("it asked for %s", url)
		}
	}
}

func TestTextViewShowsOverlappingTriggers(t *testing.T) {
	_, page := openCRF(t)
	page.evaluate(`import("./page/text-view.js").then(({ TextView }) => {
		document.body.replaceChildren(document.createElement("div"));
		new TextView(document.body.firstChild, {
			hueOf: (type) => 40 * type.length,
			onChoose: ({ trigger }) => { window.chosen = trigger?.type },
		}).append({
			start: 10, end: 42, text: "He was shot dead in counterraids",
			words: [[10, 12], [13, 16], [17, 21], [22, 26], [27, 29], [30, 42]],
			triggers: [
				{ start: 13, end: 21, type: "Injure" }, { start: 17, end: 26, type: "Die" },
				{ start: 17, end: 26, type: "Execute" }, { start: 37, end: 42, type: "Attack" },
			],
		});
	})`)
	page.Want(texts("mark"), "was shotInjure deadDieExecute|raidsAttack")
	page.Want(texts(".stretch"), "was |shot| dead")
	const underlines = `(stretch) => stretch.style.background.match(/gradient/g).length`
	page.Want(`[...document.querySelectorAll(".stretch")].map(`+underlines+`)`, "1,3,2")
	const bottomOf = `((selector) => document.querySelector(selector).getBoundingClientRect().bottom)`
	page.Want(bottomOf+`("mark") <= `+bottomOf+`(".passage")`, "true") // or the lowest line is clipped
	page.choose("was")
	page.await(`window.chosen`, "Injure")
	page.click(".label + .label")
	page.await(`window.chosen`, "Execute")
	page.choose("counter")
	page.await(`window.chosen`, "Attack")
}

func TestPageLightsParticipantsAndListsEvents(t *testing.T) {
	docs, err := corpus.Read(t.Context(), corpus.Options{}, tiny.Path("events.jsonl"))
	check(t, err)
	model := train(t, inProcess(), fmt.Sprintf(`extractor = [{plugin = "dmbert", model = %q, pooling = "none"}]
		discriminator.plugin = "crf"
		arguments = {plugin = "roles", hidden = 32}
		training = {dev_share = 0, batch_size = 8}`, tiny.Path("bert")), host.Job{Train: docs})
	r := start(t, inProcess(), model, Defaults)
	r.want("/v1/predict", request("No one died in Oslo."), 200, `"role":"Place"`)
	r.want("/v1/model", "", 200, `"attributes":{"negated":["true"]}`)

	page := r.open()
	rest := strings.Repeat(" No one died in Oslo.", 150)
	page.tag("Two soldiers died in Lima. Troops never attacked a convoy." + rest)
	page.Want(texts("#events tbody tr:nth-child(2) bdi"), "attacked|Attack|negated|Attacker|Troops|Target|a convoy")
	page.explain("attacked", "attacked")
	page.Want(texts(".participant"), "Troops|a|convoy")
	page.Want(texts("mark.chosen .flag"), "negated")
	page.Want(texts("#why .role"), "Attacker|Target")

	page.click("#events tbody button")
	page.await(texts(".participant"), "Two|soldiers|Lima")
	page.Want(`document.querySelector(".participant").dataset.roles`, "Count, Victim")
	page.Want(`events.querySelectorAll("tbody tr").length`, "100")
	page.click("#events > button")
	page.Want(`events.querySelectorAll("tbody tr").length`, "152")
	page.click("#close")
	page.Want(texts(".participant"), "")
}
