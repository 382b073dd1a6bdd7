package report

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/host/analysis"
)

func mapped[From, To any](cells []From, f func(From) To) []To {
	out := make([]To, len(cells))
	for i, cell := range cells {
		out[i] = f(cell)
	}
	return out
}

var (
	breaks = regexp.MustCompile(`[\p{Cc}\p{Zl}\p{Zp}]+`)
	markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$#@]|://|^[-+=]")
)

func markdown(text string) string {
	return markup.ReplaceAllString(breaks.ReplaceAllString(text, " "), `\$0`)
}

func writeMarkdown(out io.Writer, r *analysis.Results) error {
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n", markdown(r.Title))
	for _, warning := range Warnings(r) {
		fmt.Fprintf(&text, "\n%s\n", markdown(warning))
	}
	for _, d := range r.Datasets {
		fmt.Fprintf(&text, "\n## %s\n\n%s\n\n", markdown(d.Name), About(d))
		for _, c := range d.Compared(analysis.F1) {
			verdict, evidence := Sentence(c)
			fmt.Fprintf(&text, "- **%s** %s\n", markdown(verdict), markdown(evidence))
		}
		for _, t := range slices.Concat(headline(d), details(r, d)) {
			fmt.Fprintf(&text, "\n### %s\n\n%s\n\n", t.Title, markdown(t.Note))
			for i, row := range t.Rows {
				fmt.Fprintf(&text, "| %s |\n", strings.Join(mapped(row, markdown), " | "))
				if i == 0 {
					fmt.Fprintf(&text, "|%s%s\n",
						strings.Repeat(" --- |", t.Text), strings.Repeat(" ---: |", len(row)-t.Text))
				}
			}
		}
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// A row must not start with [ or *, which the line break before it would take as its own.
var latexEscapes = strings.NewReplacer(
	`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "$", `\$`, "&", `\&`, "#", `\#`, "_", `\_`, "%", `\%`,
	"~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
	"[", "{[}", "]", "{]}", "*", "{*}", "±", `$\pm$`, "†", `$\dagger$`, "–", "--",
	"²", `\textsuperscript{2}`, "⁻", `\textsuperscript{--}`,
)

const shrinkToFit = `\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}`

func latex(text string) string { return latexEscapes.Replace(breaks.ReplaceAllString(text, " ")) }

func writeLaTeX(out io.Writer, r *analysis.Results) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%% %s\n%% These tables need \\usepackage{booktabs,graphicx}.\n", latex(r.Title))
	for _, d := range r.Datasets {
		warnings := strings.Join(slices.Concat(unfinished(r), datasetWarnings(d)), " ")
		for _, t := range slices.Concat(headline(d), details(r, d)) {
			fmt.Fprintf(&text, "\n\\begin{table*}\n\\centering\\small\n%s{%%\n\\begin{tabular}{%s%s}\n\\toprule\n",
				shrinkToFit, strings.Repeat("l", t.Text), strings.Repeat("r", len(t.Rows[0])-t.Text))
			for i, row := range t.Rows {
				cells := mapped(row, latex)
				if i > 0 {
					copy(cells[t.Text:], mapped(cells[t.Text:], strings.NewReplacer("--", "--", "-", "$-$").Replace))
				}
				fmt.Fprintf(&text, "%s \\\\\n", strings.Join(cells, " & "))
				if i == 0 {
					text.WriteString("\\midrule\n")
				}
			}
			caption := strings.TrimSpace(fmt.Sprintf("%s: %s. %s %s", d.Name, t.Title, t.Note, warnings))
			fmt.Fprintf(&text, "\\bottomrule\n\\end{tabular}}\n\\caption{%s}\n\\end{table*}\n", latex(caption))
		}
	}
	_, err := io.WriteString(out, text.String())
	return err
}
