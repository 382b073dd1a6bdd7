package hub

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

var (
	newCommit = strings.Repeat("a", 40)
	oldCommit = strings.Repeat("b", 40)

	commits = map[string]string{
		"main": newCommit, newCommit: newCommit,
		"refs/pr/1": oldCommit, "v1": oldCommit, oldCommit: oldCommit,
	}
	// files holds each commit's files. Only "weights" is in storage.
	files = map[string]map[string]string{
		newCommit: {"config": "new", "weights": weights, "a folder/#1": "deep"},
		oldCommit: {"config": "old", "weights": weights},
	}
)

const weights = "the weights of a model"

// A mock is a hub with one private model, org/model, and its storage at another origin.
// As with signed addresses, storage answers only GET.
type mock struct {
	dir string // the model's folder in the cache

	mutex sync.Mutex
	// intercept, if set, sees each request first, and reports whether it has answered.
	intercept func(w http.ResponseWriter, r *http.Request) bool
	requests  []string
}

// serve starts a mock, with an empty cache.
func serve(t *testing.T) *mock {
	m := &mock{}
	storage := m.start(t, "storage", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("storage was sent the token")
		}
		if r.Method != http.MethodGet {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(weights))
	})
	hub := m.start(t, "hub", func(w http.ResponseWriter, r *http.Request) { answer(w, r, storage) })

	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "HF_") || name == "HUGGINGFACE_HUB_CACHE" || name == "TRANSFORMERS_OFFLINE" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HF_ENDPOINT", hub)
	t.Setenv("HF_TOKEN", "made-up")
	t.Setenv("HF_HOME", t.TempDir())
	m.dir = filepath.Join(os.Getenv("HF_HOME"), "hub", "models--org--model")
	return m
}

func (m *mock) start(t *testing.T, name string, handle http.HandlerFunc) (address string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		m.requests = append(m.requests, strings.TrimSpace(name+" "+r.Method+" "+r.Header.Get("Range")))
		if m.intercept == nil || !m.intercept(w, r) {
			handle(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// once has the next request whose path starts so answered by handle.
func (m *mock) once(path string, handle http.HandlerFunc) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasPrefix(r.URL.Path, path) {
			return false
		}
		m.intercept = nil
		handle(w, r)
		return true
	}
}

// wantRequests checks those made since it was last called.
func (m *mock) wantRequests(t *testing.T, want string) {
	t.Helper()
	if got := m.takeRequests(); got != want {
		t.Errorf("the requests are %q, want %q", got, want)
	}
}

func (m *mock) takeRequests() string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	defer func() { m.requests = nil }()
	return strings.Join(m.requests, ", ")
}

func answer(w http.ResponseWriter, r *http.Request, storage string) {
	refuse := func(code int, reason string) {
		w.Header().Set("X-Error-Code", reason)
		w.WriteHeader(code)
	}
	rest, isModel := strings.CutPrefix(r.URL.EscapedPath(), "/org/model/resolve/")
	if !isModel || r.Header.Get("Authorization") != "Bearer made-up" {
		refuse(http.StatusUnauthorized, "RepoNotFound")
		return
	}
	revision, file, _ := strings.Cut(rest, "/")
	revision, _ = url.PathUnescape(revision)
	file, _ = url.PathUnescape(file)
	commit := commits[revision]
	if commit == "" {
		refuse(http.StatusNotFound, "RevisionNotFound")
		return
	}
	w.Header().Set("X-Repo-Commit", commit)
	switch content := files[commit][file]; content {
	case "":
		refuse(http.StatusNotFound, "EntryNotFound")
	case weights:
		w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(content))))
		w.Header().Set("X-Linked-Size", fmt.Sprint(len(content)))
		http.Redirect(w, r, storage+"/signed", http.StatusFound)
	default:
		gitHash := sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content))
		w.Header().Set("ETag", fmt.Sprintf(`W/"%x"`, gitHash))
		_, _ = w.Write([]byte(content))
	}
}
