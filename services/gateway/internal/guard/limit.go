package guard

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"connectrpc.com/connect"
)

const (
	// A write is looked at every stallCheck while it waits. Waiting is counted in looks, and not by the clock,
	// so that a gateway which is short of processor time does not blame its callers.
	stallCheck = 100 * time.Millisecond
	// stalledAfter looks make a write stalled, and after hopelessAfter it fails in any case.
	stalledAfter  = 5
	hopelessAfter = int(time.Minute / stallCheck)
	// writeSize is the most that one write holds, so that a caller who reads slowly is seen to read.
	writeSize = 32 << 10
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
	// timer is nil between writes. looks counts how often the present write has been found waiting.
	timer *time.Timer
	looks int
	// droppedAt is the look at which the write was made to fail, or 0.
	droppedAt int
}

func (w *watchedWriter) Write(data []byte) (written int, err error) {
	for piece := range slices.Chunk(data, writeSize) {
		w.begin()
		n, err := w.ResponseWriter.Write(piece)
		w.end()
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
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
	w.looks, w.timer = 0, time.AfterFunc(stallCheck, w.check)
}

func (w *watchedWriter) end() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer.Stop()
	w.timer = nil
}

// check ends a stalled write. Setting a deadline and closing fail only if the connection has closed already.
func (w *watchedWriter) check() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.timer == nil {
		return
	}
	w.looks++
	switch {
	case w.droppedAt == 0 && (w.looks >= hopelessAfter || w.looks >= stalledAfter && w.inTheWay != nil && w.inTheWay()):
		w.droppedAt = w.looks
		_ = w.controller.SetWriteDeadline(time.Now().Add(-time.Second))
	case w.droppedAt > 0 && w.looks >= w.droppedAt+stalledAfter && w.conn != nil:
		_ = w.conn.Close() // On HTTP/2 a stream cannot end while its whole connection is stalled.
		return
	}
	w.timer.Reset(stallCheck)
}
