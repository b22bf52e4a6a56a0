package connection

import (
	"context"
	"sync"
)

// callsInFlight is the width of a lane. Each call costs Garage about 30 ms of the CPU that serves S3.
const callsInFlight = 3

// lane names the calls to one node that wait for one another. An address alone would not do, since any tenant can
// point a GarageCluster at it. So calls share a lane only if they have one of the other fields in common too.
type lane struct {
	address string
	// token is set for calls about buckets and keys, which are made only with a token that Garage has accepted.
	token string
	// namespace is set for probes and for calls about nodes.
	namespace string
	// slow is set for calls whose length depends on what a tenant has stored.
	slow bool
}

// lanes bounds the calls in flight in each lane, which start in the order in which they came.
// Its zero value is ready, and it is safe for concurrent use.
type lanes struct {
	mu    sync.Mutex
	inUse map[lane]*traffic
}

type traffic struct {
	inFlight chan struct{}
	// calls counts those in flight and those that wait.
	calls int
}

// enter waits until the lane has room for a call. It fails only if ctx ends.
func (l *lanes) enter(ctx context.Context, name lane) (leave func(), err error) {
	t := l.count(name, 1)
	select {
	case t.inFlight <- struct{}{}:
		return func() {
			<-t.inFlight
			l.count(name, -1)
		}, nil
	case <-ctx.Done():
		l.count(name, -1)
		return nil, ctx.Err()
	}
}

func (l *lanes) count(name lane, change int) *traffic {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.inUse == nil {
		l.inUse = map[lane]*traffic{}
	}
	t := l.inUse[name]
	if t == nil {
		t = &traffic{inFlight: make(chan struct{}, callsInFlight)}
		l.inUse[name] = t
	}
	t.calls += change
	if t.calls == 0 {
		delete(l.inUse, name)
	}
	return t
}
