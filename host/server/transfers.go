package server

import (
	"container/list"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	// longestSilence is how long a client may send or read nothing in the middle of a request or an answer.
	longestSilence = 10 * time.Second
	// longestTransfer is how long it may take over the whole of either.
	longestTransfer = time.Minute
	// writeBytes is how much of an answer a client must read to count as not silent.
	writeBytes = 32 << 10
)

// transfers keeps slow clients from holding up others. A request whose body is still arriving, or
// whose answer is being sent, has no place in the model's queue. It holds memory, though, so there
// is a limit to such transfers. At the limit, a new one cuts off the one that has been silent longest.
type transfers struct {
	limit  int
	mu     sync.Mutex
	active list.List // of *transfer, with the longest silent first
}

// A transfer is a body being read, or an answer being written.
type transfer struct {
	all *transfers
	// setDeadline is the connection's, for reading or writing. It fails only if that has closed.
	setDeadline func(time.Time) error
	latestEnd   time.Time
	place       *list.Element // nil once it has ended or been cut off
}

func (ts *transfers) count() int {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.active.Len()
}

func (ts *transfers) begin(setDeadline func(time.Time) error) *transfer {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.active.Len() >= ts.limit {
		stalled := ts.active.Remove(ts.active.Front()).(*transfer)
		stalled.place = nil
		_ = stalled.setDeadline(time.Now())
	}
	t := &transfer{all: ts, setDeadline: setDeadline, latestEnd: time.Now().Add(longestTransfer)}
	t.place = ts.active.PushBack(t)
	return t
}

// renew gives the client time for its next bytes.
func (t *transfer) renew() {
	t.all.mu.Lock()
	defer t.all.mu.Unlock()
	if t.place == nil {
		return
	}
	t.all.active.MoveToBack(t.place)
	_ = t.setDeadline(time.Now().Add(min(longestSilence, time.Until(t.latestEnd))))
}

func (t *transfer) end() {
	t.all.mu.Lock()
	defer t.all.mu.Unlock()
	if t.place != nil {
		t.all.active.Remove(t.place)
		t.place = nil
	}
}

// An upload is a body that renews its transfer as it is read.
type upload struct {
	*transfer
	body io.Reader
}

func (u upload) Read(p []byte) (int, error) {
	u.renew()
	return u.body.Read(p)
}

// read returns all of a request's body. A client that stalls gets [os.ErrDeadlineExceeded].
func (ts *transfers) read(w http.ResponseWriter, body io.Reader) ([]byte, error) {
	t := ts.begin(http.NewResponseController(w).SetReadDeadline)
	data, err := io.ReadAll(upload{t, body})
	t.end()
	if err == nil {
		_ = t.setDeadline(time.Time{}) // else it would cancel the request while the model works
	}
	return data, err
}

// write sends an answer, or the next part of one.
func (ts *transfers) write(w http.ResponseWriter, data []byte) error {
	t := ts.begin(http.NewResponseController(w).SetWriteDeadline)
	defer t.end()
	for chunk := range slices.Chunk(data, writeBytes) {
		t.renew()
		if _, err := w.Write(chunk); err != nil {
			return err
		}
	}
	return nil
}
