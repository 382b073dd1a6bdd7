// Package datasets downloads open corpora from their source repositories, and lays
// their splits out.
package datasets

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// A Dataset is some files of one commit of a repository on GitHub.
type Dataset struct {
	Name, About, Credit, Licence string
	Repository, Commit           string
	// Extension follows the names of the splits train, dev and test, unless they are folders.
	Extension string

	// place returns where a file of the repository goes, or "" if it is not wanted.
	place func(file string) string
	// digest is the SHA-256 of what sha256sum prints for the placed files in order of name.
	digest string
}

// All lists the corpora that can be downloaded.
var All = []Dataset{
	{
		Name: "litbank", About: "100 works of fiction; one type",
		Credit:     "Sims, Park and Bamman, Literary Event Detection (ACL 2019), with that paper's split",
		Licence:    "CC BY 4.0",
		Repository: "dbamman/litbank", Commit: "3e50db0ffc033d7ccbb94f4d88f6b99210328ed8",
		place: placeLitBank, digest: "a35fcc876b07f9933b63aac1d68ed399be9159b4a4c314d47fea53361d500140",
	},
	{
		Name: "mlee", About: "262 biomedical abstracts; 29 types",
		Credit: "Pyysalo, Ohta, Miwa, Cho, Tsujii and Ananiadou, " +
			"Event extraction across multiple levels of biological organization (Bioinformatics, 2012)",
		Licence:    "CC BY-NC-SA 3.0, so not for commercial use; the abstracts are from PubMed",
		Repository: "P-KB-O/bio-ee-baseline", Commit: "b380919e092e40be3c81dfabd171cc8d9f2bb094",
		place: placeMLEE, digest: "aa9ec4b5e3ba877ae28958c637f00faa0afc6beaac1ed85487a723ffd60a2aa5",
	},
	{
		Name: "phee", About: "4,827 sentences of drug case reports; two types",
		Credit:     "Sun et al., PHEE: A Dataset for Pharmacovigilance Event Extraction from Text (EMNLP 2022)",
		Licence:    "MIT; the sentences are from published case reports",
		Repository: "ZhaoyueSun/PHEE", Commit: "41489b08675d0b63a1eb7cd4f2d1946952833eb1", Extension: ".json",
		place: placePHEE, digest: "a6aba7a2fbe5061c49ce4779ed08bd62e7c940f59ce3f8a262e361b0c27735cb",
	},
}

// Named returns the dataset of that name.
func Named(name string) (Dataset, error) {
	var names []string
	for _, d := range All {
		if strings.EqualFold(d.Name, name) {
			return d, nil
		}
		names = append(names, d.Name)
	}
	return Dataset{}, fmt.Errorf("there is no corpus %q to download%s\n  valid corpora: %s",
		name, core.Suggest(name, names), strings.Join(names, ", "))
}

// Terms returns the credit, the licence and the source, a line each.
func (d Dataset) Terms() string {
	return fmt.Sprintf("credit:  %s\nlicence: %s\nsource:  https://github.com/%s/tree/%s",
		d.Credit, d.Licence, d.Repository, d.Commit)
}

// placeLitBank goes by each book's number at Project Gutenberg, which starts its name.
func placeLitBank(file string) string {
	dir, name := path.Split(file)
	book, _, _ := strings.Cut(name, "_")
	switch {
	case dir != "events/tsv/":
		return ""
	case slices.Contains(strings.Fields("60 74 77 351 543 550 1206 1400 2775 2891"), book):
		return "dev/" + name
	case slices.Contains(strings.Fields(`44 62 84 110 145 155 158 160 208 209 215 271 434 472 521 541 711 766 768 974
		1023 1064 1342 1695 2084 2166 9830 11231 16357 41286`), book):
		return "test/" + name
	}
	return "train/" + name
}

func placeMLEE(file string) string {
	const root = "data/MLEE-1.0.2-rev1/"
	dir, name := path.Split(file)
	splits := map[string]string{
		root + "standoff/development/train/": "train/",
		root + "standoff/development/test/":  "dev/",
		root + "standoff/test/test/":         "test/",
	}
	split, ok := splits[dir]
	if !ok && file != root+"LICENSE" {
		return ""
	}
	return split + name
}

func placePHEE(file string) string {
	places := map[string]string{
		"LICENSE":              "LICENSE",
		"data/eeqa/train.json": "train.json",
		"data/eeqa/dev.json":   "dev.json",
		"data/eeqa/test.json":  "test.json",
	}
	return places[file]
}
