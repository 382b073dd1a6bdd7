package server

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
)

// post sends a request that may be shorter than it says, and reads nothing.
func (r *running) post(path string, length int, body string) net.Conn {
	conn, err := net.Dial("tcp", r.address)
	check(r.t, err)
	r.t.Cleanup(func() { _ = conn.Close() })
	const message = "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s"
	_, err = fmt.Fprintf(conn, message, path, length, body)
	check(r.t, err)
	return conn
}

func TestStalledUploadsDoNotBlockOthers(t *testing.T) {
	r := start(t, inProcess(), released+"memorize", Defaults)
	oldest := r.post("/v1/predict", 100, `{"text": "`)
	r.until("it is reading", func() bool { return r.metric("evoke_transfers_in_flight") == 1 })
	for range 259 {
		r.post("/v1/predict", 100, `{"text": "`)
	}
	cutOff, err := http.ReadResponse(bufio.NewReader(oldest), nil)
	check(t, err)
	check(t, cutOff.Body.Close())
	if cutOff.StatusCode != http.StatusRequestTimeout {
		t.Errorf("the oldest upload gets %s", cutOff.Status)
	}
	if held := r.metric("evoke_transfers_in_flight"); held > float64(Defaults.Queue) {
		t.Errorf("it holds %v uploads", held)
	}
	r.want("/v1/predict", request("Two men attacked."), 200, `"type":"Attack"`)
	r.want("/healthz", "", 200, "ok")
}

func TestAClientThatDoesNotReadGivesUpItsPlaceInTheQueue(t *testing.T) {
	r, _ := startGated(t, Options{MaxBody: 8 << 20, Queue: 1})
	// Each answer is more than a connection's buffers hold.
	body := `{"text": "Men died.", "ballast": "` + strings.Repeat("a", 7<<20) + `"}`
	for i, path := range []string{"/v1/predict", "/v1/passages"} {
		conn := r.post(path, len(body), body)
		_, err := conn.Read(make([]byte, 1))
		check(t, err)
		r.until("the queue is empty while the answer is being sent", func() bool {
			return r.metric("evoke_requests_in_flight") == 0 && r.metric("evoke_transfers_in_flight") == float64(i+1)
		})
		r.want("/v1/predict", request("Men died."), 200, `"type":"Die"`)
	}
}
