//go:build chromium

// Package browser opens pages in headless Chromium, for tests.
package browser

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

// A Page is an open tab. A script's exception or a logged error in it fails the test.
type Page struct {
	t        *testing.T
	ctx      context.Context
	mu       sync.Mutex
	requests []string
}

// Open loads a page.
func Open(t *testing.T, url string) *Page {
	// The sandbox cannot start as root, and the pages are the tests' own.
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.NoSandbox, chromedp.WSURLReadTimeout(2*time.Minute))
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	p := &Page{t: t, ctx: ctx}
	console := chromedp.Console(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for message, err := range console {
			if err == nil && (message.IsException() || message.Type == "error" && message.Source != "network") {
				t.Errorf("the page says: %s", message.Text)
			}
		}
	})
	t.Cleanup(func() { cancel(); watching.Wait(); closeTab(); stopBrowser() })
	err := chromedp.Listen(ctx, func(event any) {
		if e, ok := event.(*network.EventRequestWillBeSent); ok {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.requests = append(p.requests, e.Request.URL)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	p.Do(chromedp.Navigate(url))
	return p
}

// Do acts on the page.
func (p *Page) Do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, actions...); err != nil {
		p.t.Fatal(err)
	}
}

// Await waits until a script is true, across any navigation.
func (p *Page) Await(script string) {
	p.t.Helper()
	for p.ctx.Err() == nil {
		if holds, _ := chromedp.Run(p.ctx, chromedp.Evaluate[bool](script)); holds { // it fails between two pages
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	p.t.Fatalf("this never came true: %s", script)
}

// Want checks the value of a script, as a string.
func (p *Page) Want(script, want string) {
	p.t.Helper()
	got, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+script+")"))
	if err != nil || got != want {
		p.t.Errorf("%s: %v\n got %q\nwant %q", script, err, got, want)
	}
}

// Media makes the page use the styles of a medium, such as "print".
func (p *Page) Media(medium string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: medium})
	if err != nil {
		p.t.Fatal(err)
	}
}

// Requests returns the addresses that the page has asked for, its own included.
func (p *Page) Requests() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return append([]string(nil), p.requests...)
}
