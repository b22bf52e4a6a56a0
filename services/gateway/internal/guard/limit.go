package guard

import (
	"fmt"
	"net/http"
	"time"

	"connectrpc.com/connect"
)

// stalledAfter is how long one write may wait for a caller that does not read.
const stalledAfter = time.Minute

// Limit refuses a request that is too large before reading it, and drops a caller that stops reading.
func Limit(next http.Handler, largest int64) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > largest {
			refuse(w, r, connect.CodeResourceExhausted, fmt.Sprintf("the request is larger than %d KiB", largest>>10))
			return
		}
		next.ServeHTTP(deadlineWriter{w, http.NewResponseController(w)}, r)
	})
}

// deadlineWriter has a deadline only while it writes, since on HTTP/2 an expired deadline ends even an idle stream.
// Setting the deadline fails only on a connection that has closed, and then so does the write.
type deadlineWriter struct {
	http.ResponseWriter
	controller *http.ResponseController
}

func (w deadlineWriter) setDeadline(at time.Time) { _ = w.controller.SetWriteDeadline(at) }

func (w deadlineWriter) Write(data []byte) (int, error) {
	w.setDeadline(time.Now().Add(stalledAfter))
	defer w.setDeadline(time.Time{})
	return w.ResponseWriter.Write(data)
}

func (w deadlineWriter) Flush() {
	w.setDeadline(time.Now().Add(stalledAfter))
	defer w.setDeadline(time.Time{})
	_ = w.controller.Flush()
}

func (w deadlineWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
