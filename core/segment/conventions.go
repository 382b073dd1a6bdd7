package segment

import "github.com/evoke-nlp/evoke/core"

// Conventions are the ways in which a corpus's tokens differ from Evoke's own. A model
// stores them as JSON, and splits raw text by them. A nil *Conventions has no differences.
type Conventions struct{}

// Learn returns the conventions of a training corpus. It returns nil if the corpus gives
// no tokens of its own, or if they agree with Evoke's.
func Learn(train []core.Document) *Conventions { return nil }

func (c *Conventions) has(string) bool { return false }

func (c *Conventions) regroup(_ string, tokens []lexeme) []lexeme { return tokens }
