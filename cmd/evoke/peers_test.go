//go:build peers

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/evoke-nlp/evoke/internal/peer"
	"github.com/evoke-nlp/evoke/internal/tiny"
)

// withPython puts the shell into a new virtual environment that sees the peers' packages.
func (s *shell) withPython() (sdk string) {
	const site = ` -c 'import site; print(site.getsitepackages()[0])'`
	sdk, _ = filepath.Abs("../../sdk/python")
	s.run(peer.Python() + " -m venv ../venv; " + peer.Python() + site + ` > "$(../venv/bin/python` + site +
		`)/peers.pth"`)
	s.env += ". " + s.clone + "/../venv/bin/activate; export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1\n"
	return sdk
}

func TestScaffoldsInPython(t *testing.T) {
	s := newShell(t)
	s.withPython()
	s.scaffolds("python", "sed -i s/4096/2048/ evoke_plugin_endings.py")
}

func TestMistakesInAPythonPlugin(t *testing.T) {
	s := newShell(t)
	s.withPython()
	s.run("evoke plugins new my-statistical --lang python --kind statistical; cd ../my-statistical; " +
		"pip install ./evoke-sdk -e .")
	// The plugin is installed in place, so each edit shows at once.
	edit := func(from, to, command string) string {
		const module = "evoke_plugin_my_statistical.py"
		return s.run(fmt.Sprintf("cd ../my-statistical; cp %s kept; sed -i 's/%s/%s/' %[1]s\n%[4]s; mv kept %[1]s",
			module, from, to, command))
	}
	const kit = "evoke plugins test my-statistical"
	s.want(edit(`^import evoke`, `print("before")\nimport evoke\nprint("after", flush=True)`, kit),
		`ok +saving and loading`)
	s.want(edit(`^        own = `, `        print("stray"); own = 1 \/ 0 or `, "! "+kit), `FAILED shapes`,
		`evoke_plugin_my_statistical.py", line \d+, in extract`, `ZeroDivisionError`)
	s.want(edit(`^        own = `, `        import sys; print("enough"); own = sys.exit(2) or `, "! "+kit),
		`its process died`, `enough`)
	s.want(edit(`^    least = `, `    state = {}\n    least = `,
		"sed -i 's/self.state/type(self).state/' evoke_plugin_my_statistical.py; ! "+kit), `FAILED saving and loading`,
		`to mend it`)
	s.want(s.run(`mkfifo ../said; EVOKE_CACHE=$(mktemp -d) evoke-plugin-my-statistical --debug 2> ../said &
		trap "kill $!" EXIT; exec 3< ../said; read -r -u 3; read -r -u 3; eval "$REPLY"; evoke plugins list; `+kit),
		`my-statistical +statistical +1 +attached`, `ok +seeds`)
}

func TestAPriorInPython(t *testing.T) {
	s := newShell(t)
	s.withPython()
	s.run(`evoke plugins new my-prior --lang python; cd ../my-prior; pip install ./evoke-sdk -e .
		sed -i 's/return \(self.table.*\)/return evoke.nn.Rows(\1, prior=True)/' evoke_plugin_my_prior.py`)
	s.want(s.run("! evoke plugins test my-prior"), `FAILED shapes`, `its prior is 16 wide`, `each of the 5 labels`)
	s.want(s.run("evoke plugins test my-prior --set my-prior.width=5"), `ok +saving and loading`)
}

func TestTheBuiltInPythonPluginAndTheEncoderExamplePassTheKit(t *testing.T) {
	s := newShell(t)
	sdk := s.withPython()
	copies := map[string]string{sdk: "sdk", "../../examples/plugins/evoke-plugin-encoder": "encoder"}
	for from, to := range copies { // pip builds in place
		if err := os.CopyFS(filepath.Join(s.clone, to), os.DirFS(from)); err != nil {
			t.Fatal(err)
		}
	}
	s.want(s.run("pip install './sdk[nn]' ./encoder; evoke plugins test encoder --set encoder.model="+
		tiny.Path("bert")), `ok +gradients`)
	s.want(s.run("evoke plugins test spacy"), `ok +independence`)
}
