package host

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/examples/news"
	"github.com/evoke-nlp/evoke/host/internal/store"
	"github.com/evoke-nlp/evoke/host/pipeline"
	"github.com/evoke-nlp/evoke/internal/usage"
	"github.com/evoke-nlp/evoke/sdk"
)

// unruly is an outside extractor that misbehaves from its second batch on.
type unruly struct {
	Fault string `toml:"fault" help:"what it does"`
	calls int
}

func serveUnruly() {
	sdk.Serve(sdk.Semantic[unruly]{Name: "unruly", Version: os.Getenv("UNRULY_VERSION"), Doc: "a test"})
}

func (x *unruly) Extract(_ context.Context, batch *core.Batch) (*core.Block, error) {
	block := &core.Block{Width: 1, Values: make([]float32, batch.Words())}
	if x.calls++; x.calls < 2 || x.Fault == "" {
		return block, nil
	}
	fmt.Println("famous last words")
	time.Sleep(100 * time.Millisecond)
	switch x.Fault {
	case "crash":
		os.Exit(3)
	case "hang":
		time.Sleep(time.Hour)
	case "nan":
		block.Values[0] = float32(math.NaN())
	case "rows":
		block.Values = block.Values[1:]
	case "width":
		block.Width, block.Values = 2, append(block.Values, block.Values...)
	}
	return block, nil
}

// install puts a shell script into a new plugin folder, as the plugin "unruly". Each time
// it runs, it leaves a child of its own, and notes both their ids in the file pids.
func install(t *testing.T, script string) (pids string) {
	dir := t.TempDir()
	pids = filepath.Join(dir, "pids")
	script = strings.ReplaceAll(script, "SERVE", fmt.Sprintf("exec %q unruly", must(os.Executable())(t)))
	script = fmt.Sprintf("#!/bin/sh\nsleep 600 &\necho $$ $! >> %q\n%s\n", pids, script)
	check(t, os.WriteFile(filepath.Join(dir, "evoke-plugin-unruly"), []byte(script), 0o777))
	t.Setenv("EVOKE_PLUGINS", dir)
	return pids
}

func trainUnruly(t *testing.T, h *Host, out, fault string) error {
	file := filepath.Join(t.TempDir(), "p.toml")
	const text = "extractor = [{plugin = 'unruly', fault = %q}]\ndiscriminator.plugin = 'joint'\ntraining.epochs = 1"
	check(t, os.WriteFile(file, fmt.Appendf(nil, text, fault), 0o666))
	p, err := h.Pipeline(t.Context(), file)
	if err == nil {
		train := must(news.Read(t.Context()))(t).Train
		_, err = h.Train(t.Context(), Job{Pipeline: p, Train: train, Out: out, Overwrite: true})
	}
	return err
}

// shortTemp makes the temporary folder a new one, short enough for sockets.
func shortTemp(t *testing.T) string {
	dir := must(os.MkdirTemp("", ""))(t)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	t.Setenv("TMPDIR", dir)
	return dir
}

func TestAPluginThatMisbehaves(t *testing.T) {
	h, out := inProcess(), filepath.Join(t.TempDir(), "model")
	install(t, "SERVE")
	check(t, trainUnruly(t, h, out, ""))
	before := must(store.Read(out))(t)
	sockets := shortTemp(t)
	const words = "famous last words"
	for _, c := range []struct{ script, fault, want, output string }{
		{"SERVE", "crash", "its process died (exit status 3)", words},
		{"SERVE", "hang", "it hung: for 2s", words},
		{"SERVE", "nan", "its block holds NaN", words},
		{"SERVE", "rows", "rows of 1 need", words},
		{"SERVE", "width", "an earlier one was 1 wide", words},
		{"echo hello; SERVE", "", `it printed "hello" before its handshake`, ""},
		{"echo no libfoo >&2; exit 1", "", "it ended before its handshake", "no libfoo"},
		{"echo thinking >&2; sleep 600", "", "it hung", "thinking"},
		{"echo '1|2|unix|x|grpc'; sleep 600", "", "it speaks version 2 of the plugin protocol, " +
			"and this Evoke speaks version 1", ""},
		{"echo '1|1|tcp|127.0.0.1:0|grpc'; sleep 600", "", "must use a Unix socket", ""},
	} {
		pids := install(t, c.script)
		t.Setenv("EVOKE_PLUGIN_TIMEOUT", "")
		if strings.Contains(c.want, "hung") {
			t.Setenv("EVOKE_PLUGIN_TIMEOUT", "2s")
		}
		wantError(t, trainUnruly(t, h, out, c.fault), `plugin "unruly"`, c.want, c.output)
		for field := range strings.FieldsSeq(string(must(os.ReadFile(pids))(t))) {
			pid := must(strconv.Atoi(field))(t)
			deadline := time.Now().Add(time.Minute)
			for ; usage.Of(pid).Allocated > 0; time.Sleep(10 * time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatalf("%+v leaves process %s", c, field)
				}
			}
		}
		left, _ := filepath.Glob(filepath.Join(sockets, "plugin-dir*"))
		if len(left) > 0 || exists(out+store.WorkspaceSuffix) || must(store.Read(out))(t).ID != before.ID {
			t.Errorf("%+v leaves %v, or has touched the model", c, left)
		}
	}
}

func TestOnlyItsOwnerReachesAPluginsSocket(t *testing.T) {
	dir := shortTemp(t)
	check(t, os.Chmod(dir, 0o755))
	defer syscall.Umask(syscall.Umask(0))
	process := must(withProcesses(t).registry().Start(t.Context(), &pipeline.Component{Plugin: "memorize"}))(t)
	defer func() { check(t, process.(io.Closer).Close()) }()
	socket := must(filepath.Glob(filepath.Join(dir, "*", "*")))(t)[0]
	if mode := must(os.Stat(filepath.Dir(socket)))(t).Mode().Perm(); mode != 0o700 {
		t.Errorf("its folder has the mode %o", mode)
	}
	if os.Getuid() == 0 { // who can also try it as someone else
		for path, want := range map[string]bool{filepath.Dir(socket): true, socket: false} {
			look := exec.Command("test", "-e", path)
			look.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
			if err := look.Run(); (err == nil) != want {
				t.Errorf("another user, on %s: %v", path, err)
			}
		}
	}
}

func TestWherePluginsAreFound(t *testing.T) {
	h, out := inProcess(), filepath.Join(t.TempDir(), "model")
	t.Setenv("UNRULY_VERSION", "7")
	dir := filepath.Dir(install(t, "SERVE"))
	check(t, trainUnruly(t, h, out, ""))

	t.Setenv("UNRULY_VERSION", "8")
	t.Setenv("EVOKE_PLUGINS", t.TempDir())
	path := os.Getenv("PATH")
	t.Setenv("PATH", dir+":"+path)
	ctx, said := listen(t)
	check(t, must(h.Load(ctx, out))(t).Close())
	if !strings.Contains(said(), `version "7" of plugin "unruly", but version "8" is installed`) {
		t.Errorf("it said: %s", said())
	}

	check(t, os.Link(filepath.Join(dir, "evoke-plugin-unruly"), filepath.Join(out, "evoke-plugin-unruly")))
	t.Chdir(out)
	t.Setenv("PATH", ".::"+path)
	for _, folder := range []string{t.TempDir(), "."} {
		t.Setenv("EVOKE_PLUGINS", folder)
		_, err := h.Load(t.Context(), out)
		wantError(t, err, `was trained with version "7" of plugin "unruly"`, "evoke-plugin-unruly")
	}
}

func TestAttachingToAPluginThatRunsByItself(t *testing.T) {
	plugin := exec.CommandContext(t.Context(), must(os.Executable())(t), "unruly", "--debug")
	plugin.Env = append(os.Environ(), "EVOKE_CACHE="+shortTemp(t))
	lines := bufio.NewScanner(must(plugin.StderrPipe())(t))
	check(t, plugin.Start())
	for lines.Scan() && !strings.Contains(lines.Text(), "EVOKE_ATTACH=") {
	}
	t.Setenv("EVOKE_ATTACH", strings.Split(lines.Text(), "'")[1])
	h, out := inProcess(), filepath.Join(t.TempDir(), "model")
	check(t, trainUnruly(t, h, out, ""))
	model := must(h.Load(t.Context(), out))(t)
	must(model.Tag(t.Context(), core.Document{Text: "It is still there."}))(t)
	_, err := h.Load(t.Context(), out)
	wantError(t, err, "only one component")
	check(t, model.Close())

	check(t, plugin.Process.Signal(os.Interrupt))
	check(t, plugin.Wait())
	wantError(t, trainUnruly(t, h, out, ""), "nothing answers at", "--debug")
}

func TestAnInstalledPluginHidesABuiltInOfItsName(t *testing.T) {
	install(t, "SERVE")
	builtIn := sdk.Semantic[unruly]{Name: "unruly", Version: "built in", Doc: "a test"}
	t.Setenv("UNRULY_VERSION", "installed")
	h := inProcess()
	h.Plugins = append(h.Plugins, builtIn)
	defer func() { check(t, h.Close()) }()
	p := must(h.Pipeline(t.Context(), "crf", "lexical.plugin=unruly"))(t)
	if got := p.Extractors[0].Version; got != "installed" {
		t.Errorf("got the version %q", got)
	}
}
