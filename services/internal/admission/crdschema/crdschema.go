// Package crdschema applies our CRDs' schemas without a cluster, with the API server's own code.
package crdschema

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	openapi "k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"

	"github.com/pitcrew/pitcrew/deploy/crds"
)

// Schema is one version of one kind.
type Schema struct {
	// Served says whether an installation with the converter serves this version.
	Served bool
	// Storage is the kind's current API version.
	Storage string

	structure *structural.Structural
	values    openapi.SchemaValidator
	rules     func() *cel.Validator
}

// Schemas holds schemas by apiVersion and kind.
type Schemas map[metav1.TypeMeta]*Schema

// Load returns the schemas of every kind that Pitcrew installs.
var Load = sync.OnceValues(func() (Schemas, error) {
	all, err := crds.All()
	if err != nil {
		return nil, err
	}
	schemas := Schemas{}
	for _, crd := range all {
		for _, version := range crd.Spec.Versions {
			s, err := compile(crd, version)
			if err != nil {
				return nil, fmt.Errorf("%s %s: %w", crd.Name, version.Name, err)
			}
			schemas[metav1.TypeMeta{APIVersion: crd.Spec.Group + "/" + version.Name, Kind: crd.Spec.Names.Kind}] = s
		}
	}
	return schemas, nil
})

var loaded = struct {
	sync.Mutex
	schemas map[string]*Schema
}{schemas: map[string]*Schema{}}

// Of returns one version of the CRD with that name. Unlike Load, it spends memory only on what is asked for.
func Of(name, version string) (*Schema, error) {
	loaded.Lock()
	defer loaded.Unlock()
	if s := loaded.schemas[name+"/"+version]; s != nil {
		return s, nil
	}
	crd, err := crds.Named(name)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(crd.Spec.Versions, func(v crdVersion) bool { return v.Name == version })
	if i < 0 {
		return nil, fmt.Errorf("%s has no version %q", name, version)
	}
	s, err := compile(crd, crd.Spec.Versions[i])
	if err == nil {
		loaded.schemas[name+"/"+version] = s
	}
	return s, err
}

type crdVersion = apiextensionsv1.CustomResourceDefinitionVersion

func compile(crd *apiextensionsv1.CustomResourceDefinition, version crdVersion) (*Schema, error) {
	var props apiextensions.JSONSchemaProps
	toInternal := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps
	if err := toInternal(version.Schema.OpenAPIV3Schema, &props, nil); err != nil {
		return nil, err
	}
	structure, err := structural.NewStructural(&props)
	if err != nil {
		return nil, err
	}
	values, _, err := openapi.NewSchemaValidator(&props)
	rules := sync.OnceValue(func() *cel.Validator { return cel.NewValidator(structure, true, celconfig.PerCallLimit) })
	storage := slices.IndexFunc(crd.Spec.Versions, func(v crdVersion) bool { return v.Storage })
	return &Schema{
		Served: len(structure.Properties) > 0, Storage: crd.Spec.Group + "/" + crd.Spec.Versions[storage].Name,
		structure: structure, values: values, rules: rules,
	}, err
}

// Normalize does to an object what the API server does before it validates: it drops unknown
// fields, whose paths it returns, and fills in defaults.
func (s *Schema) Normalize(object map[string]any) (unknown []string) {
	tracked := structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	unknown = pruning.PruneWithOptions(object, s.structure, true, tracked)
	defaulting.PruneNonNullableNullsWithoutDefaults(object, s.structure)
	defaulting.Default(object, s.structure)
	options := objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true}
	if _, _, inMetadata, err := objectmeta.GetObjectMetaWithOptions(object, options); err == nil {
		unknown = append(unknown, inMetadata...)
	}
	return unknown
}

// Values lists what is wrong with the metadata, types, patterns and bounds of a normalized object.
// A nil old object means a create. An update is forgiven the values that it leaves as they were.
func (s *Schema) Values(old, object map[string]any) field.ErrorList {
	if old == nil {
		return slices.Concat(metadata(object), openapi.ValidateCustomResource(nil, object, s.values), s.duplicates(object))
	}
	ratcheting := openapi.WithRatcheting(s.correlate(old, object))
	faults := append(metadata(object), openapi.ValidateCustomResourceUpdate(nil, object, old, s.values, ratcheting)...)
	if len(s.duplicates(old)) == 0 {
		faults = append(faults, s.duplicates(object)...)
	}
	return faults
}

// Rules lists the CEL rules that an object breaks, and forgives as Values does.
func (s *Schema) Rules(ctx context.Context, old, object map[string]any) (faults field.ErrorList) {
	if old == nil {
		faults, _ = s.rules().Validate(ctx, nil, s.structure, object, nil, celconfig.RuntimeCELCostBudget)
	} else {
		faults, _ = s.rules().Validate(ctx, nil, s.structure, object, old, celconfig.RuntimeCELCostBudget,
			cel.WithRatcheting(s.correlate(old, object)))
	}
	return faults
}

// Unevaluated reports whether a fault of Rules only says that a rule met a missing or mistyped value.
// The evaluator tells those apart by text alone.
func Unevaluated(fault *field.Error) bool {
	return strings.Contains(fault.Detail, "evaluating rule: ") ||
		strings.Contains(fault.Detail, "call arguments did not match")
}

func (s *Schema) duplicates(object map[string]any) field.ErrorList {
	return listtype.ValidateListSetsAndMaps(nil, s.structure, object)
}

func (s *Schema) correlate(old, object map[string]any) *common.CorrelatedObject {
	return common.NewCorrelatedObject(object, old, &model.Structural{Structural: s.structure})
}

func metadata(object map[string]any) field.ErrorList {
	at := field.NewPath("metadata")
	have, found, err := objectmeta.GetObjectMeta(object, false)
	if err != nil {
		return field.ErrorList{
			field.TypeInvalid(at, field.OmitValueType{}, err.Error()+"; quote values such as true and 1"),
		}
	}
	if !found {
		return field.ErrorList{field.Required(at, "every object has a name; add metadata.name")}
	}
	have.Generation, have.ManagedFields = 0, nil // The API server sets these itself.
	return metavalidation.ValidateObjectMeta(have, have.Namespace != "", metavalidation.NameIsDNSSubdomain, at)
}

// Fields returns the names that the object at a path may hold. List positions in the path are left out.
func (s *Schema) Fields(path ...string) []string {
	at := s.structure
	for _, name := range path {
		child := at.Properties[name]
		at = &child
		if child.Items != nil {
			at = child.Items
		}
	}
	return slices.Sorted(maps.Keys(at.Properties))
}
