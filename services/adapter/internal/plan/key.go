package plan

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/format"
)

// Pair is a key's credentials.
type Pair struct{ ID, Secret string }

// Derive returns the pair that every site with this RPC secret gives the named key. A nonce gives another pair, to
// replace one whose id has been deleted. ok is false if the secret is not 32 bytes of hex.
func Derive(rpcSecret, namespace, name, nonce string) (pair Pair, ok bool) {
	secret, err := hex.DecodeString(rpcSecret)
	if err != nil || len(secret) != 32 {
		return Pair{}, false
	}
	identity := namespace + "/" + name
	if nonce != "" {
		identity += "\x00replacement:" + nonce
	}
	sum := func(purpose string) string {
		mac := hmac.New(sha256.New, secret)
		mac.Write([]byte(purpose + identity))
		return hex.EncodeToString(mac.Sum(nil))
	}
	return Pair{ID: "GK" + sum("ak:")[:24], Secret: sum("sk:")}, true
}

// KeyStep is one update of a key's own settings.
type KeyStep struct {
	Update        garage.KeyUpdate
	Before, After string
}

// Key returns the update that brings a key to its spec, or nil. An expiry that the spec no longer
// mentions stays, and so does createBucket without spec.permissions.
func Key(k *v1beta1.GarageKey, have *garage.Key) *KeyStep {
	var (
		update        garage.KeyUpdate
		before, after []string
	)
	record := func(setting string, has, want any) {
		before = append(before, fmt.Sprint(setting, " ", has))
		after = append(after, fmt.Sprint(setting, " ", want))
	}
	// An adopted key may have no name in Garage, so it is renamed only if the spec gives a name.
	if name := k.DisplayName(); (k.Spec.KeyID == "" || k.Spec.Name != "") && have.Name != name {
		record("name", have.Name, name)
		update.Name = name
	}
	expiry := expiryText(have.Expiration)
	if at := k.Spec.ExpiresAt; at != nil && expiry != expiryText(&at.Time) {
		record("expires", expiry, expiryText(&at.Time))
		update.Expiration = &at.Time
	}
	if k.Spec.NeverExpires && have.Expiration != nil {
		record("expires", expiry, expiryText(nil))
		update.NeverExpires = true
	}
	if p := k.Spec.Permissions; p != nil && have.Permissions.CreateBucket != p.CreateBucket {
		record("createBucket", have.Permissions.CreateBucket, p.CreateBucket)
		flag := &garage.KeyPermissions{CreateBucket: true}
		if p.CreateBucket {
			update.Allow = flag
		} else {
			update.Deny = flag
		}
	}
	if before == nil {
		return nil
	}
	return &KeyStep{update, strings.Join(before, "; "), strings.Join(after, "; ")}
}

func expiryText(at *time.Time) string {
	if at == nil {
		return "never"
	}
	return at.UTC().Format(time.RFC3339)
}

// RightsStep makes a key's rights on one bucket exact.
type RightsStep struct {
	BucketID   string
	Have, Want v1beta1.Access
}

// Allow returns the rights to add. Garage's calls ignore what is false, so those that stay are never touched.
func (s RightsStep) Allow() v1beta1.Access { return Without(s.Want, s.Have) }

// Deny returns the rights to take away.
func (s RightsStep) Deny() v1beta1.Access { return Without(s.Have, s.Want) }

// Rights returns a step for each bucket on which a key's rights differ from those wanted, by id.
// A bucket that is not wanted is left alone unless it is managed.
func Rights(want map[string]v1beta1.Access, have *garage.Key, managed func(bucketID string) bool) []RightsStep {
	steps := map[string]RightsStep{}
	for id, access := range want {
		steps[id] = RightsStep{BucketID: id, Want: access}
	}
	for _, bucket := range have.Buckets {
		if _, wanted := want[bucket.ID]; wanted || managed(bucket.ID) {
			steps[bucket.ID] = RightsStep{bucket.ID, v1beta1.Access(bucket.Permissions), want[bucket.ID]}
		}
	}
	maps.DeleteFunc(steps, func(_ string, s RightsStep) bool { return s.Have == s.Want })
	return slices.SortedFunc(maps.Values(steps), func(a, b RightsStep) int { return cmp.Compare(a.BucketID, b.BucketID) })
}

// Union returns the rights that either gives.
func Union(a, b v1beta1.Access) v1beta1.Access {
	return v1beta1.Access{Read: a.Read || b.Read, Write: a.Write || b.Write, Owner: a.Owner || b.Owner}
}

// Without returns the rights of a that b lacks.
func Without(a, b v1beta1.Access) v1beta1.Access {
	return v1beta1.Access{Read: a.Read && !b.Read, Write: a.Write && !b.Write, Owner: a.Owner && !b.Owner}
}

// RightsText returns rights as messages show them.
func RightsText(a v1beta1.Access) string { return format.Rights(a.Read, a.Write, a.Owner) }
