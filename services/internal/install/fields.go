package install

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// This file finds the stored fields that the API server would drop under the CRDs that we install.
// It reports paths and never values, since a field that we do not know may hold a secret.

// checkStoredFields adds a refusal for each object that would lose something that its user wrote.
//
// Two sorts of field get only a note. A status is its controller's to write again. A value that equals the old schema's
// default cannot be taken out, since the API server would put it back.
func (f *Findings) checkStoredFields(ctx context.Context, client *kube.Client, have, want *definition) {
	stored := ListedType(have)
	before, errBefore := structureOf(have, stored.Version)
	after, errAfter := structureOf(want, stored.Version)
	if errBefore != nil || errAfter != nil {
		f.refuse(errBefore, errAfter)
		return
	}
	// Where nothing can be lost, nothing is read. An upgrade then needs no converter, and no time for each object.
	if before == nil || after == nil || keepsAll(before, after) {
		return
	}

	unused := sets.New[string]()
	for page, err := range stored.Pages(ctx, client, kube.Query{}) {
		if err != nil {
			f.refuse(fmt.Errorf("cannot tell which stored fields would be dropped: %w; "+
				"if that needs a conversion webhook, start it again", err))
			return
		}
		for _, item := range page.Items {
			var object unstructured.Unstructured
			if err := object.UnmarshalJSON(item); err != nil {
				f.refuse(fmt.Errorf("a stored %s cannot be decoded", stored.Kind)) // The error would quote the object.
				continue
			}
			used, others := droppedFields(object.Object, before, after)
			unused.Insert(others...)
			if len(used) > 0 {
				f.refuse(fmt.Errorf("%s %s would lose %s, which this release does not know; "+
					"take that out of the object, or use a release that has it",
					stored.Kind, strings.TrimPrefix(kube.RefOf(&object).String(), "/"), strings.Join(used, ", ")))
			}
		}
	}
	if len(unused) > 0 {
		f.Notes = append(f.Notes, fmt.Sprintf(
			"Pitcrew's CRD of %s lacks these fields, which hold only a status or a default and are dropped: %s",
			stored.Kind, strings.Join(sets.List(unused), ", ")))
	}
}

// ListedType returns the version in which to read a CRD's objects: the storage version, if that is served.
func ListedType(crd *definition) kube.Type {
	listed := kube.Type{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind, Plural: crd.Spec.Names.Plural}
	for _, version := range crd.Spec.Versions {
		if version.Served && (version.Storage || listed.Version == "") {
			listed.Version = version.Name
		}
	}
	return listed
}

// structureOf returns the schema of one version, or nil if the CRD has no such version.
func structureOf(crd *definition, name string) (*structural.Structural, error) {
	version := versionOf(crd, name)
	if version == nil || version.Schema == nil {
		return nil, nil
	}
	var props apiextensions.JSONSchemaProps
	toInternal := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps
	if err := toInternal(version.Schema.OpenAPIV3Schema, &props, nil); err != nil {
		return nil, fmt.Errorf("read the schema of %s: %w", crd.Name, err)
	}
	return structural.NewStructural(&props)
}

// keepsAll reports whether the schema after surely has room for whatever the schema before lets an object hold.
func keepsAll(before, after *structural.Structural) bool {
	switch {
	case before == nil:
		return true
	case after == nil, before.Type != after.Type:
		return false
	case before.XEmbeddedResource && !after.XEmbeddedResource:
		return false
	case before.XPreserveUnknownFields && !after.XPreserveUnknownFields:
		return false
	case before.XPreserveUnknownFields && len(after.Properties) > len(before.Properties):
		return false // A field that was free-form has been given a schema.
	case (before.AdditionalProperties == nil) != (after.AdditionalProperties == nil):
		return false
	}
	for name, field := range before.Properties {
		if successor, kept := after.Properties[name]; !kept || !keepsAll(&field, &successor) {
			return false
		}
	}
	return keepsAll(before.Items, after.Items) && keepsAll(mapValues(before), mapValues(after))
}

func mapValues(schema *structural.Structural) *structural.Structural {
	if schema.AdditionalProperties == nil {
		return nil
	}
	return schema.AdditionalProperties.Structural
}

var listPosition = regexp.MustCompile(`\[\d+\]`)

// droppedFields returns the paths that an object would lose. Those in used hold what a user wrote.
// The others have no list positions, so that many objects give the same few paths.
func droppedFields(object map[string]any, before, after *structural.Structural) (used, others []string) {
	prune := func(object map[string]any) []string {
		return pruning.PruneWithOptions(object, after, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	}
	stated := runtime.DeepCopyJSON(object)
	delete(stated, "status")
	removeDefaults(stated, before)
	used = prune(stated)
	for _, path := range prune(runtime.DeepCopyJSON(object)) {
		if !slices.Contains(used, path) {
			others = append(others, listPosition.ReplaceAllString(path, "[]"))
		}
	}
	return used, others
}

// removeDefaults takes out of a JSON value each field that the schema would put back as it is.
func removeDefaults(value any, schema *structural.Structural) {
	if schema == nil {
		return
	}
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			removeDefaults(element, schema.Items)
		}
	case map[string]any:
		maps.DeleteFunc(value, func(name string, inner any) bool {
			field, declared := schema.Properties[name]
			if !declared {
				removeDefaults(inner, mapValues(schema))
				return false
			}
			// A default may itself hold defaults, or be given more, so the two are compared without those.
			fallback := runtime.DeepCopyJSONValue(field.Default.Object)
			removeDefaults(fallback, &field)
			removeDefaults(inner, &field)
			return fallback != nil && reflect.DeepEqual(inner, fallback)
		})
	}
}
