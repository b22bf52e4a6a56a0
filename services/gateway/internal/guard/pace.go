package guard

import (
	"fmt"
	"net/http"
	"time"

	"connectrpc.com/connect"
)

// stalledAfter is how long one write may wait for a caller that does not read.
const stalledAfter = time.Minute

// Paced refuses a request that is too large before reading it, and drops a caller that stops reading.
func Paced(next http.Handler, largest int64) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > largest {
			refuse(w, r, connect.CodeResourceExhausted, fmt.Sprintf("the request is larger than %d KiB", largest>>10))
			return
		}
		next.ServeHTTP(paced{w, http.NewResponseController(w)}, r)
	})
}

// paced has a deadline only while it writes, since on HTTP/2 one that passes ends even an idle stream.
// Setting it fails only on a connection that has closed, and then so does the write.
type paced struct {
	http.ResponseWriter
	controller *http.ResponseController
}

func (p paced) deadline() (lift func()) {
	_ = p.controller.SetWriteDeadline(time.Now().Add(stalledAfter))
	return func() { _ = p.controller.SetWriteDeadline(time.Time{}) }
}

func (p paced) Write(data []byte) (int, error) {
	defer p.deadline()()
	return p.ResponseWriter.Write(data)
}

func (p paced) Flush() {
	defer p.deadline()()
	_ = p.controller.Flush()
}

func (p paced) Unwrap() http.ResponseWriter { return p.ResponseWriter }
