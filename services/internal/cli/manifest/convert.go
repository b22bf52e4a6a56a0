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
	// Problems are the objects that could not be converted, and are in Text as they were.
	Problems []Problem
}

// Convert rewrites a file's GarageClusters as clusterVersion, and its other Garage objects as v1beta1.
// It changes the file's documents, so call it once.
func Convert(file File, clusterVersion string) Converted {
	out := Converted{Path: file.Path}
	for _, doc := range file.Documents {
		text, before := doc.text, out.Changed
		if doc.Err != nil {
			out.Text, out.Problems = append(out.Text, text...), append(out.Problems, doc.unreadable(file)...)
			continue
		}
		for _, object := range doc.Objects {
			if faults := object.mistypedKind(); len(faults) > 0 { // Passing over it would leave it in its old version without a word.
				out.Problems = append(out.Problems, object.problems(file, admission.Verdict{Faults: faults})...)
			} else if target := object.target(clusterVersion); target != object.GetAPIVersion() {
				faults := object.convert(target)
				if out.Problems = append(out.Problems, object.problems(file, admission.Verdict{Faults: faults})...); len(faults) == 0 {
					out.Changed++
				}
			}
		}
		if out.Changed > before {
			var err error
			if text, err = doc.render(); err != nil {
				text, out.Problems = doc.text, append(out.Problems, Problem{File: file.Name(), Line: doc.firstLine, Message: err.Error()})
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

// moveTier follows a cluster's conversion in its nodes, and keeps its meaning where the defaults differ.
func (o Object) moveTier(converted *unstructured.Unstructured, up bool) {
	flat, replicas, meant := converted.Object, []string{"spec", "replicas"}, currentEdgeReplicas
	if up {
		flat, replicas, meant = o.Object, []string{"spec", "gateway", "replicas"}, legacyEdgeReplicas
	}
	edge, _, _ := unstructured.NestedBool(flat, "spec", "gateway")
	if n, _, _ := unstructured.NestedFieldNoCopy(converted.Object, replicas...); edge && n == nil {
		_ = unstructured.SetNestedField(converted.Object, meant, replicas...) // Conversion made its parents.
	}
	if up && !edge && !hasField(converted, "connectTo") && !hasField(converted, "storage") {
		_ = unstructured.SetNestedMap(converted.Object, map[string]any{}, "spec", "storage") // v1beta1 has the tier by default.
	}
	if !up && !edge {
		unstructured.RemoveNestedField(converted.Object, "spec", "gateway") // False goes without saying.
	}
	expandAliases(o.doc.root)
	relocate(o.node, convert.Moves(edge), up)
}

func hasField(cluster *unstructured.Unstructured, name string) bool {
	_, found, _ := unstructured.NestedFieldNoCopy(cluster.Object, "spec", name)
	return found
}
