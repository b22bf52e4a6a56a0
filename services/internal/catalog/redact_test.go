package catalog

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	internalv1alpha1 "k8s.io/api/apiserverinternal/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/deploy/crds"
	"github.com/pitcrew/pitcrew/services/internal/model/olm"
)

type schema = apiextensionsv1.JSONSchemaProps

// foreignTypes stand in for the schemas of the public kinds whose CRDs are not ours.
var foreignTypes = map[string]reflect.Type{
	StorageVersion.Kind:    reflect.TypeFor[internalv1alpha1.StorageVersion](),
	OperatorCondition.Kind: reflect.TypeFor[olm.OperatorCondition](),
}

func TestEveryFieldIsPublishedOnPurposeOrHidden(t *testing.T) {
	for _, d := range Kinds {
		t.Run(d.Kind, func(t *testing.T) {
			paths := leafPaths("", schemaOf(t, d))
			assert.Empty(t, missingFrom(publishedList(t, d), published(d, paths)),
				"these fields would reach the bus; add each to published/%s.txt, or to the descriptor's Hidden", d.Plural)
			assert.Empty(t, missingFrom(published(d, paths), publishedList(t, d)),
				"published/%s.txt lists these fields, but they are hidden or do not exist", d.Plural)
			for _, hidden := range d.Hidden {
				exists := slices.ContainsFunc(paths, func(path string) bool {
					return strings.HasPrefix(path+".", hidden+".")
				})
				assert.True(t, exists, "Hidden has %s, which is not a field outside a list", hidden)
			}
		})
	}
}

func TestANewFieldIsNoticedUntilItIsHidden(t *testing.T) {
	s := schemaOf(t, keyDescriptor).DeepCopy()
	s.Properties["spec"].Properties["password"] = schema{Type: "string"}
	paths, listed := leafPaths("", s), publishedList(t, keyDescriptor)
	assert.Equal(t, []string{"spec.password"}, missingFrom(listed, published(keyDescriptor, paths)))

	hiding := keyDescriptor
	hiding.Hidden = slices.Concat(hiding.Hidden, []string{"spec.password"})
	assert.Empty(t, missingFrom(listed, published(hiding, paths)))
}

func TestEveryOtherWatchedKindListsWhatIsKept(t *testing.T) {
	for _, d := range builtIn {
		assert.NotNil(t, d.Keep, "a %s would be published whole", d.Kind)
	}
}

func publishedList(t *testing.T, d Descriptor) []string {
	text, err := os.ReadFile(filepath.Join("published", d.Plural+".txt"))
	require.NoError(t, err)
	return strings.Fields(string(text))
}

// missingFrom returns the paths that a list lacks.
func missingFrom(list, paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return slices.Contains(list, path) })
}

// published returns the paths whose values are still there after redaction.
func published(d Descriptor, paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		object := objectWith(strings.Split(path, "."))
		return !reflect.DeepEqual(object, d.Redacted(object))
	})
}

// objectWith returns an object that has a value at one path, and nothing else.
func objectWith(steps []string) map[string]any {
	var value any = "value"
	if len(steps) > 1 {
		value = objectWith(steps[1:])
	}
	name, isList := strings.CutSuffix(steps[0], "[]")
	if isList {
		value = []any{value}
	}
	return map[string]any{name: value}
}

// leafPaths returns the path of every value in a schema. It writes a list's items as [] and a map's values as *.
func leafPaths(at string, s *schema) []string {
	switch {
	case s.Items != nil:
		return leafPaths(at+"[]", s.Items.Schema)
	case s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
		return leafPaths(at+".*", s.AdditionalProperties.Schema)
	case len(s.Properties) == 0 || at == "metadata":
		return []string{at}
	}
	var paths []string
	for name, property := range s.Properties {
		paths = append(paths, leafPaths(strings.TrimPrefix(at+"."+name, "."), &property)...)
	}
	slices.Sort(paths)
	return paths
}

func schemaOf(t *testing.T, d Descriptor) *schema {
	if !d.Installed {
		require.Contains(t, foreignTypes, d.Kind)
		return schemaOfType(foreignTypes[d.Kind])
	}
	crd, err := crds.Named(d.CRDName())
	require.NoError(t, err)
	for _, version := range crd.Spec.Versions {
		if version.Storage {
			require.Equal(t, d.Version, version.Name)
			return version.Schema.OpenAPIV3Schema
		}
	}
	require.FailNow(t, "the CRD has no storage version")
	return nil
}

func schemaOfType(t reflect.Type) *schema {
	switch {
	case t.Kind() == reflect.Pointer:
		return schemaOfType(t.Elem())
	case t.Kind() == reflect.Slice:
		return &schema{Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: schemaOfType(t.Elem())}}
	case t.Kind() != reflect.Struct || t == reflect.TypeFor[metav1.Time]():
		return &schema{}
	}
	properties := map[string]schema{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" {
			maps.Copy(properties, schemaOfType(field.Type).Properties)
		} else {
			properties[name] = *schemaOfType(field.Type)
		}
	}
	return &schema{Properties: properties}
}
