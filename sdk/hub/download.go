package hub

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/evoke-nlp/evoke/core"
)

const attempts = 4

// firstPause is the wait before the second attempt. Each later one is twice as long.
var firstPause = time.Second

// A refusal is an answer that asking again will not change.
type refusal struct{ error }

func (r repository) fetch(ctx context.Context, file string) (path string, err error) {
	defer core.Waiting(ctx)()
	for attempt := range attempts {
		if path, err = r.download(ctx, file); err == nil || ctx.Err() != nil {
			return path, ctx.Err()
		}
		if final, ok := errors.AsType[refusal](err); ok {
			return "", final.error
		}
		if attempt+1 < attempts {
			select {
			case <-time.After(firstPause << attempt):
			case <-ctx.Done():
				return "", ctx.Err()
			}
		}
	}
	return "", fmt.Errorf("cannot download %s of %s: %w\n  check the network, name a mirror in HF_ENDPOINT, or give a folder that holds the model in place of its name", file, r.name, err)
}

func token() string {
	stored, _ := os.ReadFile(filepath.Join(home(), "token")) // there after "hf auth login"
	return strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), string(stored)))
}

var etagPattern = regexp.MustCompile(`^[\w-]{1,128}$`)

func (r repository) download(ctx context.Context, file string) (string, error) {
	patience := time.Minute
	if seconds, err := strconv.Atoi(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT")); err == nil && seconds > 0 {
		patience = time.Duration(seconds) * time.Second
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(patience, func() { cancel(fmt.Errorf("nothing came for %v", patience)) })
	defer stalled.Stop()

	// Mirrors describe a file only in answer to HEAD, which is how the Python client asks.
	head, err := r.ask(ctx, http.MethodHead, cmp.Or(r.commit(), "main"), file)
	if err != nil {
		return "", err
	}
	defer head.Body.Close()
	// A large file is described by the answer that redirects to it.
	etag, commit := head.Header.Get("ETag"), ""
	for hop := head; hop != nil; hop = hop.Request.Response {
		etag, commit = cmp.Or(hop.Header.Get("X-Linked-Etag"), etag), cmp.Or(hop.Header.Get("X-Repo-Commit"), commit)
	}
	etag = strings.Trim(strings.TrimPrefix(etag, "W/"), `"`)
	if !etagPattern.MatchString(etag) || !commitPattern.MatchString(commit) {
		return "", refusal{fmt.Errorf("%s does not answer as a model hub does (no ETag or X-Repo-Commit); check HF_ENDPOINT and any proxy", head.Request.URL.Host)}
	}
	if head.ContentLength > 5e6 {
		core.Say(ctx, "downloading %s of %s (%d MB) into %s", file, r.name, head.ContentLength/1e6, r.dir)
	}
	response, err := r.ask(ctx, http.MethodGet, commit, file)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body := readerFunc(func(p []byte) (int, error) {
		stalled.Reset(patience)
		return response.Body.Read(p)
	})
	if err := r.store(body, etag, head.ContentLength); err != nil {
		return "", err
	}
	return r.link(commit, file, etag)
}

// ask returns the hub's answer about a file, if it is 200 OK.
func (r repository) ask(ctx context.Context, method, revision, file string) (*http.Response, error) {
	endpoint := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	request, err := http.NewRequestWithContext(ctx, method, endpoint+"/"+r.name+"/resolve/"+revision+"/"+file, nil)
	if err != nil {
		return nil, refusal{fmt.Errorf("HF_ENDPOINT: %w", err)}
	}
	if token := token(); token != "" {
		request.Header.Set("Authorization", "Bearer "+token) // net/http drops it on a redirect to another domain
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if err := r.checkStatus(response, file); err != nil {
		_ = response.Body.Close() // of which nothing was read
		return nil, err
	}
	return response, nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func (r repository) checkStatus(response *http.Response, file string) error {
	switch code := response.StatusCode; {
	case code == http.StatusOK:
		return nil
	case code == http.StatusNotFound && r.commit() != "":
		r.noteAbsent(file)
		return refusal{r.lacks(file)}
	case code >= 500 || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout:
		return errors.New(response.Status)
	}
	return refusal{fmt.Errorf("there is no folder %s, and %s answers %q for %s of that model; check the name, and set HF_TOKEN if the model is private or gated",
		r.name, response.Request.URL.Host, response.Status, file)}
}

// store writes a blob, which gets its name only once it is whole. A size below 1 is unknown.
func (r repository) store(body io.Reader, etag string, size int64) error {
	blob := filepath.Join(r.dir, "blobs", etag)
	if err := os.MkdirAll(filepath.Dir(blob), 0o777); err != nil {
		return refusal{err}
	}
	f, err := os.Create(blob + ".evoke-incomplete")
	if err != nil {
		return refusal{err}
	}
	defer os.Remove(f.Name())
	n, err := io.Copy(f, body)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return fmt.Errorf("the download was cut short after %d bytes: %w", n, err)
	}
	if n < size {
		return fmt.Errorf("the download was cut short after %d bytes of %d", n, size)
	}
	if err := verify(f.Name(), etag, "the download"); err != nil {
		return err
	}
	return os.Rename(f.Name(), blob)
}

// verify checks a file against its ETag, if that is a hash: SHA-256 for a large file,
// and Git's own for a small one.
func verify(path, etag, what string) error {
	want, _ := hex.DecodeString(etag) // anything else has the wrong length
	if len(want) != sha256.Size && len(want) != sha1.Size {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	hash, prefix := sha256.New(), ""
	if len(want) == sha1.Size {
		hash, prefix = sha1.New(), fmt.Sprintf("blob %d\x00", info.Size())
	}
	if _, err := io.Copy(hash, io.MultiReader(strings.NewReader(prefix), f)); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != etag {
		return fmt.Errorf("%s is cut short or damaged: it does not have the hash that the hub gave", what)
	}
	return nil
}
