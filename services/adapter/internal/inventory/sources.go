package inventory

import (
	"slices"
	"sync"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// templateSources remembers which Secrets each key's templates read. Templates may hold passwords, so they are not on
// the bus, and only a pass can tell. It is safe for concurrent use.
type templateSources struct {
	mu sync.Mutex
	// names holds the names of the Secrets, by namespace and then by key.
	names map[string]map[string][]string
}

// WatchSources has a key queued whenever one of these Secrets of its namespace changes, in place of any named before.
// Call it before reading them, so that no change is missed.
func (inv *Inventory) WatchSources(key kube.Ref, secrets []string) {
	s := &inv.sources
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(secrets) == 0 {
		delete(s.names[key.Namespace], key.Name)
		if len(s.names[key.Namespace]) == 0 {
			delete(s.names, key.Namespace)
		}
		return
	}
	if s.names[key.Namespace] == nil {
		s.names[key.Namespace] = map[string][]string{}
	}
	s.names[key.Namespace][key.Name] = secrets
}

// readers returns the keys whose templates read a Secret.
func (s *templateSources) readers(secret kube.Ref) (keys []kube.Ref) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, secrets := range s.names[secret.Namespace] {
		if slices.Contains(secrets, secret.Name) {
			keys = append(keys, kube.Ref{Namespace: secret.Namespace, Name: key})
		}
	}
	return keys
}
