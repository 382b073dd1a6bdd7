package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/evoke-nlp/evoke/host/analysis"
	"github.com/evoke-nlp/evoke/host/experiment"
)

// Page is the name of the report that is for sending to people.
const Page = "report.html"

// Write puts every form of the results into an experiment's folder.
func Write(store experiment.Store, r *analysis.Results) (err error) {
	for name, write := range map[string]func(io.Writer, *analysis.Results) error{
		Page: writeHTML, "results.json": writeJSON, "results.md": writeMarkdown, "results.tex": writeLaTeX,
		"scores.csv": writeScores, "comparisons.csv": writeComparisons, "runs.csv": writeRuns,
	} {
		var text bytes.Buffer
		failure := write(&text, r)
		if failure == nil {
			failure = store.Write(name, text.Bytes())
		}
		err = errors.Join(err, failure)
	}
	return err
}

func writeJSON(out io.Writer, r *analysis.Results) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", " ")
	return encoder.Encode(r)
}
