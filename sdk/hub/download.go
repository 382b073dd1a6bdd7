package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/fetch"
)

// announcedSize is the size, in bytes, above which the user is told of a download.
const announcedSize = 5e6

// metadata is what the hub says of a file.
type metadata struct {
	commit, etag string
	size         int64 // 0 if unknown
}

// fetch downloads a file into the cache, unless the cache has its content under another name.
// A damaged blob is replaced only by a whole one. If it was a link into the shared store, only
// the link is replaced.
func (r repository) fetch(ctx context.Context, file string) (string, error) {
	defer core.Waiting(ctx)()
	endpoint, client, err := connect()
	if err != nil {
		return "", err
	}
	address := func(revision string) string {
		escapedFile := (&url.URL{Path: file}).EscapedPath()
		return endpoint + "/" + r.name + "/resolve/" + url.PathEscape(revision) + "/" + escapedFile
	}

	// Mirrors describe a file only in answer to HEAD, which is how the Python client asks.
	head, err := client.Head(ctx, address(cmp.Or(r.commit(), r.revision)), describesFile)
	if refusal, ok := errors.AsType[*fetch.StatusError](err); ok && isFinal(refusal.Code) {
		return "", r.explain(ctx, refusal, file)
	}
	if err != nil {
		return "", r.cannotDownload(ctx, file, err)
	}
	meta, err := r.readMetadata(head)
	if err != nil {
		return "", err
	}

	blob := r.blobPath(meta.etag)
	check := func(path string) error { return verify(path, meta.etag) }
	if check(blob) != nil {
		if meta.size > announcedSize {
			core.Say(ctx, "downloading %s of %s (%d MB) into %s", file, r.name, meta.size/1e6, r.dir)
		}
		// Each request goes by the hub, since the address in storage is signed and expires.
		wanted := fetch.File{URL: address(meta.commit), Path: blob, Size: meta.size, Check: check}
		if err := client.Download(ctx, wanted); err != nil {
			return "", r.cannotDownload(ctx, file, err)
		}
	}
	return r.link(meta.commit, file, meta.etag)
}

// describesFile reports whether a redirect says all that is needed. Storage, to which it
// leads, may refuse HEAD, and has ETags of its own.
func describesFile(header http.Header) bool {
	return header.Get("X-Repo-Commit") != "" && header.Get("X-Linked-Etag") != ""
}

var etagPattern = regexp.MustCompile(`^[\w-]{1,128}$`)

func (r repository) readMetadata(head *http.Response) (metadata, error) {
	meta := metadata{etag: head.Header.Get("ETag")}
	if head.StatusCode == http.StatusOK {
		meta.size = max(0, head.ContentLength)
	}
	for hop := head; hop != nil; hop = hop.Request.Response { // back to the first, which counts most
		meta.etag = cmp.Or(hop.Header.Get("X-Linked-Etag"), meta.etag)
		meta.commit = cmp.Or(hop.Header.Get("X-Repo-Commit"), meta.commit)
		if size, err := strconv.ParseInt(hop.Header.Get("X-Linked-Size"), 10, 64); err == nil {
			meta.size = size
		}
	}
	meta.etag = strings.Trim(strings.TrimPrefix(meta.etag, "W/"), `"`)

	host := head.Request.URL.Host
	if !etagPattern.MatchString(meta.etag) || !commitPattern.MatchString(meta.commit) {
		return meta, fmt.Errorf("%s does not answer as a model hub does (no ETag or X-Repo-Commit); "+
			"check HF_ENDPOINT and any proxy", host)
	}
	if asked := r.commit(); asked != "" && asked != meta.commit {
		return meta, fmt.Errorf("%s was asked for commit %s of %s, and offers %s; "+
			"check HF_ENDPOINT, or ask for %[3]s@%[4]s", host, asked, r.name, meta.commit)
	}
	return meta, nil
}

// isFinal reports whether a status is the hub's answer about the model, and not about its own state.
func isFinal(code int) bool {
	busy := code == http.StatusTooManyRequests || code == http.StatusRequestTimeout
	return code < http.StatusInternalServerError && !busy
}

// explain turns the hub's refusal to describe a file into an error.
func (r repository) explain(ctx context.Context, refusal *fetch.StatusError, file string) error {
	reason := refusal.Header.Get("X-Error-Code")
	switch {
	case reason == "EntryNotFound":
		commit := cmp.Or(r.commit(), commitPattern.FindString(refusal.Header.Get("X-Repo-Commit")))
		if commit != "" {
			_ = r.recordAbsence(commit, file) // only a saving
		}
		return r.lacks(file)
	case reason == "RevisionNotFound" && r.commit() != "" && r.commit() != r.revision:
		return fmt.Errorf("the model %s no longer has the commit that %s names; "+
			"delete that file to take the present one", r.name, r.refPath())
	case reason == "RevisionNotFound":
		return fmt.Errorf("the model %s has no branch, tag or commit %q", r.name, r.revision)
	case reason == "" && refusal.Code == http.StatusNotFound && r.hasSnapshot():
		// Mirrors answer so for a missing file, but so may a proxy in trouble. Hence it is not recorded.
		core.Say(ctx, "%v for %s of %s; taking it that the model has no such file", refusal, file, r.name)
		return r.lacks(file)
	}
	return fmt.Errorf("there is no folder %s, and %w for %s of that model at %s; "+
		"check the name, and set HF_TOKEN if the model is private or gated", r.name, refusal, file, r.revision)
}

// cannotDownload does not wrap its cause, which could pass for the file's absence from the model.
func (r repository) cannotDownload(ctx context.Context, file string, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	advice := "check the network, name a mirror in HF_ENDPOINT, " +
		"or give a folder that holds the model in place of its name"
	if r.hasSnapshot() {
		advice += "\n  to use only what the cache has of it, set HF_HUB_OFFLINE=1"
	}
	return fmt.Errorf("cannot download %s of %s: %s\n  %s", file, r.name, cause.Error(), advice)
}
