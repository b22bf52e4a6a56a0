// Package admission judges objects in the API version in which a user wrote them. It converts them,
// applies their schema and the rules of package validate, and words the faults for that version. The admission
// webhook and `pitcrew validate` share it.
package admission

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pitcrew/pitcrew/services/api/convert"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
)

// Verdict is what is wrong with a write, and what is only doubtful.
type Verdict struct {
	Faults   field.ErrorList
	Warnings []string
}

// Clusters finds a GarageCluster, and returns nil if there is none.
type Clusters func(types.NamespacedName) (*v1beta2.GarageCluster, error)

// NoClusters stands in where there is no API server to ask.
func NoClusters(types.NamespacedName) (*v1beta2.GarageCluster, error) { return nil, nil }

// Write judges the creation of the JSON object next or, if old is not empty, the update to it.
// An error means that no judgement could be made.
func Write(kind metav1.TypeMeta, old, next []byte, clusters Clusters) (Verdict, error) {
	switch kind.Kind {
	case core.KindCluster:
		return cluster(kind.APIVersion, old, next)
	case core.KindBucket:
		return judge(old, next, validate.BucketChange, validate.BucketWarnings)
	case core.KindKey:
		return judge(old, next, validate.KeyChange, validate.KeyWarnings)
	case core.KindAdminToken:
		return judge(old, next, validate.AdminTokenChange, validate.AdminTokenWarnings)
	case core.KindGrant:
		return judge(old, next, validate.GrantChange, validate.GrantWarnings)
	case core.KindNode:
		return node(old, next, clusters)
	}
	return Verdict{}, nil
}

func judge[T any](old, next []byte, change func(old, next *T) field.ErrorList, warnings func(*T) []string) (Verdict, error) {
	was, now, err := decodeBoth[T](convert.V1beta1, old, next)
	if err != nil {
		return Verdict{}, err
	}
	return Verdict{change(was, now), warnings(now)}, nil
}

func node(old, next []byte, clusters Clusters) (Verdict, error) {
	was, now, err := decodeBoth[v1beta1.GarageNode](convert.V1beta1, old, next)
	if err != nil {
		return Verdict{}, err
	}
	var parent *v1beta2.GarageCluster
	if was != nil {
		if parent, err = clusters(was.Cluster()); err != nil {
			return Verdict{}, err
		}
	}
	return Verdict{validate.NodeChange(was, now, parent), validate.NodeWarnings(now)}, nil
}

// Deletion lists the reasons to keep the JSON object old.
func Deletion(kind string, old []byte, foreground bool, clusters Clusters) (field.ErrorList, error) {
	switch kind {
	case core.KindCluster:
		if c, err := Decode[v1beta2.GarageCluster](convert.V1beta2, old); err == nil {
			return validate.ClusterDeletion(c, foreground), nil
		}
	case core.KindNode:
		if n, err := Decode[v1beta1.GarageNode](convert.V1beta1, old); err == nil {
			parent, err := clusters(n.Cluster())
			return validate.NodeDeletion(n, parent, foreground), err
		}
	case core.KindAdminToken:
		if t, err := Decode[v1beta1.GarageAdminToken](convert.V1beta1, old); err == nil {
			parent, err := clusters(t.Cluster())
			return validate.AdminTokenDeletion(t, parent), err
		}
	}
	return nil, nil // Nothing keeps an object that cannot be read.
}

// Decode reads a JSON object of any version as a T of apiVersion.
func Decode[T any](apiVersion string, data []byte) (*T, error) {
	data, err := convert.To(apiVersion, data)
	if err != nil {
		return nil, err
	}
	object := new(T)
	if err := kjson.Unmarshal(data, object); err != nil {
		return nil, fmt.Errorf("a value does not fit its field: %w", err)
	}
	return object, nil
}

// decodeBoth treats an old object that cannot be read as none, so that it can be repaired.
func decodeBoth[T any](apiVersion string, old, next []byte) (was, now *T, err error) {
	was, _ = Decode[T](apiVersion, old)
	now, err = Decode[T](apiVersion, next)
	return was, now, err
}
