// Package lock keeps two writers from changing one thing in one Garage at a time, by whatever clusters they reach it.
//
// Node ids alone cannot say which Garage a lock belongs to. They are not secret, so a tenant's own server could claim
// another's ids, take the lock and hang. Two writers therefore share a lock only if they also have a proof in common.
package lock

import (
	"context"
	"slices"
	"sync"
)

// Identity is what a writer knows of its Garage. It holds secrets.
type Identity struct {
	// Nodes are the node ids that the Garage reports.
	Nodes []string
	// Proofs are values that a stranger to this Garage cannot present. Empty values prove nothing.
	Proofs []Proof
}

// Proof is a value of some kind, such as an admin token. Values of different kinds never match.
type Proof struct{ Kind, Value string }

// With returns the identity with more proofs.
func (i Identity) With(proofs ...Proof) Identity {
	return Identity{Nodes: i.Nodes, Proofs: slices.Concat(i.Proofs, proofs)}
}

func (i Identity) sameGarage(other Identity) bool {
	return slices.ContainsFunc(i.Proofs, func(p Proof) bool { return p.Value != "" && slices.Contains(other.Proofs, p) }) &&
		slices.ContainsFunc(i.Nodes, func(id string) bool { return slices.Contains(other.Nodes, id) })
}

// Table holds locks by name. Its zero value is ready, and it is safe for concurrent use.
type Table struct {
	mu   sync.Mutex
	held map[string][]*holder
}

type holder struct {
	Identity
	released chan struct{}
}

// Lock waits until no other writer to the same Garage holds the name. It fails only if ctx ends.
func (t *Table) Lock(ctx context.Context, name string, garage Identity) (unlock func(), err error) {
	own := &holder{garage, make(chan struct{})}
	for other := t.take(name, own); other != nil; other = t.take(name, own) {
		select {
		case <-other.released:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return func() { t.release(name, own) }, nil
}

// take returns the holder that is in the way, or takes the lock and returns nil.
func (t *Table) take(name string, own *holder) *holder {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, other := range t.held[name] {
		if own.sameGarage(other.Identity) {
			return other
		}
	}
	if t.held == nil {
		t.held = map[string][]*holder{}
	}
	t.held[name] = append(t.held[name], own)
	return nil
}

func (t *Table) release(name string, own *holder) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.held[name] = slices.DeleteFunc(t.held[name], func(h *holder) bool { return h == own })
	if len(t.held[name]) == 0 {
		delete(t.held, name)
	}
	close(own.released)
}
