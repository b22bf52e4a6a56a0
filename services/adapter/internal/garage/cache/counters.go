package cache

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
)

// ChangeCounters say whether a Garage has changed, and are cheap to read. Compare them for equality only.
type ChangeCounters struct {
	// ForeignWrites moves when someone else may have changed a bucket or key.
	ForeignWrites int
	// Usage moves when objects were stored or deleted.
	Usage uint64
	// Unreadable is true if Garage's counters cannot be read. The other fields then stay as they are.
	Unreadable bool
	// Failure says why. It is nil until two reads in a row have failed, since a counter's first write can race a read.
	Failure error
	// Restarts moves when Garage may have restarted, perhaps into another version.
	Restarts int
}

// writeTracker tells others' writes from ours.
// It compares Garage's counters with the rows that we expect our calls to write.
// A wrong estimate causes a needless sweep, or leaves a change for the slow resync to find.
type writeTracker struct {
	mu       sync.Mutex
	credit   int
	started  int
	inFlight int
	last     *garage.WriteCounters
	polled   time.Time
	counters ChangeCounters
}

func (w *writeTracker) expect(rows int) (done func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.credit, w.started, w.inFlight = w.credit+rows, w.started+1, w.inFlight+1
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.inFlight--
	}
}

// ChangeCounters reads Garage's write counters, unless they were read within maxAge. When they show a
// foreign write it also drops the listings.
func (m *Cache) ChangeCounters(ctx context.Context, maxAge time.Duration) ChangeCounters {
	w := &m.writeTracker
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.counters.Unreadable {
		maxAge *= 8 // A refused token costs Garage as much as a call.
	}
	if time.Since(w.polled) < maxAge {
		return w.counters
	}
	w.polled = time.Now()
	started, idle := w.started, w.inFlight == 0
	w.mu.Unlock()
	counters, err := m.client.Load().WriteCounters(ctx)
	w.mu.Lock()
	if errors.Is(err, garage.ErrUnreachable) {
		return w.counters
	}
	if err != nil {
		if w.counters.Unreadable {
			w.counters.Failure = err
		} else if w.last != nil {
			w.counters.Restarts++
		}
		w.counters.Unreadable = true
		return w.counters
	}
	w.counters.Unreadable, w.counters.Failure = false, nil
	if w.account(counters, idle && started == w.started) {
		w.counters.ForeignWrites++
		m.InvalidateLists()
	}
	return w.counters
}

// account reports whether the counters moved by more than our own writes.
// quiet means that none of our writes was under way while the counters were read.
func (w *writeTracker) account(now garage.WriteCounters, quiet bool) (foreign bool) {
	rows := func(c garage.WriteCounters) int { return int(c.Buckets + c.Aliases + c.Keys) }
	if w.last != nil {
		moved := rows(now) - rows(*w.last)
		w.credit -= moved
		foreign = moved < 0 || w.credit < 0
		if moved < 0 { // The counters go back to zero when Garage restarts.
			w.counters.Restarts++
		}
	}
	if quiet || foreign {
		w.credit = 0
	}
	w.last, w.counters.Usage = &now, now.Usage
	return foreign
}
