// Package change decides what to publish about an object. It does no I/O.
// Objects of every kind pass through it, so it handles them as plain JSON.
package change

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// Object is one state of an object, cut down to what its kind's descriptor keeps, but not yet redacted.
type Object struct {
	kube.Ref
	UID, ResourceVersion string
	Generation           int64

	fields   map[string]any
	managers []metav1.ManagedFieldsEntry
}

var identity = []string{
	"metadata.namespace", "metadata.name", "metadata.uid", "metadata.resourceVersion", "metadata.generation",
	"metadata.creationTimestamp", "metadata.deletionTimestamp",
}

// Parse reads an object as the API server sent it.
func Parse(descriptor catalog.Descriptor, raw []byte) (Object, error) {
	var whole unstructured.Unstructured
	if err := kjson.Unmarshal(raw, &whole.Object); err != nil {
		return Object{}, fmt.Errorf("decode a %s: %w", descriptor.Kind, err)
	}
	o := Object{
		Ref: kube.RefOf(&whole), UID: string(whole.GetUID()), ResourceVersion: whole.GetResourceVersion(),
		Generation: whole.GetGeneration(),
		fields:     whole.Object,
	}
	if descriptor.Keep == nil {
		o.managers = whole.GetManagedFields()
		whole.SetManagedFields(nil)
	} else {
		o.fields = keep(whole.Object, slices.Concat(descriptor.Keep, identity))
	}
	catalog.DropSpecCopies(o.fields)
	o.fields["apiVersion"], o.fields["kind"] = descriptor.APIVersion(), descriptor.Kind
	return o, nil
}

func keep(whole map[string]any, paths []string) map[string]any {
	kept := map[string]any{}
	for _, path := range paths {
		steps := strings.Split(path, ".")
		if value, found, _ := unstructured.NestedFieldNoCopy(whole, steps...); found {
			_ = unstructured.SetNestedField(kept, value, steps...) // It cannot fail, since we made every parent map.
		}
	}
	return kept
}

func encode(fields map[string]any) []byte {
	data, _ := json.Marshal(fields) // It was decoded from JSON.
	return data
}
