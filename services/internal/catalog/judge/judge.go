// Package judge applies the rules of package validate to JSON objects of any API version.
// The catalog's descriptors name its functions, and package admission calls them.
package judge

import (
	"fmt"

	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pitcrew/pitcrew/services/api/convert"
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

// Write is the creation of the JSON object Next or, if Old is not empty, the update to it.
type Write struct {
	// APIVersion is the version in which the client wrote the object.
	APIVersion string
	Old, Next  []byte
	Clusters   Clusters
}

// Deletion is a request to delete a JSON object. An object that cannot be decoded may always be deleted.
type Deletion struct {
	Object     []byte
	Foreground bool
	Clusters   Clusters
}

// Writes returns the judge of a kind whose rules need only the old and the new object, as Ts of apiVersion.
func Writes[T any](
	apiVersion string, change func(old, next *T) field.ErrorList, warnings func(*T) []string,
) func(Write) (Verdict, error) {
	return func(w Write) (Verdict, error) {
		was, now, err := decodeBoth[T](apiVersion, w)
		if err != nil {
			return Verdict{}, err
		}
		return Verdict{change(was, now), warnings(now)}, nil
	}
}

// SchemaOnly is the judge of a kind that has no rules but its schema and the limits on size that hold for every kind.
func SchemaOnly(Write) (Verdict, error) { return Verdict{}, nil }

// Node judges a write of a GarageNode. An update is also judged against the node's cluster.
func Node(w Write) (Verdict, error) {
	was, now, err := decodeBoth[v1beta1.GarageNode](convert.V1beta1, w)
	if err != nil {
		return Verdict{}, err
	}
	var parent *v1beta2.GarageCluster
	if was != nil {
		parent, err = w.Clusters(was.Cluster())
		if err != nil {
			return Verdict{}, err
		}
	}
	return Verdict{validate.NodeChange(was, now, parent), validate.NodeWarnings(now)}, nil
}

// ClusterDeletion lists the reasons to keep a GarageCluster.
func ClusterDeletion(d Deletion) (field.ErrorList, error) {
	cluster, err := Decode[v1beta2.GarageCluster](convert.V1beta2, d.Object)
	if err != nil {
		return nil, nil
	}
	return validate.ClusterDeletion(cluster, d.Foreground), nil
}

// NodeDeletion lists the reasons to keep a GarageNode.
func NodeDeletion(d Deletion) (field.ErrorList, error) {
	node, err := Decode[v1beta1.GarageNode](convert.V1beta1, d.Object)
	if err != nil {
		return nil, nil
	}
	parent, err := d.Clusters(node.Cluster())
	return validate.NodeDeletion(node, parent, d.Foreground), err
}

// AdminTokenDeletion lists the reasons to keep a GarageAdminToken.
func AdminTokenDeletion(d Deletion) (field.ErrorList, error) {
	token, err := Decode[v1beta1.GarageAdminToken](convert.V1beta1, d.Object)
	if err != nil {
		return nil, nil
	}
	parent, err := d.Clusters(token.Cluster())
	return validate.AdminTokenDeletion(token, parent), err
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

// decodeBoth treats an old object that cannot be read as absent, so that it can be repaired.
func decodeBoth[T any](apiVersion string, w Write) (was, now *T, err error) {
	was, _ = Decode[T](apiVersion, w.Old)
	now, err = Decode[T](apiVersion, w.Next)
	return was, now, err
}
