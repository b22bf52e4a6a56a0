package key

import (
	"sync"
	"time"
)

const (
	// uncertainFor is how long a call that failed is still expected to reach Garage.
	uncertainFor = 5 * time.Minute
	// uncertainRecheck is how often the key is read meanwhile.
	uncertainRecheck = 10 * time.Second
)

// uncertainRights remembers the buckets on which giving a key a right failed. Garage may yet carry the call out after
// the right has been withdrawn, and it would then pass for one given by hand. It is safe for concurrent use.
type uncertainRights struct {
	mu    sync.Mutex
	until map[keyAndBucket]time.Time
}

type keyAndBucket struct{ keyID, bucketID string }

func (u *uncertainRights) add(keyID, bucketID string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.until == nil {
		u.until = map[keyAndBucket]time.Time{}
	}
	u.until[keyAndBucket{keyID, bucketID}] = time.Now().Add(uncertainFor)
}

// of returns the ids of the buckets on which a key's rights are still uncertain.
func (u *uncertainRights) of(keyID string) []string {
	u.mu.Lock()
	defer u.mu.Unlock()
	var bucketIDs []string
	for right, until := range u.until {
		if time.Now().After(until) {
			delete(u.until, right)
		} else if right.keyID == keyID {
			bucketIDs = append(bucketIDs, right.bucketID)
		}
	}
	return bucketIDs
}
