package client

import (
	"encoding/json"
	"io"
	"sync"
)

// A Reply sends what the client should know of its request. Many goroutines may use it at once.
type Reply struct {
	mu      sync.Mutex
	encoder *json.Encoder
}

func newReply(w io.Writer) *Reply {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return &Reply{encoder: encoder}
}

func (r *Reply) send(kind string, value any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = r.encoder.Encode(map[string]any{kind: value}) // it fails only if the client has gone, and its requests end too
}

// Notice sends a line for the user.
func (r *Reply) Notice(line string) { r.send("notice", line) }

// Progress says how much of a total is done.
func (r *Reply) Progress(label string, done, total int) {
	r.send("progress", map[string]any{"label": label, "done": done, "total": total})
}

func (r *Reply) finish(result any, err error) {
	if err != nil {
		r.send("error", err.Error())
		return
	}
	r.send("result", result)
}
