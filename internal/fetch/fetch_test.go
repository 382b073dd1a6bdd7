package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/evoke-nlp/evoke/core"
)

const content = "0123456789abcdefghijklmnopqrstuvwxyz"

func TestMain(m *testing.M) {
	firstPause = time.Millisecond
	os.Exit(m.Run())
}

// A server notes the Range header of each request.
type server struct {
	*httptest.Server
	mutex  sync.Mutex
	ranges []string
}

// serve starts a server. Its handler is told the number of the request, from 0.
func serve(t *testing.T, handle func(n int, w http.ResponseWriter, r *http.Request)) *server {
	s := &server{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		n := len(s.ranges)
		s.ranges = append(s.ranges, r.Header.Get("Range"))
		s.mutex.Unlock()
		handle(n, w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *server) wantRanges(t *testing.T, want ...string) {
	t.Helper()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !slices.Equal(s.ranges, want) {
		t.Errorf("the ranges asked for are %q, want %q", s.ranges, want)
	}
}

func (s *server) file(t *testing.T) File {
	check := func(path string) error {
		if data, _ := os.ReadFile(path); string(data) != content {
			return errors.New("wrong content")
		}
		return nil
	}
	return File{URL: s.URL, Path: filepath.Join(t.TempDir(), "file"), Check: check}
}

func sendAll(_ int, w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
}

// sendPart promises the rest of the content, and sends only so many bytes of it.
func sendPart(w http.ResponseWriter, r *http.Request, size int) {
	start := 0
	_, _ = fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-", &start)
	w.Header().Set("Content-Length", fmt.Sprint(len(content)-start))
	if start > 0 {
		w.Header().Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", start, len(content)-1, len(content)))
		w.WriteHeader(http.StatusPartialContent)
	}
	_, _ = w.Write([]byte(content[start:min(start+size, len(content))]))
	w.(http.Flusher).Flush()
}

func wantWhole(t *testing.T, ctx context.Context, c *Client, file File) {
	t.Helper()
	if err := cmp.Or(c.Download(ctx, file), file.Check(file.Path)); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(filepath.Dir(file.Path)); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func wantFailure(t *testing.T, file File, want string) {
	t.Helper()
	if err := new(Client).Download(t.Context(), file); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("want %q, got: %v", want, err)
	}
	if _, err := os.Stat(file.Path); err == nil {
		t.Error("the file appeared")
	}
}

func TestADownloadResumesAsLongAsItGetsFurther(t *testing.T) {
	s := serve(t, func(_ int, w http.ResponseWriter, r *http.Request) { sendPart(w, r, 6) })
	wantWhole(t, t.Context(), &Client{}, s.file(t))
	s.wantRanges(t, "", "bytes=6-", "bytes=12-", "bytes=18-", "bytes=24-", "bytes=30-")
}

func TestALaterCallResumes(t *testing.T) {
	s := serve(t, func(n int, w http.ResponseWriter, r *http.Request) {
		switch n {
		case 0:
			sendPart(w, r, 10)
		case 1:
			w.WriteHeader(http.StatusForbidden)
		default:
			sendAll(n, w, r)
		}
	})
	file := s.file(t)
	wantFailure(t, file, "403")
	wantWhole(t, t.Context(), &Client{}, file)
	s.wantRanges(t, "", "bytes=10-", "bytes=10-")
}

func TestAStalledDownloadResumes(t *testing.T) {
	s := serve(t, func(n int, w http.ResponseWriter, r *http.Request) {
		if n > 0 {
			sendAll(n, w, r)
			return
		}
		sendPart(w, r, 10)
		<-r.Context().Done()
	})
	wantWhole(t, t.Context(), &Client{Timeout: 500 * time.Millisecond}, s.file(t))
}

func TestAUselessPartIsDiscarded(t *testing.T) {
	ignoreRange := func(_ int, w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(content)) }
	for name, c := range map[string]struct {
		part   string
		handle func(int, http.ResponseWriter, *http.Request)
	}{
		"of another file":           {"xxx", sendAll},
		"longer than the file":      {content + content, sendAll},
		"the server sends no range": {content[:3], ignoreRange},
	} {
		t.Run(name, func(t *testing.T) {
			file := serve(t, c.handle).file(t)
			if err := os.WriteFile(file.Path+partialSuffix, []byte(c.part), 0o666); err != nil {
				t.Fatal(err)
			}
			wantWhole(t, t.Context(), &Client{}, file)
		})
	}
}

func TestHopelessDownloadsEnd(t *testing.T) {
	file := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("short")) }).file(t)
	wantFailure(t, file, "wrong content")
	file.Size = int64(len(content))
	wantFailure(t, file, "cut short after 5 bytes of 36")
	file.Size, file.MaxSize = 0, 4
	wantFailure(t, file, "larger than it should be")

	s := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	wantFailure(t, s.file(t), "502")
	s.wantRanges(t, make([]string, 1+retries)...)
}

func TestTheWaitIsWhatTheServerAsks(t *testing.T) {
	for _, c := range []struct{ header, value, want string }{
		{"Retry-After", "16", "waiting 16s"},
		{"RateLimit", `"resolvers";r=0;t=55`, "waiting 55s"},
	} {
		s := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) {
			w.Header().Set(c.header, c.value)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		ctx, cancel := context.WithCancel(t.Context())
		var notice string
		ctx = core.WithListener(ctx, func(text string) {
			notice = text
			cancel()
		})
		err := new(Client).Download(ctx, s.file(t))
		if !errors.Is(err, context.Canceled) || !strings.Contains(notice, c.want) {
			t.Errorf("%s: got %v, and the notice %q", c.header, err, notice)
		}
		cancel()
	}

	s := serve(t, func(_ int, w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "7200")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	wantFailure(t, s.file(t), "asks to wait 2h0m0s")
}

func TestAnOriginIsASchemeAHostAndAPort(t *testing.T) {
	hub, _ := url.Parse("https://hub.example/mirror")
	for address, same := range map[string]bool{
		"https://HUB.example:443/a": true,
		"http://hub.example/a":      false,
		"https://hub.example:444/a": false,
		"https://cdn.hub.example/a": false,
	} {
		other, _ := url.Parse(address)
		if (origin(other) == origin(hub)) != same {
			t.Errorf("%s: want %v", address, same)
		}
	}
}
