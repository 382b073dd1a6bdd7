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

// pipelineSettings returns the distinct pipelines of a system's runs, as text.
func pipelineSettings(s *analysis.System) (texts []string, err error) {
	for _, run := range s.Runs {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false) // the template does
		settings := map[string]any{"pipeline": run.Spec.Pipeline, "host": run.Spec.Host, "plugins": run.Spec.Code}
		if err := encoder.Encode(settings); err != nil {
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

// hasVerdicts reports whether anything is compared. If not, the page opens with the scores.
func hasVerdicts(r *analysis.Results) bool {
	return slices.ContainsFunc(r.Datasets, func(d *analysis.Dataset) bool { return len(d.Comparisons) > 0 })
}

type verdictView struct{ Class, Verdict, Evidence string }

func verdicts(d *analysis.Dataset) (views []verdictView) {
	for _, c := range d.Compared(analysis.F1) {
		verdict, evidence := Sentence(c)
		views = append(views, verdictView{verdictClasses[c.Verdict], verdict, evidence})
	}
	return views
}

func writeHTML(out io.Writer, r *analysis.Results) error {
	sum := sha256.Sum256([]byte(script))
	policy := "default-src 'none'; style-src 'unsafe-inline'; " +
		"script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	page, err := template.New("report.html").Funcs(template.FuncMap{
		"about":            About,
		"warnings":         Warnings,
		"hasVerdicts":      hasVerdicts,
		"verdicts":         verdicts,
		"headline":         headline,
		"details":          details,
		"fitToPage":        fitToPage,
		"unbreakable":      unbreakable,
		"differencePlot":   differencePlot,
		"scorePlot":        scorePlot,
		"epochPlot":        epochPlot,
		"fractionPlots":    fractionPlots,
		"pipelineSettings": pipelineSettings,
		"machines":         machines,
		"add":              func(a, b int) int { return a + b },
		"style":            func() template.CSS { return template.CSS(style) },
		"script":           func() template.JS { return template.JS(script) },
		"policy":           func() string { return policy },
	}).ParseFS(templates, "page/*.html")
	if err != nil {
		return err
	}
	return page.Execute(out, r)
}
