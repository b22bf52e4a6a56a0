package validate

import (
	"reflect"
	"slices"
	"strings"
)

// setFields returns the JSON names of the fields of a struct that hold anything.
func setFields[T any](value T) []string {
	var zero T
	return changedFields(zero, value)
}

// changedFields returns the JSON names of the fields in which two structs differ, looking through
// embedded structs. Rules that are built on it cover fields that are added later.
func changedFields[T any](a, b T) []string {
	var names []string
	was, now := reflect.ValueOf(a), reflect.ValueOf(b)
	for _, member := range reflect.VisibleFields(was.Type()) {
		if !member.Anonymous &&
			!same(was.FieldByIndex(member.Index).Interface(), now.FieldByIndex(member.Index).Interface()) {
			name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
			names = append(names, name)
		}
	}
	return names
}

// except returns the names that are not among those allowed.
func except(names []string, allowed ...string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(allowed, name) })
}
