package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/evoke-nlp/evoke/internal/tiny"
	"github.com/evoke-nlp/evoke/sdk/cache"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"evoke": main}) }

// TestScripts runs the command as a user would, by the scripts in testdata.
func TestScripts(t *testing.T) {
	if _, err := torch.Load(t.Context()); err != nil { // here, where the installer has its environment
		t.Fatal(err)
	}
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		dir, err := cache.Dir()
		env.Setenv("EVOKE_CACHE", dir)
		env.Setenv("EVOKE_LIBTORCH", os.Getenv("EVOKE_LIBTORCH"))
		env.Setenv("HF_HUB_OFFLINE", "1")
		env.Setenv("TMPDIR", os.TempDir()) // a socket's path must be short
		env.Setenv("BERT", tiny.Path("bert"))
		env.Setenv("EXAMPLES", filepath.Join(here, "../../examples"))
		return err
	}})
}
