package install

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/pitcrew/pitcrew/deploy/crds"
)

// schemaWith returns the schema of a kind whose spec and status both have the properties.
func schemaWith(t *testing.T, properties string) *structural.Structural {
	part := "{type: object, properties: {" + properties + "}}"
	var props apiextensionsv1.JSONSchemaProps
	require.NoError(t, yaml.Unmarshal([]byte("{type: object, properties: {spec: "+part+", status: "+part+"}}"), &props))
	crd := &definition{Spec: apiextensionsv1.CustomResourceDefinitionSpec{
		Versions: []apiextensionsv1.CustomResourceDefinitionVersion{
			{Name: "v1", Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &props}},
		},
	}}
	schema, err := structureOf(crd, "v1")
	require.NoError(t, err)
	return schema
}

func TestWhatAStoredObjectWouldLose(t *testing.T) {
	const (
		text     = "{type: string}"
		freeForm = "{type: object, x-kubernetes-preserve-unknown-fields: true}"
		withA    = "{type: object, properties: {a: " + text + "}}"
		withAB   = "{type: object, properties: {a: " + text + ", b: " + text + "}}"
		nested   = "later: {type: object, default: {}, properties: {size: {type: integer, default: 3}}}"
	)
	for name, tc := range map[string]struct {
		before, after, object string
		used, others          []string
	}{
		"a field of the spec": {
			before: "later: " + text, object: "spec: {later: x}", used: []string{"spec.later"},
		},
		"a field that no object uses": {before: "later: " + text, object: "spec: {}"},
		"a field of the status": {
			before: "later: " + text, object: "status: {later: x}", others: []string{"status.later"},
		},
		"a field in a list": {
			before: "list: {type: array, items: " + withAB + "}", after: "list: {type: array, items: " + withA + "}",
			object: "{spec: {list: [{a: x}, {b: x}]}, status: {list: [{b: x}]}}",
			used:   []string{"spec.list[1].b"}, others: []string{"status.list[].b"},
		},
		"a field in a map's value": {
			before: "byName: {type: object, additionalProperties: " + withAB + "}",
			after:  "byName: {type: object, additionalProperties: " + withA + "}",
			object: "spec: {byName: {one: {b: x}}}", used: []string{"spec.byName.one.b"},
		},
		"a field that was free-form": {
			before: "any: " + freeForm, after: "any: " + withA,
			object: "spec: {any: {a: x, b: x}}", used: []string{"spec.any.b"},
		},
		"a default": {
			before: "later: {type: boolean, default: false}", object: "spec: {later: false}", others: []string{"spec.later"},
		},
		"another value than the default": {
			before: "later: {type: boolean, default: true}", object: "spec: {later: false}", used: []string{"spec.later"},
		},
		"a default in a default": {before: nested, object: "spec: {later: {size: 3}}", others: []string{"spec.later"}},
		"a choice in a default":  {before: nested, object: "spec: {later: {size: 4}}", used: []string{"spec.later"}},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := schemaWith(t, tc.before), schemaWith(t, tc.after)
			var object map[string]any
			require.NoError(t, yaml.Unmarshal([]byte(tc.object), &object))
			used, others := droppedFields(object, before, after)
			assert.ElementsMatch(t, tc.used, used)
			assert.ElementsMatch(t, tc.others, others)
			assert.False(t, keepsAll(before, after), "the objects must be read")
			assert.True(t, keepsAll(before, before))
		})
	}
	assert.True(t, keepsAll(schemaWith(t, "x: "+withA), schemaWith(t, "x: "+withAB)), "a schema that only grows")
}

func TestInstallingTheSameCRDsAgainReadsNoObject(t *testing.T) {
	all, err := crds.All()
	require.NoError(t, err)
	for _, crd := range all {
		var findings Findings
		assert.NotPanics(t, func() { findings.checkStoredFields(t.Context(), nil, crd, crd) }, "it has no client")
		assert.Zero(t, findings, crd.Name)
	}
}
