// Package mirror is one Garage's buckets and keys as the adapter last saw them.
//
// Admin calls are dear and every write returns the object, so reads are served from memory until
// something is forgotten. A write that fails has an unknown outcome, and forgets what it touched.
package mirror

import (
	"sync"
	"sync/atomic"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
)

// Mirror is safe for concurrent use. What it returns is shared, so treat that as read-only.
type Mirror struct {
	client atomic.Pointer[garage.Client]
	mu     sync.Mutex
}

// New returns a mirror that knows nothing yet.
func New(client *garage.Client) *Mirror {
	m := &Mirror{}
	m.Use(client)
	return m
}

// Use sends later calls to another node of the same Garage.
func (m *Mirror) Use(client *garage.Client) { m.client.Store(client) }

// Endpoint returns where calls go.
func (m *Mirror) Endpoint() string { return m.client.Load().Endpoint() }
