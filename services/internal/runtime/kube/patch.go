package kube

import (
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// mergePatchFor returns the JSON merge patch from before to after, of the status or of all but the status.
// Comparing two typed objects leaves alone the fields that our types lack, and the user's spelling of the rest.
func mergePatchFor(before, after any, stored []byte, status bool) (map[string]any, error) {
	from, err := runtime.DefaultUnstructuredConverter.ToUnstructured(before)
	if err != nil {
		return nil, err
	}
	to, err := runtime.DefaultUnstructuredConverter.ToUnstructured(after)
	if err != nil {
		return nil, err
	}
	if !status {
		delete(from, "status")
		delete(to, "status")
		return mergePatch(from, to), nil
	}
	var server struct {
		Status map[string]any `json:"status"`
	}
	if err := kjson.Unmarshal(stored, &server); err != nil {
		return nil, err
	}
	fromStatus, _ := from["status"].(map[string]any)
	dropUnstoredZeros(fromStatus, server.Status)
	return mergePatch(map[string]any{"status": from["status"]}, map[string]any{"status": to["status"]}), nil
}

// dropUnstoredZeros removes the zero values that decoding added, so that a count of 0 is seen as a change and written.
func dropUnstoredZeros(decoded, stored map[string]any) {
	for key, value := range decoded {
		switch value := value.(type) {
		case map[string]any:
			inner, _ := stored[key].(map[string]any)
			dropUnstoredZeros(value, inner)
		case int64, bool:
			if _, ok := stored[key]; !ok {
				delete(decoded, key)
			}
		}
	}
}

func mergePatch(from, to map[string]any) map[string]any {
	patch := map[string]any{}
	for key, old := range from {
		if _, kept := to[key]; !kept && old != nil {
			patch[key] = nil
		}
	}
	for key, value := range to {
		old, oldIsMap := from[key].(map[string]any)
		if inner, isMap := value.(map[string]any); isMap && oldIsMap {
			if changes := mergePatch(old, inner); len(changes) > 0 {
				patch[key] = changes
			}
		} else if !reflect.DeepEqual(from[key], value) {
			patch[key] = value
		}
	}
	return patch
}
