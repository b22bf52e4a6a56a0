package cache

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
)

// Signs say, cheaply, whether a Garage is worth reading again. Compare them for equality.
type Signs struct {
	// Foreign moves when someone else may have changed a bucket or key.
	Foreign int
	// Usage moves when objects were stored or deleted.
	Usage uint64
	// Blind is true if Garage's counters cannot be read, so that neither moves.
	Blind bool
}

// watch tells others' writes from ours, by counting how many rows we expect Garage to count.
// A wrong guess costs a needless sweep, or leaves a change to the slow round that runs regardless.
type watch struct {
	mu       sync.Mutex
	credit   int
	started  int
	inFlight int
	last     *garage.WriteCounters
	polled   time.Time
	signs    Signs
}

func (w *watch) expect(rows int) (done func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.credit, w.started, w.inFlight = w.credit+rows, w.started+1, w.inFlight+1
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.inFlight--
	}
}

// Signs reads Garage's write counters, unless they were read within maxAge. When they show a
// foreign write it also drops the listings.
func (m *Cache) Signs(ctx context.Context, maxAge time.Duration) Signs {
	w := &m.watch
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.signs.Blind {
		maxAge *= 8 // A refused token costs Garage as much as a call.
	}
	if time.Since(w.polled) < maxAge {
		return w.signs
	}
	w.polled = time.Now()
	started, idle := w.started, w.inFlight == 0
	w.mu.Unlock()
	counters, err := m.client.Load().WriteCounters(ctx)
	w.mu.Lock()
	if errors.Is(err, garage.ErrUnreachable) {
		return w.signs
	}
	if w.signs.Blind = err != nil; err != nil {
		return w.signs
	}
	if w.account(counters, idle && started == w.started) {
		w.signs.Foreign++
		m.Relist()
	}
	return w.signs
}

// account reports whether the counters moved by more than our own writes. quiet says that none of those was under way.
func (w *watch) account(now garage.WriteCounters, quiet bool) (foreign bool) {
	rows := func(c garage.WriteCounters) int { return int(c.Buckets + c.Aliases + c.Keys) }
	if w.last != nil {
		moved := rows(now) - rows(*w.last)
		w.credit -= moved
		foreign = moved < 0 || w.credit < 0 // They start again with the process.
	}
	if quiet || foreign {
		w.credit = 0
	}
	w.last, w.signs.Usage = &now, now.Usage
	return foreign
}
