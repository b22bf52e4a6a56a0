// Package mark is how a bucket in Garage says which GarageBucket it belongs to.
//
// Buckets have no tags, but the call that creates one can also give it a local alias. A mark is such
// an alias on the adapter's reserved key: pc1-<namespace digest>-<name digest>-<random>. It outlasts
// Kubernetes, which is what lets a rebuilt cluster find its buckets and keeps other namespaces off them.
package mark

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// KeyName is the reserved key's name in Garage. Anyone can give a key that name, so the key is recognised by its id.
const KeyName = "pitcrew"

// KeyIDs are the ids that the reserved key may have, in order.
// There are several, because Garage never accepts a deleted id again.
var KeyIDs = func() (ids []string) {
	for n := range 16 {
		ids = append(ids, "GK"+topology.Digest(fmt.Sprint("pitcrew standing key ", n), 24))
	}
	return ids
}()

// IsKey reports whether an id is reserved for the reserved key.
func IsKey(id string) bool { return slices.Contains(KeyIDs, id) }

const (
	prefix = "pc1-" // The digit is the format's version.
	digits = 20
)

// Owner is the prefix that all marks of one GarageBucket share.
type Owner string

// OwnerOf returns the owner for a GarageBucket.
func OwnerOf(bucket kube.Ref) Owner {
	return Owner(namespacePrefix(bucket.Namespace) + topology.Digest(bucket.Name, digits) + "-")
}

func namespacePrefix(namespace string) string {
	return prefix + topology.Digest(namespace, digits) + "-"
}

// New returns a mark that has never been used. CreateBucket refuses a local alias that its key once had.
func (o Owner) New() string { return string(o) + strings.ToLower(rand.Text()[:8]) }

// Owns reports whether the bucket has a mark of this owner.
func (o Owner) Owns(bucket *garage.ListedBucket) bool { return has(bucket, string(o)) }

// InNamespace reports whether the bucket has a mark from the namespace.
func InNamespace(bucket *garage.ListedBucket, namespace string) bool {
	return has(bucket, namespacePrefix(namespace))
}

// Marked reports whether the bucket has any mark.
func Marked(bucket *garage.ListedBucket) bool { return has(bucket, prefix) }

// OfOthersInNamespace returns the bucket's marks from the other names in a GarageBucket's namespace.
func OfOthersInNamespace(bucket *garage.ListedBucket, of kube.Ref) []garage.LocalAlias {
	return slices.DeleteFunc(slices.Clone(bucket.LocalAliases), func(a garage.LocalAlias) bool {
		return !starts(a, namespacePrefix(of.Namespace)) || starts(a, string(OwnerOf(of)))
	})
}

func has(bucket *garage.ListedBucket, start string) bool {
	return slices.ContainsFunc(bucket.LocalAliases, func(a garage.LocalAlias) bool { return starts(a, start) })
}

func starts(alias garage.LocalAlias, start string) bool {
	return strings.HasPrefix(alias.Alias, start) && IsKey(alias.AccessKeyID)
}
