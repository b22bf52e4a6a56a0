package change

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// path is the way to a field, one map key per step.
type path []string

var plainKey = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]*$`)

func (p path) String() string {
	var text strings.Builder
	for _, key := range p {
		switch {
		case !plainKey.MatchString(key):
			text.WriteString("[" + strconv.Quote(key) + "]")
		case text.Len() > 0:
			text.WriteString("." + key)
		default:
			text.WriteString(key)
		}
	}
	return text.String()
}

// diff returns the paths at which two objects differ. It ignores the resource version and the generation.
func diff(at path, before, after any) []path {
	if len(at) == 2 && at[0] == "metadata" && (at[1] == "resourceVersion" || at[1] == "generation") {
		return nil
	}
	from, fromMap := before.(map[string]any)
	to, toMap := after.(map[string]any)
	opaque := len(at) > 0 && at[len(at)-1] == "additionalData" // Even its keys stay off the bus.
	if opaque || len(from)+len(to) == 0 || !fromMap && before != nil || !toMap && after != nil {
		if reflect.DeepEqual(before, after) {
			return nil
		}
		return []path{slices.Clone(at)}
	}
	var paths []path
	for key, old := range from {
		paths = append(paths, diff(append(at, key), old, to[key])...)
	}
	for key, value := range to {
		if _, seen := from[key]; !seen {
			paths = append(paths, diff(append(at, key), nil, value)...)
		}
	}
	return paths
}

// manager returns who made a change, which is the latest writer that owns a changed field. A field that was removed
// has no owner, so in that case it is whoever has written since the previous change.
func manager(entries []metav1.ManagedFieldsEntry, changed []path, since time.Time) string {
	entries = slices.Clone(entries)
	slices.SortStableFunc(entries, func(a, b metav1.ManagedFieldsEntry) int { return writtenAt(b).Compare(writtenAt(a)) })
	for _, entry := range entries {
		var owned map[string]any
		if entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &owned) != nil {
			continue
		}
		if slices.ContainsFunc(changed, func(p path) bool { return owns(owned, p) }) {
			return entry.Manager
		}
	}
	if len(entries) > 0 && writtenAt(entries[0]).After(since) && !since.IsZero() {
		return entries[0].Manager
	}
	return ""
}

func owns(fields map[string]any, p path) bool {
	for i, key := range p {
		inner, ok := fields["f:"+key].(map[string]any)
		if !ok {
			return i > 1 && len(fields) == 0 // An atomic value is owned whole.
		}
		fields = inner
	}
	return true
}

func writtenAt(entry metav1.ManagedFieldsEntry) time.Time {
	if entry.Time == nil {
		return time.Time{}
	}
	return entry.Time.Time
}

func lastWrite(entries []metav1.ManagedFieldsEntry) (last time.Time) {
	for _, entry := range entries {
		if writtenAt(entry).After(last) {
			last = writtenAt(entry)
		}
	}
	return last
}
