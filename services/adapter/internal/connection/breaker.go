package connection

import (
	"context"
	"errors"
	"sync"
	"time"
)

// hangsAfter is the least time that a call must have waited for Garage to count as hung.
// A call that spent most of its time in a lane says nothing about Garage.
const hangsAfter = callTimeout / 2

// errHangs is why calls are refused while a breaker is open.
var errHangs = errors.New("it answers health checks, but has stopped answering calls about buckets and keys")

// breaker stops the calls to a Garage that hangs, so that its objects report that at once and free their workers.
// It opens when a call times out and Garage has answered no other since that call was sent.
// Its zero value is closed, and it is safe for concurrent use.
type breaker struct {
	mu   sync.Mutex
	open bool
	// answers counts the calls that Garage has answered.
	answers int
}

func (b *breaker) isOpen() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.open
}

// watch notes that a call is being sent. The function that it returns takes the error of a call with no whole reply,
// or nil.
func (b *breaker) watch() (done func(error)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	sent, answers := time.Now(), b.answers
	return func(unanswered error) {
		if unanswered == nil {
			b.answered()
			return
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		if errors.Is(unanswered, context.DeadlineExceeded) && time.Since(sent) >= hangsAfter && b.answers == answers {
			b.open = true
		}
	}
}

// answered closes the breaker.
func (b *breaker) answered() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.open = false
	b.answers++
}
