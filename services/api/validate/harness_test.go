package validate_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
)

// build returns the object that merge patches make, one on top of the other. Each is the inside of a
// YAML flow mapping, and ~/ stands for the API group.
func build[T any](t *testing.T, patches ...string) *T {
	t.Helper()
	data := []byte(`{"metadata":{"name":"subject","namespace":"home","uid":"1","generation":1}}`)
	for _, text := range patches {
		patch, err := yaml.YAMLToJSON([]byte("{" + strings.ReplaceAll(text, "~/", core.Group+"/") + "}"))
		require.NoError(t, err, text)
		data, err = jsonpatch.MergePatch(data, patch)
		require.NoError(t, err)
	}
	object := new(T)
	require.NoError(t, yaml.UnmarshalStrict(data, object))
	return object
}

// assertFaults compares the fields at fault with a list, whose paths may leave out a leading "spec.".
func assertFaults(t *testing.T, want string, have field.ErrorList, about string) {
	t.Helper()
	var fields []string
	for _, fault := range have {
		fields = append(fields, short(fault.Field))
		assert.NotEmpty(t, fault.Detail)
	}
	assert.Equal(t, want, strings.Join(fields, " "), "%s\n%v", about, have)
}

func short(path string) string {
	return strings.NewReplacer("metadata.annotations["+core.Group, "[~", core.Group, "~").
		Replace(strings.TrimPrefix(path, "spec."))
}

// checkSpecs patches the spec of a good object in each way, and expects just the listed faults.
func checkSpecs[T any](t *testing.T, check func(*T) field.ErrorList, good string, cases map[string]string) {
	t.Helper()
	assertFaults(t, "", check(build[T](t, good)), good)
	for patch, want := range cases {
		assertFaults(t, want, check(build[T](t, good, "spec: {"+patch+"}")), patch)
	}
}

// checkChanges is checkSpecs for an update of old.
func checkChanges[T any](t *testing.T, check func(old, next *T) field.ErrorList, old []string, cases map[string]string) {
	t.Helper()
	for patch, want := range cases {
		assertFaults(t, want,
			check(build[T](t, old...), build[T](t, append(slices.Clone(old), "spec: {"+patch+"}")...)), patch)
	}
}

// checkWarnings is checkSpecs for warnings.
func checkWarnings[T any](t *testing.T, warnings func(*T) []string, good string, cases map[string]string) {
	t.Helper()
	assert.Empty(t, warnings(build[T](t, good)))
	for patch, want := range cases {
		var fields []string
		for _, warning := range warnings(build[T](t, good, "spec: {"+patch+"}")) {
			path, _, _ := strings.Cut(warning, ": ")
			fields = append(fields, short(path))
		}
		assert.Equal(t, want, strings.Join(fields, " "), patch)
	}
}
