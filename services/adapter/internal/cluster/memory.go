package cluster

import (
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// memory saves calls from one pass over a cluster to the next. Losing it costs only those calls.
type memory struct {
	uid types.UID
	// processes is by container id.
	processes map[string]process
	// read is what the lead last said.
	read reading
	// refills holds the unfinished proof of each refilling node, by node id.
	refills map[string]*v1beta2.StorageDrain
	// downSince is by node id.
	downSince map[string]time.Time
	// refusal is Garage's answer to the change that refused names, which is not tried again.
	refused string
	refusal *fault.Fault
	// situation is what the cluster has been waiting for since situationSince.
	situation      string
	situationSince time.Time

	pauses pauses
}

// reading is what the quick polls of a long operation need not ask again while the lead's status stays the same.
type reading struct {
	// of names the lead, the layout version, and who is up and draining.
	of      string
	layout  *garage.Layout
	history *garage.History
	health  *garage.Health
}

// process is what one running Garage has said.
type process struct {
	info garage.NodeInfo
	sees *garage.Status
}

func (h *handler) recall(ref kube.Ref, uid types.UID) *memory {
	h.mu.Lock()
	defer h.mu.Unlock()
	if m := h.memories[ref]; m == nil || m.uid != uid {
		h.memories[ref] = &memory{uid: uid}
	}
	return h.memories[ref]
}

func (h *handler) forget(ref kube.Ref) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.memories, ref)
}

// pauses spaces out calls that are slow to fail, or costly to repeat. It is safe for concurrent use.
type pauses struct {
	mu    sync.Mutex
	until map[string]time.Time
}

func (p *pauses) holds(key string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.until, func(_ string, until time.Time) bool { return time.Now().After(until) })
	_, held := p.until[key]
	return held
}

func (p *pauses) start(key string, length time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.until == nil {
		p.until = map[string]time.Time{}
	}
	p.until[key] = time.Now().Add(length)
}
