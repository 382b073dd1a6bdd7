//go:build peers

package models_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/models"
	"github.com/evoke-nlp/evoke/plugins"
)

// This needs the hub, or its cache.
func TestGeneralFindsWholeEvents(t *testing.T) {
	if size := len(models.Ready()["general"].Archive); size > 15e6 {
		t.Errorf("the archive has %d bytes", size)
	}
	h := host.Host{Plugins: plugins.Builtin(), Ready: models.Ready()}
	model, err := h.Load(t.Context(), "general")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = model.Close() }()
	for text, want := range map[string]string{
		"Police arrested two men on Friday.": "arrested:Arrest Agent=Police Patient=two men Time=on Friday",
		"They met in Geneva.":                "met:Event Agent=They Place=in Geneva",
		"The mayor didn't resign.":           "resign:Event negated Agent=The mayor",
		"Gunmen killed the U.N. envoy.":      "killed:Killing Agent=Gunmen Patient=the U.N. envoy",
		"She is tall and has a dog.":         "",
	} {
		tagged, err := model.Tag(t.Context(), core.Document{Text: text})
		if err != nil {
			t.Fatal(err)
		}
		var parts []string
		for _, e := range tagged[0].Triggers {
			parts = append(parts, e.Text+":"+e.Type)
			for name := range e.Attributes.Held() {
				parts = append(parts, name)
			}
			for _, a := range e.Arguments {
				parts = append(parts, fmt.Sprintf("%s=%s", a.Role, a.Text))
			}
		}
		if got := strings.Join(parts, " "); got != want {
			t.Errorf("in %q:\n got %s\nwant %s", text, got, want)
		}
	}
}
