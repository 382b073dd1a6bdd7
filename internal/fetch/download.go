package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/evoke-nlp/evoke/core"
)

// partialSuffix follows a file's path until the file is whole.
const partialSuffix = ".evoke-incomplete"

// A File is one to download.
type File struct {
	URL, Path string
	// Size is the file's length in bytes, and MaxSize the most that it may be. Either is 0 if unknown.
	Size, MaxSize int64
	// Check says what is wrong with the download at a path, if anything.
	Check func(path string) error
}

var (
	errCutShort = errors.New("the download was cut short")
	errTooLarge = errors.New("the download is larger than it should be")
)

// Download fetches a file, which appears at its path only once it has passed its check. What
// has come of an unfinished download is kept beside that path, and the next call goes on from
// there. The caller must keep other processes from downloading to the same path meanwhile.
func (c *Client) Download(ctx context.Context, file File) error {
	defer core.Waiting(ctx)()
	if err := os.MkdirAll(filepath.Dir(file.Path), 0o777); err != nil {
		return err
	}
	partial, err := os.OpenFile(file.Path+partialSuffix, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer partial.Close()

	d := &download{client: c, file: file, partial: partial}
	if d.length, err = partial.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	if err := d.run(ctx); err != nil {
		if d.length == 0 {
			_ = os.Remove(partial.Name()) // it is of no use to the next call
		}
		return err
	}
	if err := partial.Sync(); err != nil {
		return err
	}
	return os.Rename(partial.Name(), file.Path)
}

// A download is a file on its way.
type download struct {
	client  *Client
	file    File
	partial *os.File
	length  int64 // of partial
	resumed bool  // whether partial is made of several answers
}

// run completes the file and checks it. If parts of several answers do not make a good
// file, it tries once more from the start: the file may have changed between them.
func (d *download) run(ctx context.Context) error {
	for attempt := 0; ; attempt++ {
		err := d.complete(ctx)
		if err == nil {
			err = d.file.Check(d.partial.Name())
		} else if !errors.Is(err, errTooLarge) {
			return err
		}
		if err == nil {
			return nil
		}
		tryAgain := d.resumed && attempt == 0
		if discardErr := d.discard(); discardErr != nil || !tryAgain {
			return errors.Join(err, discardErr)
		}
	}
}

// complete asks for the rest of the file for as long as that gets it further.
func (d *download) complete(ctx context.Context) error {
	furthest, fruitless := d.length, 0
	for {
		err := d.fetchRest(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if d.length > furthest {
			furthest, fruitless = d.length, 0
		} else {
			fruitless++
		}
		if !errors.Is(err, errCutShort) || fruitless > retries {
			return err
		}
	}
}

func (d *download) discard() error {
	d.length, d.resumed = 0, false
	return d.partial.Truncate(0)
}

// fetchRest makes one request, and appends its answer.
func (d *download) fetchRest(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	response, err := d.requestRest(ctx)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	timeout := d.client.timeout()
	stalled := time.AfterFunc(timeout, func() { cancel(fmt.Errorf("nothing came for %v", timeout)) })
	defer stalled.Stop()
	buffer := make([]byte, 256<<10)
	for {
		stalled.Reset(timeout)
		n, readErr := response.Body.Read(buffer)
		if err := d.write(buffer[:n]); err != nil {
			return err
		}
		switch {
		case readErr == nil:
		case !errors.Is(readErr, io.EOF):
			return fmt.Errorf("%w after %d bytes: %w", errCutShort, d.length, readErr)
		case d.length < d.file.Size:
			return fmt.Errorf("%w after %d bytes of %d", errCutShort, d.length, d.file.Size)
		default:
			return nil
		}
	}
}

func (d *download) write(data []byte) error {
	n, err := d.partial.Write(data)
	d.length += int64(n)
	if limit := max(d.file.Size, d.file.MaxSize); limit > 0 && d.length > limit {
		return fmt.Errorf("%w (%d bytes)", errTooLarge, limit)
	}
	return err
}

// requestRest returns an answer whose body follows on from the partial file, which it
// empties if the server cannot send just the rest.
func (d *download) requestRest(ctx context.Context) (*http.Response, error) {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, d.file.URL, nil)
	if err != nil {
		return nil, err
	}
	ranged := d.length > 0
	if ranged {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", d.length))
	}
	response, err := d.client.do(request, nil)
	refusal, refused := errors.AsType[*StatusError](err)
	switch {
	case ranged && refused && refusal.Code == http.StatusRequestedRangeNotSatisfiable:
		return d.requestAll(ctx)
	case err != nil:
		return nil, err
	case response.StatusCode == http.StatusOK:
		return response, d.discard()
	case strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", d.length)):
		d.resumed = ranged
		return response, nil
	}
	_ = response.Body.Close() // of which nothing was read
	if ranged {
		return d.requestAll(ctx)
	}
	return nil, statusError(response)
}

func (d *download) requestAll(ctx context.Context) (*http.Response, error) {
	if err := d.discard(); err != nil {
		return nil, err
	}
	return d.requestRest(ctx)
}
