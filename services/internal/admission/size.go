package admission

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
)

// The limits on the spec of every kind. They are not in the schemas or in package validate, because the API server
// and the services apply those to objects that are stored already.
const (
	longestText = 16 << 10
	mostEntries = 1000
	largestSpec = 512 << 10
)

// excess is a part of a spec that is over its limit.
type excess struct {
	// field is the part's path without list positions, so that it stays the same when an entry before it is removed.
	field string
	fault *field.Error
}

// oversized lists the parts of a spec that are over their limit. A field that was over it in the old object is exempt.
func oversized(old, next map[string]any, clusters Clusters) field.ErrorList {
	found := excesses(next)
	if len(found) == 0 || copiesAnOversizedCluster(next, clusters) {
		return nil
	}
	exempt := sets.New[string]()
	for _, e := range excesses(old) {
		exempt.Insert(e.field)
	}
	var faults field.ErrorList
	for _, e := range found {
		if !exempt.Has(e.field) {
			faults = append(faults, e.fault)
		}
	}
	return truncate(faults)
}

// copiesAnOversizedCluster reports whether an object is a node of a cluster that was stored over a limit.
// The reconciler copies parts of a cluster's spec into its nodes, and such a cluster must keep working.
func copiesAnOversizedCluster(object map[string]any, clusters Clusters) bool {
	node := unstructured.Unstructured{Object: object}
	name, _, _ := unstructured.NestedString(object, "spec", "clusterRef", "name")
	if node.GetKind() != core.KindNode || name == "" {
		return false
	}
	cluster, err := clusters(types.NamespacedName{Namespace: node.GetNamespace(), Name: name})
	if err != nil || cluster == nil {
		return false
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(cluster)
	return err == nil && len(excesses(fields)) > 0
}

func excesses(object map[string]any) []excess {
	at := field.NewPath("spec")
	found := excessesIn(object["spec"], at, "spec")
	encoded, _ := json.Marshal(object["spec"]) // What was decoded from JSON encodes.
	if len(encoded) > largestSpec {
		found = append(found, excess{"", tooLarge(at, len(encoded), largestSpec, "bytes as JSON")})
	}
	return found
}

// excessesIn measures a decoded JSON value and all that it holds.
func excessesIn(value any, at *field.Path, name string) []excess {
	var found []excess
	measure := func(size, limit int, unit string) {
		if size > limit {
			found = append(found, excess{name, tooLarge(at, size, limit, unit)})
		}
	}
	switch value := value.(type) {
	case string:
		measure(len(value), longestText, "bytes")
	case []any:
		measure(len(value), mostEntries, "entries")
		for i, item := range value {
			found = append(found, excessesIn(item, at.Index(i), name+"[]")...)
		}
	case map[string]any:
		measure(len(value), mostEntries, "entries")
		for _, key := range slices.Sorted(maps.Keys(value)) {
			measure(len(key), longestText, "bytes in a key")
			if len(key) <= longestText {
				found = append(found, excessesIn(value[key], at.Child(key), name+"."+key)...)
			}
		}
	}
	return found
}

func tooLarge(at *field.Path, size, limit int, unit string) *field.Error {
	return &field.Error{
		Type: field.ErrorTypeTooLong, Field: at.String(), BadValue: field.OmitValueType{},
		Detail: fmt.Sprintf("it has %d %s, and the limit is %d; make it smaller", size, unit, limit),
	}
}
