package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/host/analysis"
)

var (
	//go:embed page/*.html
	templates embed.FS
	//go:embed page/report.css
	style string
	//go:embed page/report.js
	script string
)

// recipes returns the distinct pipelines of a system's runs, as text.
func recipes(s *analysis.System) (texts []string, err error) {
	for _, run := range s.Runs {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false) // the template does
		if err := encoder.Encode(map[string]any{"pipeline": run.Spec.Pipeline, "outside_plugins": run.Spec.Code}); err != nil {
			return nil, err
		}
		if !slices.Contains(texts, text.String()) {
			texts = append(texts, text.String())
		}
	}
	return texts, nil
}

func machines(r *analysis.Results) (names []string) {
	for _, d := range r.Datasets {
		for _, s := range d.Systems {
			for _, run := range s.Runs {
				names = append(names, run.Machine.String())
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func fractionPlots(r *analysis.Results) (plots []*linePlot) {
	for i, d := range r.Datasets {
		if i > 0 && r.Datasets[i-1].Corpus == d.Corpus {
			continue
		}
		if p := fractionPlot(r, d.Corpus); p != nil {
			plots = append(plots, p)
		}
	}
	return plots
}

type verdictView struct{ Class, Verdict, Evidence string }

func verdicts(d *analysis.Dataset) (views []verdictView) {
	for _, c := range d.Compared(analysis.F1) {
		verdict, evidence := Sentence(c)
		views = append(views, verdictView{class(c.Verdict), verdict, evidence})
	}
	return views
}

func writeHTML(out io.Writer, r *analysis.Results) error {
	sum := sha256.Sum256([]byte(script))
	page, err := template.New("report.html").Funcs(template.FuncMap{
		"about": About, "unfinished": Unfinished, "verdicts": verdicts, "headline": headline, "details": details,
		"differencePlot": differencePlot, "scorePlot": scorePlot, "epochPlot": epochPlot, "fractionPlots": fractionPlots,
		"recipes": recipes, "machines": machines,
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		"policy": func() string {
			return "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
		},
	}).ParseFS(templates, "page/*.html")
	if err != nil {
		return err
	}
	return page.Execute(out, r)
}
