package migrate

import (
	"encoding/json"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/convert"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// fieldSet is the tree in a managedFields entry.
type fieldSet map[string]fieldSet

// repaired returns the entries as of the storage version, or nil if they all are. A rewrite leaves
// them alone, and one that names a version which has left the CRD makes every server-side apply fail.
func repaired(entries []metav1.ManagedFieldsEntry, t kube.Type, edge bool) ([]metav1.ManagedFieldsEntry, error) {
	if !slices.ContainsFunc(entries, func(e metav1.ManagedFieldsEntry) bool { return e.APIVersion != t.APIVersion() }) {
		return nil, nil
	}
	var current []metav1.ManagedFieldsEntry
	var owned []fieldSet
	for _, entry := range entries {
		fields := fieldSet{}
		if entry.FieldsV1 != nil {
			if err := json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields); err != nil {
				return nil, fmt.Errorf("read the fields of manager %q: %w", entry.Manager, err)
			}
		}
		if entry.APIVersion != t.APIVersion() {
			entry.APIVersion = t.APIVersion()
			fields.convert(t.Kind, edge)
		}
		// A manager has an entry for each version that it wrote in, and would lose all but one of them.
		twin := slices.IndexFunc(current, func(e metav1.ManagedFieldsEntry) bool {
			return e.Manager == entry.Manager && e.Operation == entry.Operation && e.Subresource == entry.Subresource
		})
		if twin >= 0 {
			owned[twin].add(fields)
		} else {
			current, owned = append(current, entry), append(owned, fields)
		}
	}
	for i := range current {
		raw, err := json.Marshal(owned[i])
		if err != nil {
			return nil, err
		}
		current[i].FieldsV1 = metav1.NewFieldsV1(string(raw))
	}
	return current, nil
}

// convert moves ownership along with the fields that have another path in the storage version.
func (s fieldSet) convert(kind string, edge bool) {
	switch kind {
	case core.KindBucket:
		s.take("status", "objectCount")
	case core.KindCluster:
		s.take("spec", "gateway") // It was a boolean.
		for _, move := range convert.Moves(edge) {
			if below := s.take(move.V1beta1...); below != nil {
				for _, name := range slices.Backward(move.V1beta2) {
					below = fieldSet{"f:" + name: below}
				}
				s.add(below)
			}
		}
		if edge {
			s.take("spec", "storage")
		}
	}
}

// take removes and returns what is at a path, or nil.
func (s fieldSet) take(path ...string) fieldSet {
	below := s["f:"+path[0]]
	if len(path) > 1 {
		return below.take(path[1:]...)
	}
	delete(s, "f:"+path[0])
	return below
}

func (s fieldSet) add(other fieldSet) {
	for name, below := range other {
		if s[name] == nil {
			s[name] = fieldSet{}
		}
		s[name].add(below)
	}
}
