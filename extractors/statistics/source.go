package statistics

import (
	"context"
	"strings"

	"github.com/evoke-nlp/evoke/sdk/vectors"
)

func (x *statistics) openSource(ctx context.Context) (vectors.Source, error) {
	if x.Vectors == "" {
		return vectors.FromEncoder(ctx, x.Model)
	}
	if x.usesUnseenVectors() {
		return vectors.ReadFile(ctx, x.Vectors, func(string) bool { return true })
	}
	wanted := map[string]bool{}
	for _, word := range x.counts.Words {
		wanted[word] = true
		wanted[strings.ToLower(word)] = true
	}
	return vectors.ReadFile(ctx, x.Vectors, func(word string) bool { return wanted[word] })
}

func (x *statistics) loadSource(ctx context.Context, dir string) (vectors.Source, error) {
	if x.Vectors == "" {
		return vectors.LoadEncoder(ctx, dir)
	}
	return vectors.LoadFile(ctx, dir)
}
