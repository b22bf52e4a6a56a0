// Package convert translates objects between the API versions of GarageCluster and GarageBucket.
//
// It moves JSON members and never decodes their values. So nothing is respelled or defaulted, a
// field that is added to both versions needs no code here, and the partial objects that
// server-side apply asks about convert like whole ones.
package convert

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
)

// The API versions of the group.
const (
	V1alpha1 = core.Group + "/v1alpha1"
	V1beta1  = core.Group + "/v1beta1"
	V1beta2  = core.Group + "/v1beta2"
)

// A step rewrites an object in place. A nil step has nothing to do.
type step func(object) error

// routes holds, for each kind and version, the way to the storage version and the way back.
var routes = map[string]map[string]struct{ up, down step }{
	core.KindCluster: {
		V1alpha1: {clusterUp, clusterDown}, // No longer served. It had the flat form of v1beta1.
		V1beta1:  {clusterUp, clusterDown},
		V1beta2:  {up: clusterRelabelled},
	},
	core.KindBucket: {
		V1alpha1: {bucketUp, bucketDown},
		V1beta1:  {},
	},
}

// To returns the JSON object data as apiVersion. An object that has that version is returned as it is.
func To(apiVersion string, data []byte) ([]byte, error) {
	o, err := parse(data)
	if err != nil {
		return nil, err
	}
	kind, have := o.text("kind"), o.text("apiVersion")
	if have == apiVersion {
		return data, nil
	}
	from, knowsFrom := routes[kind][have]
	to, knowsTo := routes[kind][apiVersion]
	if !knowsFrom || !knowsTo {
		return nil, fmt.Errorf("there is no conversion of kind %q from %q to %q", kind, have, apiVersion)
	}
	for _, apply := range []step{from.up, to.down} {
		if apply == nil {
			continue
		}
		if err := apply(o); err != nil {
			return nil, err
		}
	}
	o.set("apiVersion", apiVersion)
	return o.encode(), nil
}

// Versions lists the API versions between which a kind can be converted, if there are several.
func Versions(kind string) []string { return slices.Sorted(maps.Keys(routes[kind])) }
