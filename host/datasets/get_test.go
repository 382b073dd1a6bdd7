package datasets

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// tinyLitBank returns a dataset of two books, the first of which has the text "a\tO\n".
func tinyLitBank(t *testing.T) Dataset {
	t.Setenv("EVOKE_CACHE", t.TempDir())
	d, _ := Named("LitBank")
	d.digest = digest(map[string][]byte{"dev/60_a.tsv": []byte("a\tO\n"), "train/600_b.tsv": []byte("b\tO\n")})
	return d
}

// archiveWith returns the archive of a repository whose first book has that text.
func archiveWith(t *testing.T, firstBook string) []byte {
	files := map[string]string{"events/tsv/60_a.tsv": firstBook, "events/tsv/600_b.tsv": "b\tO\n", "other/../../x": ""}
	var data bytes.Buffer
	packer := gzip.NewWriter(&data)
	archive := tar.NewWriter(packer)
	for name, text := range files {
		_ = archive.WriteHeader(&tar.Header{Name: "repository/" + name, Size: int64(len(text)), Mode: 0o644})
		_, _ = archive.Write([]byte(text))
	}
	if err := errors.Join(archive.Close(), packer.Close()); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

// serve returns the address of a server that has a handler for the dataset's archive.
func serve(t *testing.T, d Dataset, handler http.HandlerFunc) string {
	mux := http.NewServeMux()
	mux.Handle("/"+d.Repository+"/tar.gz/"+d.Commit, handler)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func sending(data []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	}
}

func TestGet(t *testing.T) {
	d := tinyLitBank(t)
	parent := t.TempDir()
	dir := filepath.Join(parent, "litbank")
	archive := archiveWith(t, "a\tO\n")
	good := serve(t, d, sending(archive))
	cut := serve(t, d, sending(archive[:len(archive)-60]))
	changed := serve(t, d, sending(archiveWith(t, "a\tEVENT\n")))
	for server, want := range map[string]string{cut: "cut short", changed: "checksum", good + "/elsewhere": "404"} {
		err := d.Get(t.Context(), server, dir)
		if left, _ := os.ReadDir(parent); err == nil || !strings.Contains(err.Error(), want) || len(left) > 0 {
			t.Errorf("want %q, got %v, leaving %v", want, err, left)
		}
	}

	if err := d.Get(t.Context(), good, dir); err != nil {
		t.Fatal(err)
	}
	terms, _ := os.ReadFile(filepath.Join(dir, termsFile))
	if !d.isIn(dir) || !strings.Contains(string(terms), "CC BY 4.0") {
		t.Errorf("the folder is not whole, or its terms are %q", terms)
	}
	if err := d.Get(t.Context(), cut, dir); err != nil {
		t.Errorf("it downloaded again: %v", err)
	}
	if err := d.Get(t.Context(), good, parent); err == nil || !strings.Contains(err.Error(), "holds something other") {
		t.Errorf("got %v", err)
	}
}

func TestGetResumes(t *testing.T) {
	d := tinyLitBank(t)
	archive := archiveWith(t, "a\tO\n")
	server := serve(t, d, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Range") == "bytes=50-" {
			sending(archive)(w, r)
			return
		}
		w.Header().Set("Content-Length", fmt.Sprint(len(archive)))
		_, _ = w.Write(archive[:50])
	})
	dir := t.TempDir()
	if err := d.Get(t.Context(), server, dir); err != nil || !d.isIn(dir) {
		t.Errorf("the folder is not whole: %v", err)
	}
}
