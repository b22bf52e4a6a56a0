package judge

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pitcrew/pitcrew/services/api/convert"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
)

var (
	spec        = field.NewPath("spec")
	annotations = field.NewPath("metadata", "annotations")
)

// Annotations lists the annotations that a verdict depends on.
func Annotations() []string {
	return append(validate.Annotations(),
		convert.AnnotationGatewayTier, convert.AnnotationNodeLocalPools, convert.AnnotationMarkers,
		convert.AnnotationStrayFields)
}

// Cluster judges a write of a GarageCluster, and words the faults for the version in which it was written.
func Cluster(w Write) (Verdict, error) {
	// A changed conversion annotation comes first, since it may be the reason that the object does not convert.
	if faults := reservedAnnotationChanges(w.APIVersion, annotationsOf(w.Old), annotationsOf(w.Next)); len(faults) > 0 {
		return Verdict{Faults: faults}, nil
	}
	was, now, err := decodeBoth[v1beta2.GarageCluster](convert.V1beta2, w)
	if err != nil {
		return Verdict{}, err
	}
	warnings := append(validate.ClusterWarnings(now), validate.ClusterChangeWarnings(was, now)...)
	verdict := wordedFor(w.APIVersion, now, Verdict{validate.ClusterChange(was, now), warnings})
	verdict.Faults = append(verdict.Faults, strayFields(was, now)...)
	if w.APIVersion == convert.V1beta2 {
		verdict.Faults = append(verdict.Faults, oversizedView(w.Next)...)
	} else if was == nil && now.Shape() == v1beta2.ShapeHandle {
		verdict.Faults = append(verdict.Faults, field.Forbidden(spec.Child("connectTo"),
			"connectTo is for gateways here; set gateway to true, or use v1beta2 for a cluster that runs nothing"))
	}
	return verdict, nil
}

// wordedFor gives each field the path that it has in apiVersion.
func wordedFor(apiVersion string, c *v1beta2.GarageCluster, verdict Verdict) Verdict {
	if apiVersion == convert.V1beta2 {
		return verdict
	}
	edge := c.Shape() == v1beta2.ShapeEdge
	for _, fault := range verdict.Faults {
		fault.Field = convert.LegacyPath(fault.Field, edge)
	}
	for i, warning := range verdict.Warnings {
		path, text, _ := strings.Cut(warning, ": ")
		verdict.Warnings[i] = convert.LegacyPath(path, edge) + ": " + text
	}
	return verdict
}

func annotationsOf(object []byte) map[string]string {
	var partial metav1.PartialObjectMetadata
	_ = json.Unmarshal(object, &partial) // Decoding the whole object reports the error.
	return partial.Annotations
}

// reservedAnnotationChanges refuses a client's changes to the annotations that conversion owns.
func reservedAnnotationChanges(apiVersion string, was, now map[string]string) field.ErrorList {
	reserved := []string{convert.AnnotationGatewayTier, convert.AnnotationNodeLocalPools, convert.AnnotationMarkers}
	why := "it carries settings that v1beta1 has no field for, and cannot be added, changed or dropped; use " +
		convert.V1beta2
	if apiVersion == convert.V1beta2 {
		reserved = append(reserved, convert.AnnotationStrayFields)
		why = "it is reserved for conversion; remove it, and use spec.gateway or spec.storage.nodeLocalPools"
	}
	var faults field.ErrorList
	for _, key := range reserved {
		before, had := was[key]
		after, has := now[key]
		if key == convert.AnnotationMarkers { // The list may have other members, which are the client's own.
			before, after = strings.Join(convert.Markers(before), ","), strings.Join(convert.Markers(after), ",")
			had, has = before != "", after != ""
		}
		removedInV1beta2 := apiVersion == convert.V1beta2 && !has
		if !removedInV1beta2 && (had != has || before != after) {
			faults = append(faults, field.Forbidden(annotations.Key(key), why))
		}
	}
	return faults
}

// strayFields refuses storage settings that a v1beta1 client has newly put on edge gateways.
func strayFields(was, now *v1beta2.GarageCluster) field.ErrorList {
	var faults field.ErrorList
	before, after := strayValues(was), strayValues(now)
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if before[name] != after[name] {
			faults = append(faults, field.Forbidden(spec.Child(name),
				"it is for nodes that hold data, and gateway is true; remove it, or use spec.gateway in v1beta2"))
		}
	}
	return faults
}

// strayValues returns the JSON of each stray field, by its path below a v1beta1 spec.
func strayValues(c *v1beta2.GarageCluster) map[string]string {
	var stray struct {
		Reserve json.RawMessage            `json:"capacityReservePercent"`
		Storage map[string]json.RawMessage `json:"storage"`
	}
	if c == nil || json.Unmarshal([]byte(c.Annotations[convert.AnnotationStrayFields]), &stray) != nil {
		return nil
	}
	values := map[string]string{}
	if stray.Reserve != nil {
		values["capacityReservePercent"] = string(stray.Reserve)
	}
	for name, value := range stray.Storage {
		values["storage."+name] = string(value)
	}
	return values
}

// oversizedView refuses a cluster whose v1beta1 view the API server would not return.
func oversizedView(object []byte) field.ErrorList {
	view, err := convert.To(convert.V1beta1, object)
	if err != nil || metavalidation.ValidateAnnotationsSize(annotationsOf(view)) == nil {
		return nil
	}
	return field.ErrorList{field.Forbidden(spec,
		"v1beta1 shows the gateway tier and the pools as annotations, and with the object's own those pass 256 KiB; "+
			"shorten them")}
}
