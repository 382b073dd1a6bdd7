// Package evoke is the root of a framework for event detection. To tag text from a Go
// program, see package host; to write a plugin, package sdk.
package evoke

import "embed"

// SDK holds the source that a plugin is built with. The module is not published, so a new
// plugin gets a copy.
//
//go:embed LICENSE go.mod go.sum core/*.go internal/usage/*.go internal/wire/*.go internal/wire/pb/*.go
//go:embed internal/fetch/*.go internal/install/*.go
//go:embed sdk/*.go sdk/cache sdk/conformance sdk/hub sdk/learn sdk/torch
//go:embed sdk/pretrained/*.go sdk/tokenizer/*.go sdk/encoder/*.go
//go:embed sdk/python/pyproject.toml sdk/python/evoke/*.py sdk/python/evoke/protocol.binpb sdk/python/evoke/py.typed
var SDK embed.FS
