// Package managers reads metadata.managedFields, to tell what Pitcrew wrote from what garage-operator wrote.
// The two use the same labels, finalizers and conditions, so an object's content cannot tell.
package managers

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
)

// Installer is the field manager of `pitcrew install`.
const Installer = "pitcrew-install"

// IsPitcrew reports whether an entry is of one of Pitcrew's services or installers.
// `pitcrew apply` does not count, since it writes the user's own manifests.
func IsPitcrew(entry metav1.ManagedFieldsEntry) bool {
	return strings.HasPrefix(entry.Manager, "pitcrew-") && entry.Manager != "pitcrew-apply"
}

// Touched reports whether Pitcrew owns any field of an object.
func Touched(object metav1.Object) bool {
	return slices.ContainsFunc(object.GetManagedFields(), IsPitcrew)
}

// Writers says who owns a field, or something below it. Neither does if the API server has no record.
type Writers struct{ Pitcrew, Others bool }

// OnlyOthers reports whether the field is known to be someone else's.
func (w Writers) OnlyOthers() bool { return w.Others && !w.Pitcrew }

// OfField returns the writers of the field at a path.
func OfField(object metav1.Object, path ...string) Writers {
	var keys []string
	for _, name := range path {
		keys = append(keys, "f:"+name)
	}
	return writersOf(object, keys...)
}

// OfCondition returns who worded a condition last.
func OfCondition(object metav1.Object, conditionType string) Writers {
	return writersOf(object, "f:status", "f:conditions", fmt.Sprintf(`k:{"type":%q}`, conditionType), "f:message")
}

// Conditioned is an object of one of the Garage kinds.
type Conditioned interface {
	metav1.Object
	GetConditions() []metav1.Condition
}

// Adopted reports whether Pitcrew looks after an object: it wrote Ready last, and not merely to say that it holds back.
// A condition that only Pitcrew has would not show that, since it is still there after garage-operator has returned.
func Adopted(object Conditioned) bool {
	ready := meta.FindStatusCondition(object.GetConditions(), core.ConditionReady)
	return ready != nil && ready.Reason != reason.TakeoverBlocked && OfCondition(object, ready.Type).Pitcrew
}

func writersOf(object metav1.Object, keys ...string) (writers Writers) {
	for _, entry := range object.GetManagedFields() {
		if fieldsOf(entry).has(keys) {
			writers.Pitcrew = writers.Pitcrew || IsPitcrew(entry)
			writers.Others = writers.Others || !IsPitcrew(entry)
		}
	}
	return writers
}

// Drop removes Pitcrew's entries. Its fields then have no owner, so anyone may apply others without a conflict.
func Drop(object metav1.Object) {
	others := slices.DeleteFunc(slices.Clone(object.GetManagedFields()), IsPitcrew)
	if len(others) == 0 && Touched(object) {
		others = []metav1.ManagedFieldsEntry{{}} // The API server takes an empty list to mean no change.
	}
	object.SetManagedFields(others)
}

// HandOver gives Pitcrew's fields to another manager. A later apply by that manager, or by a Pitcrew that takes over
// again, can then remove them, which it could not do to fields that have no owner.
func HandOver(object metav1.Object, successor string) {
	var entries []metav1.ManagedFieldsEntry
	for _, entry := range object.GetManagedFields() {
		if IsPitcrew(entry) {
			entry.Manager = successor
		}
		// Of two entries with one identity, the API server would keep only the last.
		twin := slices.IndexFunc(entries, func(other metav1.ManagedFieldsEntry) bool { return sameIdentity(entry, other) })
		if twin < 0 {
			entries = append(entries, entry)
			continue
		}
		fields := fieldsOf(entries[twin])
		fields.add(fieldsOf(entry))
		data, _ := json.Marshal(fields) // Maps of strings always encode.
		entries[twin].FieldsV1 = &metav1.FieldsV1{}
		entries[twin].FieldsV1.SetRawBytes(data)
	}
	object.SetManagedFields(entries)
}

func sameIdentity(a, b metav1.ManagedFieldsEntry) bool {
	return a.Manager == b.Manager && a.Operation == b.Operation && a.Subresource == b.Subresource &&
		(a.APIVersion == b.APIVersion || a.Operation == metav1.ManagedFieldsOperationApply)
}

// fieldSet is a set of fields in the FieldsV1 format. A key is "f:" and a field's name, or "k:" and an element's keys.
type fieldSet map[string]fieldSet

func fieldsOf(entry metav1.ManagedFieldsEntry) fieldSet {
	fields := fieldSet{}
	if entry.FieldsV1 != nil {
		_ = json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) // The API server has validated it.
	}
	return fields
}

func (set fieldSet) has(keys []string) bool {
	for _, key := range keys {
		inner, found := set[key]
		if !found {
			return false
		}
		set = inner
	}
	return true
}

func (set fieldSet) add(other fieldSet) {
	for key, inner := range other {
		if set[key] == nil {
			set[key] = fieldSet{}
		}
		set[key].add(inner)
	}
}
