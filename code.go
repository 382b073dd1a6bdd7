package evoke

import "embed"

// Code holds the source of everything that trains and tags. An experiment hashes the packages
// that a run uses, so that the run is made again when one of them changes, and not otherwise.
//
//go:embed go.mod annotators arguments core discriminators extractors host internal sdk
var Code embed.FS
