package host

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
)

const diedText, diedTriggers = "Two men died.", "died|<Die*>"

// smallModel also gives the test a cache of its own.
func smallModel(t *testing.T) (h *Host, job Job) {
	t.Setenv("EVOKE_CACHE", t.TempDir())
	h = inProcess()
	job = Job{Train: []core.Document{marked("Two men [died|<Die*>].")}, Out: filepath.Join(t.TempDir(), "model")}
	job.Pipeline = must(h.Pipeline(t.Context(), "memorize"))(t)
	must(h.Train(t.Context(), job))(t)
	return h, job
}

func packed(t *testing.T, h *Host, model string) []byte {
	var archive bytes.Buffer
	check(t, h.Pack(t.Context(), model, &archive))
	return archive.Bytes()
}

// repacked copies an archive's files under a prefix, and lets add write more.
func repacked(t *testing.T, archive []byte, prefix string, add func(*zip.Writer)) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	files := must(zip.NewReader(bytes.NewReader(archive), int64(len(archive))))(t)
	for _, f := range files.File {
		must(must(w.Create(prefix + f.Name))(t).Write(must(fs.ReadFile(files, f.Name))(t)))(t)
	}
	add(w)
	check(t, w.Close())
	return writeFile(t, "model.evoke", out.String())
}

func TestAPackedModelStandsForItsFolder(t *testing.T) {
	h, job := smallModel(t)
	archive := packed(t, h, job.Out)
	file := writeFile(t, "model.evoke", string(archive))
	id := load(t, h, job.Out).ID()
	zippedByHand := repacked(t, archive, "model/", func(w *zip.Writer) { must(w.Create("__MACOSX/._model"))(t) })
	for _, name := range []string{zippedByHand, file} {
		if m := load(t, h, name); m.ID() != id || found(t, m, diedText) != diedTriggers {
			t.Errorf("%s is another model", name)
		}
	}
	if !bytes.Equal(packed(t, h, file), archive) {
		t.Error("packing it again gives other bytes")
	}

	unpacked := must(filepath.Glob(os.Getenv("EVOKE_CACHE") + "/model-*/memorize/counts.json"))(t)
	check(t, os.WriteFile(unpacked[0], []byte("{}"), 0o666))
	u := Update{Model: file, Out: filepath.Join(t.TempDir(), "new")}
	u.Documents = []core.Document{marked("[fell|<Die*>]")}
	must(h.Update(t.Context(), u))(t)
	wantFound(t, load(t, h, u.Out), map[string]string{diedText: diedTriggers, "fell": "fell|<Die*>"})
}

func TestAnArchiveCannotEscapeOrSwell(t *testing.T) {
	h, job := smallModel(t)
	archive := packed(t, h, job.Out)
	for want, add := range map[string]func(*zip.Writer){
		"outside its folder": func(w *zip.Writer) { must(w.Create("../escaped"))(t) },
		"a link or a device": func(w *zip.Writer) {
			header := &zip.FileHeader{Name: "link"}
			header.SetMode(fs.ModeSymlink)
			must(w.CreateHeader(header))(t)
		},
		"would expand past 256 MB": func(w *zip.Writer) {
			must(w.CreateRaw(&zip.FileHeader{Name: "zeros", Method: zip.Deflate, UncompressedSize64: 1 << 40}))(t)
		},
	} {
		_, err := h.Load(t.Context(), repacked(t, archive, "", add))
		wantError(t, err, "model.evoke", want)
	}
	_, err := h.Load(t.Context(), writeFile(t, "cut.evoke", string(archive[:len(archive)/2])))
	wantError(t, err, "cut.evoke", "cut short")

	manifest := filepath.Join(job.Out, "manifest.json")
	escaping := bytes.ReplaceAll(must(os.ReadFile(manifest))(t), []byte("memorize/counts"), []byte("../counts"))
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	must(must(w.Create("manifest.json"))(t).Write(escaping))(t)
	check(t, w.Close())
	_, err = h.Load(t.Context(), writeFile(t, "listing.evoke", out.String()))
	wantError(t, err, "outside the folder")
	if left := must(os.ReadDir(os.Getenv("EVOKE_CACHE")))(t); len(left) > 0 {
		t.Errorf("the cache has %v", left)
	}
}

func TestAReadyModelIsCompletedOnceAndYieldsToAFolder(t *testing.T) {
	h, job := smallModel(t)
	completions := 0
	h.Ready = map[string]ReadyModel{"ready": {packed(t, h, job.Out), func(context.Context, string) error {
		completions++
		return nil
	}}}
	t.Chdir(t.TempDir())
	load(t, h, "ready")
	if found(t, load(t, h, "ready"), diedText) != diedTriggers || completions != 1 {
		t.Errorf("it was completed %d times", completions)
	}
	_, err := h.Load(t.Context(), "redy")
	wantError(t, err, `did you mean "ready"`)

	job.Train, job.Out = []core.Document{marked("[died|Own]")}, "ready"
	must(h.Train(t.Context(), job))(t)
	wantFound(t, load(t, h, "ready"), map[string]string{diedText: "died|Own"})
}

func TestAModelLoadsFromTheHubByNameAndRevision(t *testing.T) {
	h, job := smallModel(t)
	commit := strings.Repeat("ab", 20)
	requests := 0
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests++
		path := strings.Replace(r.URL.Path, "/"+commit+"/", "/v2/", 1)
		data, err := os.ReadFile(filepath.Join(job.Out, strings.TrimPrefix(path, "/lab/deaths/resolve/v2/")))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("X-Repo-Commit", commit)
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(data)))
		w.Header().Set("Content-Length", fmt.Sprint(len(data)))
		_, _ = w.Write(data)
	}))
	defer hub.Close()
	t.Setenv("HF_ENDPOINT", hub.URL)
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "")
	t.Setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
	t.Chdir(t.TempDir())
	wantFound(t, load(t, h, "lab/deaths@v2"), map[string]string{diedText: diedTriggers})
	_, err := h.Load(t.Context(), "lab/other")
	wantError(t, err, "there is no folder or file lab/other, and huggingface.co gave no Evoke model")

	before := requests
	load(t, h, "lab/deaths@v2")
	check(t, os.Mkdir("models", 0o777))
	_, err = h.Load(t.Context(), "models/mistyped")
	wantError(t, err, "not a model's folder")
	if requests != before {
		t.Errorf("the hub was asked %d more times", requests-before)
	}
}

func TestTheCardDescribesTheModelAndAnEditedOneIsNotLost(t *testing.T) {
	h, job := smallModel(t)
	card := must(h.Card(t.Context(), job.Out))(t)
	parts := []string{`Types (1): \<Die\*\>.`, "1 sentences, with 4 words and 1 triggers", "| memorize | 1 |"}
	for _, part := range parts {
		if !strings.Contains(card, part) {
			t.Errorf("the card lacks %q:\n%s", part, card)
		}
	}
	job.Overwrite = true
	must(h.Train(t.Context(), job))(t)
	load(t, h, writeFile(t, "before.evoke", string(packed(t, h, job.Out)))) // the cache now has the plain card
	check(t, os.WriteFile(filepath.Join(job.Out, "README.md"), []byte(card+"My licence."), 0o666))
	_, err := h.Train(t.Context(), job)
	wantError(t, err, "README.md", "move it first")
	file := writeFile(t, "model.evoke", string(packed(t, h, job.Out)))
	if card := must(h.Card(t.Context(), file))(t); !strings.HasSuffix(card, "My licence.") {
		t.Errorf("the packed card is:\n%s", card)
	}
}
