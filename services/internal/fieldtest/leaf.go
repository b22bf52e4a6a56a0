package fieldtest

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
)

// leaf is a field that has no fields of ours below it.
type leaf struct {
	path  string
	index []int
	// goNames are the names of the Go fields on the way from the spec, without those of embedded structs.
	goNames []string
}

func (l leaf) isUnder(path string) bool { return strings.HasPrefix(l.path+".", path+".") }

// leaves lists the leaves at and below a field of type t. It stops at the types of other projects, which are passed on
// whole.
func leaves(t reflect.Type, at leaf) []leaf {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || !strings.Contains(t.PkgPath(), "/pitcrew/") || t == reflect.TypeFor[core.PodPart]() {
		return []leaf{at}
	}
	var all []leaf
	for i := range t.NumField() {
		member := t.Field(i)
		below := leaf{at.path, append(slices.Clone(at.index), i), slices.Clone(at.goNames)}
		if name, _, _ := strings.Cut(member.Tag.Get("json"), ","); name != "" {
			below.path += "." + name
			below.goNames = append(below.goNames, member.Name)
		}
		all = append(all, leaves(member.Type, below)...)
	}
	return all
}

// in returns the leaf's field in an object. It makes absent parents, and goes into the first element of a list.
func (l leaf) in(object reflect.Value) reflect.Value {
	for _, i := range l.index {
		object = inside(object).Field(i)
	}
	return object
}

func inside(v reflect.Value) reflect.Value {
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return inside(v.Elem())
	case reflect.Slice:
		if v.Len() == 0 {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		return inside(v.Index(0))
	}
	return v
}

// words are tried in turn in a string field. After the first come those that have a meaning in some enumeration.
var words = []string{
	"0.0.0.0:77", "", "EmptyDir", "Manual", "NodePort", "LoadBalancer", "Delete", "Drain", "Disabled",
	"AssumeConsistent", "NodeLocalPool", "GarageAdminToken", "Follower",
}

// alterations sets a field to several values in turn, and yields after each.
func alterations(field reflect.Value) func(yield func() bool) {
	return func(yield func() bool) {
		v := inside(field)
		for i, word := range words {
			alter(v, word)
			// Only a string has many values that matter. Two tries give a boolean both of its values.
			if !yield() || v.Kind() != reflect.String && i == 1 {
				return
			}
		}
	}
}

func alter(v reflect.Value, word string) {
	v = inside(v)
	switch value := v.Addr().Interface().(type) {
	case *resource.Quantity:
		value.Add(resource.MustParse("3Gi"))
	case *metav1.Time:
		value.Time = value.AddDate(1, 0, 0)
	case *metav1.Duration:
		value.Duration += time.Minute
	case *intstr.IntOrString:
		*value = intstr.FromInt32(value.IntVal + 7)
	default:
		alterByKind(v, word)
	}
}

func alterByKind(v reflect.Value, word string) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(!v.Bool())
	case reflect.Int, reflect.Int32, reflect.Int64:
		v.SetInt(v.Int() + 7)
	case reflect.String:
		v.SetString(word)
	case reflect.Map:
		key, element := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		alter(key, word)
		alter(element, word)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, element)
	case reflect.Struct:
		alter(v.Field(0), word)
	default:
		panic(fmt.Sprint("there is no way to alter a ", v.Type()))
	}
}
