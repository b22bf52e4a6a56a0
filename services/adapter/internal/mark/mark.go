// Package mark keeps the marks of the access model in Garage, as local aliases on a key that is reserved for them.
package mark

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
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

// New returns a mark for a GarageBucket that has never been used.
func New(owner kube.Ref) access.Mark { return access.NewMark(owner, strings.ToLower(rand.Text()[:8])) }

// On returns a bucket's marks. An alias of any other key is no mark, whatever it looks like.
func On(bucket *garage.ListedBucket) []access.Mark {
	var marks []access.Mark
	for _, alias := range bucket.LocalAliases {
		if access.IsMark(alias.Alias) && IsKey(alias.AccessKeyID) {
			marks = append(marks, access.Mark(alias.Alias))
		}
	}
	return marks
}

// Stored describes a listed bucket to the access model.
func Stored(bucket *garage.ListedBucket) access.StoredBucket {
	return access.StoredBucket{ID: bucket.ID, Aliases: bucket.GlobalAliases, Marks: On(bucket), Created: bucket.Created}
}
