package key

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

const (
	// doubtLasts is how long a call that failed is still expected to reach Garage.
	doubtLasts = 5 * time.Minute
	// doubtRecheck is how often the key is read meanwhile.
	doubtRecheck = 10 * time.Second
)

// doubts remembers the buckets on which giving a key a right failed. Garage may yet carry the call out, after the
// right has been withdrawn, and it would then pass for one given by hand. It is safe for concurrent use.
type doubts struct {
	mu    sync.Mutex
	until map[kube.Ref]map[string]time.Time
}

func (d *doubts) add(key kube.Ref, bucketID string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.until[key] == nil {
		d.until[key] = map[string]time.Time{}
	}
	d.until[key][bucketID] = time.Now().Add(doubtLasts)
}

// of returns the ids of the buckets that are still in doubt, and forgets the rest.
func (d *doubts) of(key kube.Ref) []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	maps.DeleteFunc(d.until[key], func(_ string, until time.Time) bool { return time.Now().After(until) })
	if len(d.until[key]) == 0 {
		delete(d.until, key)
	}
	return slices.Collect(maps.Keys(d.until[key]))
}

func (d *doubts) forget(key kube.Ref) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.until, key)
}
