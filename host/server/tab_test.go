//go:build chromium

package server

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/evoke-nlp/evoke/internal/browser"
)

// A tab is the tagging page, open in Chromium.
type tab struct {
	*browser.Page
	t *testing.T
}

func (r *running) open() *tab {
	page := &tab{browser.Open(r.t, r.url), r.t}
	page.Do(chromedp.EmulateViewport(1200, 800))
	return page
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// evaluate returns the value of a script as a string. It waits for a promise.
func (p *tab) evaluate(script string) (value string) {
	p.t.Helper()
	p.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) (err error) {
		script := "(async () => String(await (" + script + ")))()"
		value, err = chromedp.Run(ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
		return err
	}))
	return value
}

// await waits for a script to have a value.
func (p *tab) await(script, want string) {
	p.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		got := p.evaluate(script)
		if got == want {
			return
		}
		if time.Now().After(deadline) {
			p.t.Fatalf("%s\n got %q\nwant %q", script, got, want)
		}
	}
}

// texts is a script for the texts of the elements that match a selector, with "|" between them.
func texts(selector string) string {
	return `[...document.querySelectorAll(` + quote(selector) + `)].map((e) => e.textContent).join("|")`
}

// onScreen is a script for whether all of an element can be seen.
func onScreen(selector string) string {
	return `((box) => box.height > 0 && box.top >= 0 && box.bottom <= innerHeight && box.right <= innerWidth)(` +
		`document.querySelector(` + quote(selector) + `).getBoundingClientRect())`
}

func (p *tab) click(selector string) {
	p.t.Helper()
	p.Do(chromedp.Click(chromedp.CSS(selector)))
}

// press sends each key's character with its keydown, as a keyboard does, so that a page can prevent its
// default action. chromedp.KeyEvent sends the character regardless.
func (p *tab) press(keys ...string) {
	p.t.Helper()
	for _, key := range strings.Join(keys, "") {
		events := kb.Encode(key)
		down, up := *events[0], *events[len(events)-1]
		down.Text = events[1].Text
		p.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
			if _, err := chromedp.Call(ctx, input.DispatchKeyEvent, down); err != nil {
				return err
			}
			_, err := chromedp.Call(ctx, input.DispatchKeyEvent, up)
			return err
		}))
	}
}

// paste puts a text in place of that in the box. A made-up event has no default action, so this supplies it.
func (p *tab) paste(text string) {
	p.t.Helper()
	p.evaluate(`((box, text) => {
		const clipboardData = new DataTransfer();
		clipboardData.setData("text/plain", text);
		box.focus();
		box.select();
		if (box.dispatchEvent(new ClipboardEvent("paste", {clipboardData, cancelable: true}))) {
			box.value = text;
			box.dispatchEvent(new Event("input"));
		}
	})(document.querySelector("#text"), ` + quote(text) + `)`)
}

func (p *tab) tag(text string) {
	p.t.Helper()
	p.paste(text)
	p.click("#find")
	p.awaitResult()
}

func (p *tab) awaitResult() {
	p.t.Helper()
	p.await(`downloads.checkVisibility()`, "true")
}

// choose scrolls to the last word on the page with this text, at the foot of the screen, and clicks it.
func (p *tab) choose(word string) {
	p.t.Helper()
	find := `[...document.querySelectorAll(".word")].findLast((word) => word.textContent === ` + quote(word) + `)`
	p.await(find+` !== undefined`, "true")
	var x, y float64
	_, err := fmt.Sscan(p.evaluate(`(async (word) => {
		word.scrollIntoView({block: "end"});
		await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
		const box = word.getBoundingClientRect();
		return (box.left + box.width / 2) + " " + (box.top + box.height / 2);
	})(`+find+`)`), &x, &y)
	check(p.t, err)
	p.Do(chromedp.MouseClickXY(x, y))
}

// explain chooses a word, and waits for an explanation with this heading.
func (p *tab) explain(word, heading string) {
	p.t.Helper()
	p.choose(word)
	p.await(texts("#why h2"), heading)
}
