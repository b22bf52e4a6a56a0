package render

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/kubeform/v1alpha1"
	"github.com/pitcrew/pitcrew/services/api/validate"
)

// No field may be accepted and then ignored. Each field of each spec must do one of these:
//   - change what is rendered, when it alone is changed;
//   - be forbidden by name, or be the subject of a warning that it has no effect;
//   - be set by a test of the service that acts on it.
//
// Older versions are covered by conversion, which is shown to lose nothing.
func TestEveryFieldTakesEffectOrIsCalledOut(t *testing.T) {
	var clusters []*v1beta2.GarageCluster
	for _, name := range []string{"plain", "full", "edge"} {
		cluster, _ := read(t, name)
		clusters = append(clusters, cluster)
	}
	full, nodes := read(t, "full")
	withoutCA := full.DeepCopy() // The Secret would hide caCert.
	withoutCA.Spec.Discovery.Consul.CACertSecretRef = nil
	clusters = append(clusters, withoutCA)
	nodes = append(nodes, given(clusters[0]).SlotNode("storage", 0, "n"), given(full).SlotNode("storage", 0, "n"))

	const mesh, e2e = "e2e/cluster adapter/internal/mesh reconciler/internal/plan e2e/handle_test.go " +
		"e2e/rare_fields_test.go", "e2e adapter"
	walk(t, clusters, mesh, validate.Cluster, validate.ClusterWarnings, func(c *v1beta2.GarageCluster) string {
		return digestOfEverything(c)
	})
	walk(t, nodes, mesh, validate.Node, validate.NodeWarnings, func(n *v1beta1.GarageNode) string {
		return digestOfEverything(clusters[0], n)
	})
	walk(t, []*v1beta1.GarageBucket{{}}, e2e, validate.Bucket, validate.BucketWarnings, nil)
	walk(t, []*v1beta1.GarageKey{{}}, e2e, validate.Key, validate.KeyWarnings, nil)
	walk(t, []*v1beta1.GarageAdminToken{{}}, e2e, validate.AdminToken, validate.AdminTokenWarnings, nil)
	walk(t, []*v1beta1.GarageReferenceGrant{{}}, e2e+" internal/grant", validate.Grant, validate.GrantWarnings, nil)
	walk(t, []*v1alpha1.ComputeReservation{{}}, "compute e2e", nil, nil, nil)
}

func digestOfEverything(cluster *v1beta2.GarageCluster, nodes ...*v1beta1.GarageNode) string {
	var all []any
	everything(cluster, nodes, func(_ string, object any) { all = append(all, object) })
	return Digest(all)
}

func walk[T any, P interface {
	*T
	DeepCopy() *T
}](t *testing.T, bases []*T, testsIn string, faults func(*T) field.ErrorList, warnings func(*T) []string,
	rendered func(*T) string) {
	tests := namesSet(t, strings.Fields(testsIn))
	spec, _ := reflect.TypeFor[T]().FieldByName("Spec")
	all := leaves(spec.Type, "spec", []int{spec.Index[0]})
	require.NotEmpty(t, all)
	for _, leaf := range all {
		shown := slices.ContainsFunc(bases, func(base *T) bool {
			changed := P(base).DeepCopy()
			target := reach(reflect.ValueOf(changed), leaf.index)
			before := P(changed).DeepCopy()
			alter(target)
			return faults != nil && calledOut(leaf.path, faults(changed), warnings(changed)) ||
				rendered != nil && rendered(before) != rendered(changed)
		})
		name := leaf.path[strings.LastIndex(leaf.path, ".")+1:]
		if !shown && !tests.Has(strings.ToLower(name)) {
			t.Errorf("%s %s changes nothing that is rendered, is not called out by validation, "+
				"and is set by no test in %s", reflect.TypeFor[T]().Name(), leaf.path, testsIn)
		}
	}
}

var position = regexp.MustCompile(`\[\d+\]`)

// calledOut does not count a merely invalid value, which says nothing about what a valid one does.
func calledOut(path string, faults field.ErrorList, warnings []string) bool {
	covers := func(named string) bool {
		return named != "spec" && strings.HasPrefix(path+".", position.ReplaceAllString(named, "")+".")
	}
	return slices.ContainsFunc(faults, func(f *field.Error) bool {
		// A block that is forbidden only beside another field does not speak for what is in it.
		always := strings.Contains(f.Detail, "support") || strings.HasSuffix(f.Field, "metadata.paths") ||
			strings.HasSuffix(f.Field, ".tls")
		return f.Type == field.ErrorTypeForbidden && covers(f.Field) &&
			(always || position.ReplaceAllString(f.Field, "") == path)
	}) || slices.ContainsFunc(warnings, func(w string) bool {
		named, remark, _ := strings.Cut(w, ": ")
		return covers(named) && strings.Contains(remark, "no effect")
	})
}

type leaf struct {
	path  string
	index []int
}

// leaves stops at the types of other projects, which are passed on whole.
func leaves(t reflect.Type, path string, index []int) (all []leaf) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || !strings.Contains(t.PkgPath(), "/pitcrew/") {
		return []leaf{{path, index}}
	}
	for i := range t.NumField() {
		name, _, _ := strings.Cut(t.Field(i).Tag.Get("json"), ",")
		all = append(all, leaves(t.Field(i).Type, strings.TrimSuffix(path+"."+name, "."),
			append(slices.Clone(index), i))...)
	}
	return all
}

// reach returns a field, making its parents where they are absent, and going into the first element of a list.
func reach(v reflect.Value, index []int) reflect.Value {
	for _, i := range index {
		v = inside(v).Field(i)
	}
	return v
}

func inside(v reflect.Value) reflect.Value {
	switch {
	case v.Kind() == reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return inside(v.Elem())
	case v.Kind() == reflect.Slice:
		if v.Len() == 0 {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		return inside(v.Index(0))
	}
	return v
}

// alter gives a value another one, a meaningful one where only a few are.
func alter(v reflect.Value) {
	v = inside(v)
	switch value := v.Addr().Interface().(type) {
	case *resource.Quantity:
		value.Add(resource.MustParse("3Gi"))
		return
	case *metav1.Time:
		*value = metav1.Unix(7, 0)
		return
	case *intstr.IntOrString:
		*value = intstr.FromInt32(7)
		return
	}
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(!v.Bool())
	case reflect.Int, reflect.Int32, reflect.Int64:
		v.SetInt(v.Int() + map[bool]int64{true: 7e9, false: 7}[v.Type().Name() == "Duration"])
	case reflect.String:
		choices := map[string][]string{"VolumeType": {"EmptyDir", ""}, "LayoutPolicy": {"Manual", ""},
			"PublicEndpointType": {"NodePort", "LoadBalancer"}}[v.Type().Name()]
		choices = append(choices, "0.0.0.0:77")
		v.SetString(choices[slices.IndexFunc(choices, func(choice string) bool { return choice != v.String() })])
	case reflect.Map:
		key, element := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		alter(key)
		alter(element)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, element)
	case reflect.Struct:
		alter(v.Field(0))
	default:
		panic(fmt.Sprint("no way to alter a ", v.Type()))
	}
}

var assignment = regexp.MustCompile(`(\w+)"?(?::| = )`)

// namesSet returns, in lower case, the names that the tests under roots give a value to, in YAML or in Go.
func namesSet(t *testing.T, roots []string) sets.Set[string] {
	names := sets.New[string]()
	for _, root := range roots {
		require.NoError(t, filepath.WalkDir(filepath.Join("../../..", root),
			func(path string, _ fs.DirEntry, err error) error {
				if err == nil && strings.HasSuffix(path, "_test.go") {
					var text []byte
					text, err = os.ReadFile(path)
					for _, match := range assignment.FindAllSubmatch(text, -1) {
						names.Insert(strings.ToLower(string(match[1])))
					}
				}
				return err
			}))
	}
	return names
}
