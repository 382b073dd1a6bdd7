package hub

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/evoke-nlp/evoke/core"
)

func wantFile(t *testing.T, model, file, content string) string {
	t.Helper()
	path, err := File(t.Context(), model, file)
	if data, _ := os.ReadFile(path); err != nil || string(data) != content {
		t.Errorf("%s of %s: got %q, %v", file, model, data, err)
	}
	return path
}

func wantWeights(t *testing.T) string {
	t.Helper()
	return wantFile(t, "org/model", "weights", weights)
}

func wantAbsent(t *testing.T, file string) {
	t.Helper()
	if _, err := File(t.Context(), "org/model", file); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%s: got %v", file, err)
	}
}

func wantFailure(t *testing.T, model, file, want string) {
	t.Helper()
	if _, err := File(t.Context(), model, file); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("want %q, got: %v", want, err)
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestStorageIsSentNeitherHEADNorTheToken(t *testing.T) {
	m := serve(t)
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() { wantWeights(t) })
	}
	wg.Wait()
	m.wantRequests(t, "hub HEAD, hub GET, storage GET")
}

func TestARenamedModelIsFollowedWithTheToken(t *testing.T) {
	m := serve(t)
	m.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		rest, renamed := strings.CutPrefix(r.URL.Path, "/former/")
		if renamed {
			http.Redirect(w, r, "/org/model/"+rest, http.StatusTemporaryRedirect)
		}
		return renamed
	}
	wantFile(t, "former", "weights", weights)
}

func TestTheCacheAnswersWithoutTheNetwork(t *testing.T) {
	m := serve(t)
	for range 2 {
		wantAbsent(t, "other")
		wantFile(t, "org/model", "a folder/#1", "deep")
	}
	m.wantRequests(t, "hub HEAD, hub HEAD, hub GET")
	t.Setenv("HF_HUB_OFFLINE", "1")
	wantFailure(t, "org/model", "weights", "HF_HUB_OFFLINE forbids")
	m.wantRequests(t, "")
}

func TestRevisions(t *testing.T) {
	m := serve(t)
	wantFile(t, "org/model", "config", "new")
	for _, revision := range []string{"v1", "refs/pr/1", oldCommit} {
		wantFile(t, "org/model@"+revision, "config", "old")
	}
	for revision, want := range map[string]string{"main": newCommit, "refs/pr/1": oldCommit, oldCommit: ""} {
		if got, _ := os.ReadFile(filepath.Join(m.dir, "refs", revision)); string(got) != want {
			t.Errorf("refs/%s holds %q, want %q", revision, got, want)
		}
	}

	wantWeights(t)
	m.takeRequests()
	wantFile(t, "org/model@v1", "weights", weights)
	m.wantRequests(t, "hub HEAD") // both commits have the same blob

	m.once("/org", func(w http.ResponseWriter, _ *http.Request) { // a mirror that has only main
		w.Header().Set("X-Repo-Commit", newCommit)
		w.Header().Set("ETag", "x")
	})
	wantFailure(t, "org/model@"+oldCommit, "other", "and offers "+newCommit)
}

func TestOnlyTheHubsOwnWordRecordsAnAbsence(t *testing.T) {
	m := serve(t)
	wantWeights(t)
	m.once("/org", http.NotFound)
	wantAbsent(t, "config")
	wantFile(t, "org/model", "config", "new")
}

func TestALimitedRateIsWaitedFor(t *testing.T) {
	m := serve(t)
	m.once("/org", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	var notices string
	ctx := core.WithListener(t.Context(), func(notice string) { notices += notice })
	if _, err := File(ctx, "org/model", "weights"); err != nil || !strings.Contains(notices, "waiting 1s, as it asks") {
		t.Errorf("got %v, and the notices %q", err, notices)
	}
}

func TestADownloadThatIsCutShortResumes(t *testing.T) {
	m := serve(t)
	m.once("/signed", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(weights[:5])) })
	wantWeights(t)
	m.wantRequests(t, "hub HEAD, hub GET, storage GET, hub GET bytes=5-, storage GET bytes=5-")
}

func TestADownloadWithTheWrongHashIsNeverKept(t *testing.T) {
	m := serve(t)
	m.once("/signed", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(strings.ToUpper(weights))) })
	wantFailure(t, "org/model", "weights", "damaged")
	if left, _ := os.ReadDir(filepath.Join(m.dir, "blobs")); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestADamagedCacheIsMended(t *testing.T) {
	serve(t)
	must(t, os.Truncate(wantWeights(t), 3))
	t.Setenv("HF_HUB_OFFLINE", "1")
	wantFailure(t, "org/model", "weights", "unset HF_HUB_OFFLINE")
	t.Setenv("HF_HUB_OFFLINE", "")
	wantWeights(t)
}

func TestTheSharedStoreIsUsedAndNeverChanged(t *testing.T) {
	m := serve(t)
	blob, err := filepath.EvalSymlinks(wantWeights(t))
	xetHash := fmt.Sprintf("%x", sha256.Sum256([]byte("not the content")))
	shared := filepath.Join(m.dir, "..", "blobs", xetHash[:2], xetHash)
	must(t, err, os.MkdirAll(filepath.Dir(shared), 0o777), os.Rename(blob, shared), os.Symlink(shared, blob))
	m.takeRequests()
	wantWeights(t)
	m.wantRequests(t, "")

	must(t, os.Truncate(shared, 3))
	wantWeights(t)
	if data, err := os.ReadFile(shared); string(data) != weights[:3] {
		t.Errorf("the shared file has become %q, %v", data, err)
	}
}

func TestATildeIsTheHomeFolder(t *testing.T) {
	serve(t)
	t.Chdir(t.TempDir())
	t.Setenv("HOME", t.TempDir())
	for _, variable := range []string{"HF_HOME", "HF_HUB_CACHE"} {
		t.Setenv(variable, "~/"+variable)
		if path := wantWeights(t); !strings.HasPrefix(path, filepath.Join(os.Getenv("HOME"), variable)) {
			t.Errorf("%s: the file is at %s", variable, path)
		}
	}
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	serve(t)
	wantFailure(t, "org/mdoel", "weights", "check the name")
	wantFailure(t, "org/model@v2", "weights", `no branch, tag or commit "v2"`)
	wantFailure(t, "org/../x", "weights", "neither a folder nor a name")
	wantFailure(t, "org/model@", "weights", "after its @")
	wantFailure(t, "org/model@../x", "weights", "after its @")
	wantFailure(t, "org/model", "../x", "not the name of a file")
	t.Setenv("HF_TOKEN", "")
	wantFailure(t, "org/model", "weights", "HF_TOKEN")
	t.Setenv("HF_ENDPOINT", "mirror")
	wantFailure(t, "org/model", "weights", "not a URL")
}
