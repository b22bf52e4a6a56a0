package manifest

import (
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pitcrew/pitcrew/services/api/convert"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/admission"
)

// Converted is a file after conversion.
type Converted struct {
	Path string
	// Text has every document that needed no change exactly as it was.
	Text []byte
	// Changed counts the objects that have a new version.
	Changed int
	// Problems are about the objects that could not be converted. Text holds those objects as they were.
	Problems []Problem
}

// Convert rewrites a file's GarageClusters as clusterVersion, and its other Garage objects as v1beta1.
// It changes the file's documents, so call it once.
func Convert(file File, clusterVersion string) Converted {
	out := Converted{Path: file.Path}
	for _, doc := range file.Documents {
		text, before := doc.text, out.Changed
		if doc.Err != nil {
			out.Text = append(out.Text, text...)
			out.Problems = append(out.Problems, doc.unreadable(file)...)
			continue
		}
		for _, object := range doc.Objects {
			// An object with a mistyped kind is a problem, since it would silently stay in its old version.
			faults := object.mistypedKind()
			if target := object.target(clusterVersion); len(faults) == 0 && target != object.GetAPIVersion() {
				faults = object.convert(target)
				if len(faults) == 0 {
					out.Changed++
				}
			}
			out.Problems = append(out.Problems, object.problems(file, admission.Verdict{Faults: faults})...)
		}
		if out.Changed > before {
			rendered, err := doc.render()
			if err != nil {
				out.Problems = append(out.Problems, Problem{File: file.Name(), Line: doc.firstLine, Message: err.Error()})
			} else {
				text = rendered
			}
		}
		out.Text = append(out.Text, text...)
	}
	return out
}

func (o Object) target(clusterVersion string) string {
	switch {
	case !strings.HasPrefix(o.GetAPIVersion(), core.Group+"/"):
		return o.GetAPIVersion()
	case o.GetKind() == core.KindCluster:
		return clusterVersion
	}
	return convert.V1beta1
}

// convert replaces the object's value, and moves its YAML nodes along so that they keep their comments.
func (o Object) convert(target string) field.ErrorList {
	converted, err := o.as(target)
	if err != nil {
		return field.ErrorList{field.Invalid(field.NewPath("apiVersion"), o.GetAPIVersion(), err.Error())}
	}
	if stray := converted.GetAnnotations()[convert.AnnotationStrayFields]; stray != "" && target == convert.V1beta2 {
		data, _ := o.MarshalJSON() // It was encoded a moment ago.
		verdict, _ := admission.Write(o.typeMeta(), nil, data, admission.NoClusters)
		if len(verdict.Faults) > 0 {
			return verdict.Faults
		}
	}
	if o.GetKind() == core.KindCluster && (target == convert.V1beta2 || o.GetAPIVersion() == convert.V1beta2) {
		o.moveTier(converted, target == convert.V1beta2)
	}
	clear(o.Object)
	maps.Copy(o.Object, converted.Object)
	return nil
}

func (o Object) as(target string) (*unstructured.Unstructured, error) {
	converted := o.DeepCopy()
	if o.GetAPIVersion() == convert.V1alpha1 && o.GetKind() != core.KindCluster && o.GetKind() != core.KindBucket {
		converted.SetAPIVersion(target)
		nameBuckets(converted.Object)
		return converted, nil
	}
	data, err := o.MarshalJSON()
	if err == nil {
		data, err = convert.To(target, data)
	}
	if err != nil {
		return nil, err
	}
	converted.Object = nil
	return converted, kjson.Unmarshal(data, &converted.Object)
}

// nameBuckets turns the string references of a v1alpha1 key into objects.
func nameBuckets(key map[string]any) {
	list, _, _ := unstructured.NestedFieldNoCopy(key, "spec", "bucketPermissions")
	permissions, _ := list.([]any)
	for _, item := range permissions {
		permission, _ := item.(map[string]any)
		if name, isName := permission["bucketRef"].(string); isName {
			ref := map[string]any{"name": name}
			if namespace, set := permission["bucketNamespace"]; set {
				ref["namespace"] = namespace
			}
			permission["bucketRef"] = ref
			delete(permission, "bucketNamespace")
		}
	}
}

// The versions give edge gateways different numbers of replicas by default.
const legacyEdgeReplicas, currentEdgeReplicas = int64(3), int64(2)

// moveTier moves a converted cluster's YAML nodes to their new places. Where the versions' defaults differ, it writes
// out the old default, so that the cluster keeps its meaning. The direction is to v1beta2 if up is true.
func (o Object) moveTier(converted *unstructured.Unstructured, up bool) {
	legacy, replicas, meant := converted.Object, []string{"spec", "replicas"}, currentEdgeReplicas
	if up {
		legacy, replicas, meant = o.Object, []string{"spec", "gateway", "replicas"}, legacyEdgeReplicas
	}
	edge, _, _ := unstructured.NestedBool(legacy, "spec", "gateway")
	if n, _, _ := unstructured.NestedFieldNoCopy(converted.Object, replicas...); edge && n == nil {
		_ = unstructured.SetNestedField(converted.Object, meant, replicas...) // Conversion made its parents.
	}
	if up && !edge && !hasField(converted, "connectTo") && !hasField(converted, "storage") {
		// v1beta1 has the tier by default.
		_ = unstructured.SetNestedMap(converted.Object, map[string]any{}, "spec", "storage")
	}
	if !up && !edge {
		unstructured.RemoveNestedField(converted.Object, "spec", "gateway") // False is the default.
	}
	expandAliases(o.doc.root)
	relocate(o.node, convert.Moves(edge), up)
}

func hasField(cluster *unstructured.Unstructured, name string) bool {
	_, found, _ := unstructured.NestedFieldNoCopy(cluster.Object, "spec", name)
	return found
}
