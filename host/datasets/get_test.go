package datasets

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// serve starts a server with the archive of a dataset's repository, less so many bytes at its end.
func serve(t *testing.T, d Dataset, files map[string][]byte, cut int) *httptest.Server {
	var data bytes.Buffer
	packer := gzip.NewWriter(&data)
	archive := tar.NewWriter(packer)
	for name, text := range files {
		_ = archive.WriteHeader(&tar.Header{Name: "repository-" + d.Commit + "/" + name, Size: int64(len(text)), Mode: 0o644})
		_, _ = archive.Write(text)
	}
	_, _ = archive.Close(), packer.Close()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/"+d.Repository+"/tar.gz/"+d.Commit {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(data.Bytes()[:data.Len()-cut])
	}))
	t.Cleanup(server.Close)
	return server
}

func TestGet(t *testing.T) {
	d, _ := Named("LitBank")
	d.digest = digest(map[string][]byte{"dev/60_a.tsv": []byte("a\tO\n"), "train/600_b.tsv": []byte("b\tO\n")})
	files := map[string][]byte{"events/tsv/60_a.tsv": []byte("a\tO\n"), "events/tsv/600_b.tsv": []byte("b\tO\n"), "other/../../x": nil}
	parent := t.TempDir()
	dir, good := filepath.Join(parent, "litbank"), serve(t, d, files, 0)
	cut := serve(t, d, files, 60)
	files["events/tsv/60_a.tsv"] = []byte("a\tEVENT\n")
	for server, want := range map[string]string{cut.URL: "cut short", serve(t, d, files, 0).URL: "checksum", good.URL + "/elsewhere": "404"} {
		err := d.Get(t.Context(), server, dir)
		if left, _ := os.ReadDir(parent); err == nil || !strings.Contains(err.Error(), want) || len(left) > 0 {
			t.Errorf("want %q, got %v, leaving %v", want, err, left)
		}
	}

	if err := d.Get(t.Context(), good.URL, dir); err != nil {
		t.Fatal(err)
	}
	if terms, _ := os.ReadFile(filepath.Join(dir, termsFile)); !d.isIn(dir) || !strings.Contains(string(terms), "CC BY 4.0") {
		t.Errorf("the folder is not whole, or its terms are %q", terms)
	}
	if err := d.Get(t.Context(), cut.URL, dir); err != nil {
		t.Errorf("it downloaded again: %v", err)
	}
	if err := d.Get(t.Context(), good.URL, parent); err == nil || !strings.Contains(err.Error(), "holds something other") {
		t.Errorf("got %v", err)
	}
}
