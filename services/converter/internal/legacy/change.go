package legacy

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/api/convert"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
)

// asLegacy returns a change with the same id, whose object and paths are those of v1beta1.
// An object that does not convert, or would make the change larger than maxBytes, is left out.
func asLegacy(current *pitcrewv1.Change, maxBytes int) *pitcrewv1.Change {
	change := proto.CloneOf(current)
	change.ApiVersion = convert.V1beta1
	change.ChangedPaths = legacyPaths(current.GetChangedPaths(),
		current.GetSummary().GetCluster().GetShape() == string(v1beta2.ShapeEdge))
	if current.GetObjectOmitted() {
		return change
	}
	object, err := convert.To(convert.V1beta1, current.GetObjectJson())
	change.ObjectJson = object
	if err != nil {
		change.DecodeError = cmp.Or(change.GetDecodeError(), err.Error())
	}
	if err != nil || proto.Size(change) > maxBytes {
		change.ObjectJson, change.ObjectOmitted = nil, true
	}
	return change
}

func legacyPaths(current []string, edge bool) []string {
	var paths []string
	for _, path := range current {
		path = convert.LegacyPath(path, edge)
		if strings.HasPrefix(path+".", "spec.gateway.") || path == "spec.storage.nodeLocalPools" {
			path = "metadata.annotations" // That is where v1beta1 shows them.
		}
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
