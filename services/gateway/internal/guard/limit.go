package guard

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"connectrpc.com/connect"
)

const (
	// stalledAfter is how long one write may wait for a caller that does not read.
	stalledAfter = time.Minute
	// stallCheck is how long a write waits before it counts as stalled, and how often it is looked at from then on.
	stallCheck = 250 * time.Millisecond
)

type (
	connKey   struct{}
	writerKey struct{}
)

// ConnContext is for [http.Server.ConnContext]. It lets [Limit] close a connection on which nothing can be written.
func ConnContext(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

// Limit refuses a request that is too large before reading it, and drops a caller that stops reading.
func Limit(next http.Handler, largest int64) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > largest {
			refuse(w, r, connect.CodeResourceExhausted, fmt.Sprintf("the request is larger than %d KiB", largest>>10))
			return
		}
		writer := &watchedWriter{ResponseWriter: w, controller: http.NewResponseController(w)}
		writer.conn, _ = r.Context().Value(connKey{}).(net.Conn)
		next.ServeHTTP(writer, r.WithContext(context.WithValue(r.Context(), writerKey{}, writer)))
	})
}

// DropStalledWhen has a request's caller dropped early, if a write to it is stalled while inTheWay is true.
// ctx must come from a request that passed through [Limit]. inTheWay is called from another goroutine.
func DropStalledWhen(ctx context.Context, inTheWay func() bool) {
	w := ctx.Value(writerKey{}).(*watchedWriter)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.inTheWay = inTheWay
}

// watchedWriter fails a write that waits too long. It sets a deadline only at that moment,
// since on HTTP/2 an expired deadline ends even an idle stream.
type watchedWriter struct {
	http.ResponseWriter
	controller *http.ResponseController
	conn       net.Conn

	mu       sync.Mutex
	inTheWay func() bool
	timer    *time.Timer
	// since is when the present write began. It is zero between writes.
	since   time.Time
	dropped bool
}

func (w *watchedWriter) Write(data []byte) (int, error) {
	w.begin()
	defer w.end()
	return w.ResponseWriter.Write(data)
}

func (w *watchedWriter) Flush() {
	w.begin()
	defer w.end()
	_ = w.controller.Flush() // The next write fails too.
}

func (w *watchedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *watchedWriter) begin() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.since, w.timer = time.Now(), time.AfterFunc(stallCheck, w.check)
}

func (w *watchedWriter) end() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer.Stop()
	w.since = time.Time{}
}

// check ends a stalled write. Setting a deadline and closing fail only if the connection has closed already.
func (w *watchedWriter) check() {
	w.mu.Lock()
	defer w.mu.Unlock()
	stalled := time.Since(w.since)
	switch {
	case w.since.IsZero() || stalled < stallCheck: // The timer is that of an earlier write.
		return
	case w.dropped && w.conn != nil: // On HTTP/2 a stream cannot end while the whole connection is stalled.
		_ = w.conn.Close()
		return
	case stalled > stalledAfter || w.inTheWay != nil && w.inTheWay():
		w.dropped = true
		_ = w.controller.SetWriteDeadline(w.since)
	}
	w.timer.Reset(stallCheck)
}
