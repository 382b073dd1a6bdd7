//go:build chromium

package server

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/evoke-nlp/evoke/core/corpus"
)

func TestAPersonLabelsByKeyboard(t *testing.T) {
	var articles []string
	for i := range 60 {
		const article = "It was day %[1]d. Then <b>rebels</b> 🔥 died after raid %[1]d. Nobody knew why %[1]d."
		articles = append(articles, fmt.Sprintf(article, i))
	}
	r, out := startLabelling(t, "word,type\ndie,Die\nbomb,<u>Attack</u>\n", articles...)
	page := r.open()
	marks, counts := texts("#sentence mark"), `counts.textContent.split(" ")[0]`
	page.await(marks, "diedDie")
	page.Want(`document.querySelectorAll("main b, main u, main i").length`, "0")
	page.Want(`before.textContent.startsWith("It was day") && after.textContent.startsWith("Nobody")`, "true")
	first := page.evaluate(texts("#sentence .word"))

	page.press("0", kb.ArrowRight, kb.ArrowRight, "1")
	page.await(marks, "raid<u>Attack</u>")
	page.press(kb.Enter)
	page.await(counts, "1")
	page.await(marks, "diedDie")
	page.press("s")
	page.await(`counts.textContent.endsWith("1 skipped")`, "true")
	page.press("u")
	page.await(`counts.textContent.endsWith("labelled")`, "true")
	page.press("u")
	page.await(counts, "0")
	page.await(texts("#sentence .word"), first)
	page.await(marks, "raid<u>Attack</u>")

	page.press(kb.ArrowLeft, kb.ArrowLeft, "t", "di", kb.Enter)
	page.await(marks, "diedDie|raid<u>Attack</u>")
	for answered := range 25 {
		page.press(kb.Enter)
		page.await(counts, fmt.Sprint(answered+1))
	}
	page.await(`training.textContent`, "The next model comes at 50 sentences.")
	page.await(`curve.querySelectorAll("circle").length`, "2")
	page.await(texts("#proposals li"), "raid<u>Attack</u>Add")
	page.click("#proposals button")
	page.await(texts("#proposals li"), "")

	docs, err := corpus.Read(t.Context(), corpus.Options{Labelled: true}, filepath.Join(out, "train.jsonl"))
	check(t, err)
	if got := docs[0].Triggers; len(got) != 2 || got[0].Text != "died" || got[1].Text != "raid" {
		t.Errorf("the first answer is %+v", docs[0])
	}
	for _, address := range page.Requests() {
		if !strings.HasPrefix(address, r.url) && !strings.HasPrefix(address, "data:") {
			t.Errorf("the page asked for %s", address)
		}
	}
}
