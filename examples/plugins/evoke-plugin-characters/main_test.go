package main

import (
	"testing"

	"github.com/evoke-nlp/evoke/sdk/conformance"
)

func TestConformance(t *testing.T) { conformance.Test(t, plugin, nil) }
