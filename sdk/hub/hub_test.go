package hub

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
)

const content = "the weights of a model"

// serve starts a hub with one file, org/model's "weights", and an empty cache. The
// first so many downloads are cut short. It returns the count of requests.
func serve(t *testing.T, cutShort int32) *atomic.Int32 {
	var requests, downloads atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		switch {
		case r.Header.Get("Authorization") != "Bearer secret":
			w.WriteHeader(http.StatusUnauthorized)
		case !strings.HasPrefix(r.URL.Path, "/org/model/resolve/") || !strings.HasSuffix(r.URL.Path, "/weights"):
			w.WriteHeader(http.StatusNotFound)
		case r.Method == http.MethodHead:
			w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(content))))
			w.Header().Set("X-Repo-Commit", strings.Repeat("a", 40))
		case downloads.Add(1) <= cutShort:
			_, _ = w.Write([]byte(content[:5]))
		default:
			_, _ = w.Write([]byte(content))
		}
	}))
	t.Cleanup(server.Close)
	firstPause = 0
	for name, value := range map[string]string{"HF_ENDPOINT": server.URL, "HF_HOME": t.TempDir(), "HF_HUB_CACHE": "", "HF_HUB_OFFLINE": "", "HF_TOKEN": "secret"} {
		t.Setenv(name, value)
	}
	return &requests
}

func wantWhole(t *testing.T) string {
	t.Helper()
	path, err := File(t.Context(), "org/model", "weights")
	if data, _ := os.ReadFile(path); err != nil || string(data) != content {
		t.Fatalf("got %q, %v", data, err)
	}
	return path
}

func wantFailure(t *testing.T, model, want string) {
	t.Helper()
	if _, err := File(t.Context(), model, "weights"); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("want %q, got: %v", want, err)
	}
}

func TestTheCacheAnswersWithoutTheNetwork(t *testing.T) {
	requests := serve(t, 0)
	for range 2 {
		wantWhole(t)
		if _, err := File(t.Context(), "org/model", "other"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("got %v", err)
		}
	}
	if n := requests.Load(); n != 3 {
		t.Errorf("%d requests, want 3", n)
	}
}

func TestADownloadThatIsCutShortIsNeverKept(t *testing.T) {
	serve(t, attempts+1)
	wantFailure(t, "org/model", "cut short")
	t.Setenv("HF_HUB_OFFLINE", "1")
	wantFailure(t, "org/model", "HF_HUB_OFFLINE")
	t.Setenv("HF_HUB_OFFLINE", "")
	wantWhole(t) // at the second attempt
}

func TestADamagedCacheIsMended(t *testing.T) {
	serve(t, 0)
	if err := os.Truncate(wantWhole(t), 3); err != nil {
		t.Fatal(err)
	}
	wantWhole(t)
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	serve(t, 0)
	wantFailure(t, "org/mdoel", "check the name")
	wantFailure(t, "org/../x", "neither a folder nor a name")
	t.Setenv("HF_TOKEN", "")
	wantFailure(t, "org/model", "HF_TOKEN")
}
