package convert

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
)

// The annotations in which the v1beta1 view of a cluster carries what it has no field for.
const (
	AnnotationGatewayTier    = core.Group + "/v1beta2-gateway-tier"
	AnnotationNodeLocalPools = core.Group + "/v1beta2-node-local-pools"
	// AnnotationMarkers is a comma-separated list that says which of the two are there.
	AnnotationMarkers = core.Group + "/v1beta2-only"
)

// AnnotationStrayFields is the reverse: in v1beta2, it holds the storage fields of a v1beta1 edge
// gateway. Admission refuses those, but an object that was stored with them must not lose them.
const AnnotationStrayFields = "pitcrew.dev/v1beta1-fields"

// payload is a part of the spec that travels in an annotation.
type payload struct {
	annotation, marker string
	opening            byte // Its JSON starts with this.
}

var (
	gatewayPayload = payload{AnnotationGatewayTier, "gateway-tier-present", '{'}
	poolsPayload   = payload{AnnotationNodeLocalPools, "node-local-pools-present", '['}
)

// annotations is an object's metadata.annotations.
type annotations struct{ object }

func (a annotations) hide(p payload, value json.RawMessage) {
	var compact bytes.Buffer
	_ = json.Compact(&compact, value) // It came from a parsed object.
	a.set(p.annotation, compact.String())
	a.setMarkers(append(a.markersWithout(p), p.marker))
}

// reveal removes a payload with its marker, and returns it, or nil if there is none.
func (a annotations) reveal(p payload) (json.RawMessage, error) {
	if a.has(AnnotationMarkers) {
		a.setMarkers(a.markersWithout(p))
	}
	if !a.has(p.annotation) {
		return nil, nil
	}
	value := bytes.TrimSpace([]byte(a.take(p.annotation).text(p.annotation)))
	if !json.Valid(value) || value[0] != p.opening {
		return nil, fmt.Errorf(
			"annotation %s does not hold the JSON that was put there; leave it as it was read, or use v1beta2",
			p.annotation)
	}
	return value, nil
}

func (a annotations) markersWithout(p payload) []string {
	return slices.DeleteFunc(strings.Split(a.text(AnnotationMarkers), ","), func(marker string) bool {
		return marker == "" || strings.TrimSpace(marker) == p.marker
	})
}

func (a annotations) setMarkers(markers []string) {
	delete(a.object, AnnotationMarkers)
	if len(markers) > 0 {
		a.set(AnnotationMarkers, strings.Join(markers, ","))
	}
}

// Markers returns those members of an AnnotationMarkers value that this package writes, in its order.
func Markers(value string) []string {
	members := strings.Split(strings.ReplaceAll(value, " ", ""), ",")
	return slices.DeleteFunc([]string{gatewayPayload.marker, poolsPayload.marker}, func(marker string) bool {
		return !slices.Contains(members, marker)
	})
}
