package release

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

// object is a JSON object. Schemas are read untyped, so that a keyword which this file does not know is pinned too.
type object = map[string]any

func TestReleasedResourceFieldsAreKept(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(filepath.Join(subject(t).Dir, "deploy", "crds", "*.yaml"))
	require.NoError(t, err)
	have := surface{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		var crd struct {
			Spec struct {
				Group, Scope string
				Names        traits
				Versions     []struct {
					Name         string
					Served       bool
					Subresources object
					Schema       struct{ OpenAPIV3Schema object }
				}
			}
		}
		require.NoError(t, yaml.Unmarshal(text, &crd))
		kind := crd.Spec.Names["kind"].(string)
		have[kind] = merged(crd.Spec.Names, traits{"group": crd.Spec.Group, "scope": crd.Spec.Scope})
		for _, version := range crd.Spec.Versions {
			name := kind + "/" + version.Name
			have.addSchema(name, version.Schema.OpenAPIV3Schema, nil)
			if version.Served {
				have[name+" is served without the converter"] = nil
			}
			for subresource, paths := range version.Subresources {
				have[name+"/"+subresource] = paths.(object)
			}
		}
	}
	expectKept(t, "resources", have)
}

func TestReleasedChartValuesAreKept(t *testing.T) {
	t.Parallel()
	build := subject(t)
	var schema, defaults object
	require.NoError(t, yaml.Unmarshal(build.read(t, "deploy/chart/values.schema.json"), &schema))
	require.NoError(t, yaml.Unmarshal(build.read(t, "deploy/chart/values.yaml"), &defaults))
	have := surface{}
	have.addSchema("schema", schema, schema["definitions"].(object))
	have.addDefaults("values", defaults)
	delete(have, "values.nats.image") // It follows the releases of NATS.
	expectKept(t, "chart", have)
}

// addSchema adds a JSON schema, and those of its fields and elements, with their keywords as traits.
func (s surface) addSchema(name string, schema, definitions object) {
	if reference, refers := schema["$ref"].(string); refers {
		schema = definitions[path.Base(reference)].(object)
	}
	own := maps.Clone(schema)
	for _, keyword := range []string{"$schema", "definitions", "description", "properties", "x-kubernetes-validations"} {
		delete(own, keyword)
	}
	fields, _ := schema["properties"].(object)
	for field, child := range fields {
		s.addSchema(name+"."+field, child.(object), definitions)
	}
	for keyword, suffix := range map[string]string{"items": "[]", "additionalProperties": ".*"} {
		if child, isSchema := schema[keyword].(object); isSchema {
			s.addSchema(name+suffix, child, definitions)
			delete(own, keyword)
		}
	}
	if validations, has := schema["x-kubernetes-validations"].([]any); has {
		var rules []string
		for _, validation := range validations {
			rules = append(rules, validation.(object)["rule"].(string))
		}
		own["rules"] = listOf(rules)
	}
	s[name] = own
}

func (s surface) addDefaults(name string, value any) {
	fields, _ := value.(object)
	if len(fields) == 0 {
		s[name] = traits{"default": value}
	}
	for field, child := range fields {
		s.addDefaults(name+"."+field, child)
	}
}

func TestWhatBreaksASchema(t *testing.T) {
	const rule = `{x-kubernetes-validations: [{rule: "self > 1", message: m}]}`
	for name, tc := range map[string]struct {
		was, now string
		broken   bool
	}{
		"a new optional field":  {`{properties: {a: {}}}`, `{properties: {a: {}, b: {maximum: 1}}}`, false},
		"a new required field":  {`{properties: {a: {}}}`, `{properties: {a: {}, b: {}}, required: [b]}`, true},
		"a field made optional": {`{required: [a]}`, `{}`, false},
		"a field that is gone":  {`{items: {properties: {a: {}}}}`, `{items: {}}`, true},
		"another type": {
			`{additionalProperties: {type: string}}`, `{additionalProperties: {type: integer}}`, true,
		},
		"another default":           {`{default: 3}`, `{default: 2}`, true},
		"another description":       {`{description: a}`, `{description: b}`, false},
		"a new enum value":          {`{enum: [a]}`, `{enum: [a, b]}`, false},
		"an enum value gone":        {`{enum: [a, b]}`, `{enum: [a]}`, true},
		"a first enum":              {`{}`, `{enum: [a]}`, true},
		"a higher maximum":          {`{maximum: 7}`, `{maximum: 8}`, false},
		"a lower maximum":           {`{maximum: 7}`, `{maximum: 6}`, true},
		"a first maximum":           {`{}`, `{maxItems: 100}`, true},
		"a lower minimum":           {`{minLength: 2}`, `{minLength: 1}`, false},
		"a higher minimum":          {`{minLength: 1}`, `{minLength: 2}`, true},
		"another pattern":           {`{pattern: a}`, `{pattern: b}`, true},
		"a new rule":                {`{}`, rule, true},
		"a rule that is dropped":    {rule, `{}`, false},
		"a list that becomes a set": {`{}`, `{x-kubernetes-list-type: set}`, true},
	} {
		t.Run(name, func(t *testing.T) {
			flatten := func(text string) surface {
				var schema object
				require.NoError(t, yaml.Unmarshal([]byte(text), &schema))
				s := surface{}
				s.addSchema("root", schema, nil)
				return s
			}
			found := breaks(flatten(tc.was), flatten(tc.now))
			assert.Equal(t, tc.broken, len(found) > 0, "%q", found)
		})
	}
}
