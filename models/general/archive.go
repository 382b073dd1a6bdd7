package main

import (
	"archive/zip"
	"bytes"
	"context"
	"io/fs"
	"os"

	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/models"
)

// writeArchive packs the model as package models carries it: compressed, and with zeros for its embeddings.
func writeArchive(ctx context.Context, h *host.Host, model, path string) error {
	var whole, small bytes.Buffer
	if err := h.Pack(ctx, model, &whole); err != nil {
		return err
	}
	packed, err := zip.NewReader(bytes.NewReader(whole.Bytes()), int64(whole.Len()))
	if err != nil {
		return err
	}
	archive := zip.NewWriter(&small)
	for _, file := range packed.File {
		if err := addFile(archive, packed, file.Name); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return os.WriteFile(path, small.Bytes(), 0o666)
}

func addFile(archive *zip.Writer, packed fs.FS, name string) error {
	data, err := fs.ReadFile(packed, name)
	if err != nil {
		return err
	}
	if name == models.WeightsFile {
		table, err := models.Embeddings(data)
		if err != nil {
			return err
		}
		clear(table)
	}
	entry, err := archive.Create(name)
	if err != nil {
		return err
	}
	_, err = entry.Write(data)
	return err
}
