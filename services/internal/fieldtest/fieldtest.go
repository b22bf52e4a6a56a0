// Package fieldtest checks that no field of a spec is accepted and then ignored. Only tests import it.
//
// Each service tests the kinds that it acts on, since its planners are private to it.
// Older API versions are covered by conversion, whose own tests show that it loses nothing.
package fieldtest

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Kind says how the fields of one kind are to be checked. Fields are named by paths such as "spec.quotas.maxSize",
// without list positions. A path also stands for every field below it.
type Kind[T any] struct {
	// Bases are the objects in which one field at a time is changed.
	Bases []*T
	// Outcome calls the product's pure functions, and returns what they yield. It must not return the spec itself.
	// A field that no list below names must change the outcome of at least one base.
	Outcome func(*T) any

	// CalledOut lists the fields that have no effect. Faults must forbid them, or Warnings must say so, in every base.
	CalledOut []string
	Faults    func(*T) field.ErrorList
	Warnings  func(*T) []string

	// ReadBy lists the fields whose effect lies only in code that does I/O, with the functions that read them.
	// A function is written as "directory:name", where the directory is below services/.
	// This shows only that the field is read there. The end-to-end tests show what it does.
	ReadBy map[string][]string

	// Only and Except divide a kind between several tests, which must use the same lists.
	Only, Except []string
}

// The fields of a GarageCluster and of a GarageNode that the tests of the reconciler's planner and of the adapter
// check.
// The test of rendering checks the rest.
var (
	PlannerClusterFields = []string{
		"spec.deletionPolicy", "spec.maintenance", "spec.layoutManagement.drain", "spec.storage.pvcRetentionPolicy",
	}
	PlannerNodeFields = []string{"spec.maintenance"}

	AdapterClusterFields = []string{
		"spec.workers", "spec.remoteClusters", "spec.layoutManagement.autoApply",
		"spec.layoutManagement.redundancyVerification", "spec.layoutManagement.siteRole",
		"spec.replication.zoneRedundancyMode", "spec.replication.zoneRedundancyMinZones",
		"spec.connectTo.adminApiEndpoint", "spec.connectTo.adminTokenSecretRef", "spec.connectTo.s3Endpoint",
		"spec.connectTo.caCertSecretRef",
	}
	AdapterNodeFields = []string{
		"spec.nodeId", "spec.zone", "spec.zoneFrom", "spec.capacity", "spec.tags", "spec.external",
	}
)

// The fields that the test of the reconciler's routes checks.
var (
	RouteClusterFields = []string{"spec.s3Api.exposure", "spec.admin.webUI"}
	RouteBucketFields  = []string{"spec.websiteExposure"}
)

// Check fails the test for each field that is ignored.
func (k Kind[T]) Check(t *testing.T) {
	t.Helper()
	for _, problem := range k.problems() {
		t.Errorf("%s %s", reflect.TypeFor[T]().Name(), problem)
	}
}

func (k Kind[T]) problems() []string {
	var problems []string
	spec, _ := reflect.TypeFor[T]().FieldByName("Spec")
	all := leaves(spec.Type, leaf{path: "spec", index: spec.Index})
	for _, path := range slices.Concat(k.CalledOut, k.Only, k.Except, slices.Sorted(maps.Keys(k.ReadBy))) {
		if !slices.ContainsFunc(all, func(l leaf) bool { return l.isUnder(path) }) {
			problems = append(problems, path+" is listed, but is not a field")
		}
	}
	for _, l := range all {
		if slices.ContainsFunc(k.Except, l.isUnder) || k.Only != nil && !slices.ContainsFunc(k.Only, l.isUnder) {
			continue
		}
		if err := k.checkField(l); err != nil {
			problems = append(problems, l.path+" "+err.Error())
		}
	}
	return problems
}

func (k Kind[T]) checkField(l leaf) error {
	if slices.ContainsFunc(k.CalledOut, l.isUnder) {
		if slices.ContainsFunc(k.Bases, func(base *T) bool { return !k.isCalledOut(base, l) }) {
			return errors.New("is listed as having no effect, but is neither forbidden nor warned of by name")
		}
		return nil
	}
	if slices.ContainsFunc(k.Bases, func(base *T) bool { return k.changesOutcome(base, l) }) {
		return nil
	}
	// Going backwards finds the most specific path first.
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(k.ReadBy))) {
		if l.isUnder(path) {
			return checkReaders(l.goNames, k.ReadBy[path])
		}
	}
	return errors.New("changes no outcome; make it take effect, or have validation call it out")
}

func (k Kind[T]) changesOutcome(base *T, l leaf) bool {
	object := clone(base)
	target := l.in(reflect.ValueOf(object))
	before := encode(k.Outcome(clone(object)))
	for range alterations(target) {
		if encode(k.Outcome(clone(object))) != before {
			return true
		}
	}
	return false
}

var listPosition = regexp.MustCompile(`\[\d+\]`)

// isCalledOut does not count a value that is merely invalid, which says nothing about what a valid one does.
func (k Kind[T]) isCalledOut(base *T, l leaf) bool {
	names := func(path string) bool { return path != "spec" && l.isUnder(listPosition.ReplaceAllString(path, "")) }
	forbids := func(f *field.Error) bool { return f.Type == field.ErrorTypeForbidden && names(f.Field) }
	warns := func(warning string) bool {
		path, remark, _ := strings.Cut(warning, ": ")
		return names(path) && strings.Contains(remark, "no effect")
	}
	object := clone(base)
	for range alterations(l.in(reflect.ValueOf(object))) {
		if slices.ContainsFunc(k.Faults(object), forbids) || slices.ContainsFunc(k.Warnings(object), warns) {
			return true
		}
	}
	return false
}

func clone[T any](object *T) *T { return any(object).(interface{ DeepCopy() *T }).DeepCopy() }

func encode(outcome any) string {
	text, err := json.Marshal(outcome)
	if err != nil {
		panic(err)
	}
	return string(text)
}
