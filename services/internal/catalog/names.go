package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

var shortNames = map[string][]string{
	Cluster.Kind: {"gc"}, Bucket.Kind: {"gb"}, Key.Kind: {"gk"}, Node.Kind: {"gn"},
	AdminToken.Kind: {"gat", "token", "tokens"}, Grant.Kind: {"grg", "grant", "grants"},
	Reservation.Kind: {"reservation", "reservations"},
}

// Word returns the plural by which people call a public kind, such as "buckets".
func Word(t kube.Type) string { return strings.TrimPrefix(t.Plural, "garage") }

// Named returns the public kind that a person means by a kind, a plural or a short name, in any case.
func Named(name string) (kube.Type, error) {
	var words []string
	for _, t := range Public {
		kind := strings.ToLower(t.Kind)
		names := append([]string{kind, t.Plural, t.Plural + "." + t.Group, Word(t), strings.TrimPrefix(kind, "garage")}, shortNames[t.Kind]...)
		if slices.Contains(names, strings.ToLower(name)) {
			return t, nil
		}
		words = append(words, Word(t))
	}
	return kube.Type{}, fmt.Errorf("there is no kind %.80q; use one of %s", name, strings.Join(words, ", "))
}
