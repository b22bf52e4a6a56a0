package inventory

import (
	"context"
	"slices"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/mark"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// Holder is an object that holds an id in its cluster's Garage.
type Holder struct {
	kube.Ref
	Cluster kube.Ref
}

// RemedyHeld is the remedy for an object that asks for an id that another object holds.
// It mentions Retain, because simply deleting the other object would delete the bucket or key.
const RemedyHeld = "delete this object; or, to move it here, set spec.deletionPolicy to Retain on that one and " +
	"then delete it"

// claim records that an object holds an id, until the view shows that in the object's status.
type claim struct {
	Holder
	id string
}

type object struct {
	kind string
	kube.Ref
}

// Claim records that an object is about to hold an id.
// If another object holds that id in the same Garage, Claim records nothing and returns the other object.
func (inv *Inventory) Claim(ctx context.Context, conn *connection.Connection, kind, id string, by Holder) (other *Holder) {
	// The claim is stored before the check, so of two concurrent claims at least one sees the other.
	// If each sees the other, both objects try again.
	inv.claims.Store(object{kind, by.Ref}, claim{by, id})
	other = inv.OtherHolder(ctx, conn, kind, id, by)
	if other != nil {
		inv.claims.Delete(object{kind, by.Ref})
	}
	return other
}

// OtherHolder returns another object that holds the id in the same Garage, or nil.
func (inv *Inventory) OtherHolder(ctx context.Context, conn *connection.Connection, kind, id string, self Holder) *Holder {
	for _, holder := range inv.holders(kind, id) {
		if holder.Ref != self.Ref && inv.relation(ctx, conn, self.Cluster, holder.Cluster) != unrelated {
			return &holder
		}
	}
	return nil
}

// Held reports whether any object holds the id.
func (inv *Inventory) Held(kind, id string) bool { return len(inv.holders(kind, id)) > 0 }

// holders returns the objects that hold an id. It reads the claims before the view, because a claim is dropped
// only after the view shows it.
func (inv *Inventory) holders(kind, id string) (holders []Holder) {
	for key, value := range inv.claims.Range {
		if c := value.(claim); key.(object).kind == kind && c.id == id {
			holders = append(holders, c.Holder)
		}
	}
	if kind == core.KindBucket {
		for _, e := range inv.BucketsWith.Get(id) {
			holders = append(holders, Holder{e.Ref, e.Facts.Cluster})
		}
	} else {
		for _, e := range inv.KeysWith.Get(id) {
			holders = append(holders, Holder{e.Ref, e.Facts.Cluster})
		}
	}
	return holders
}

// settleClaim drops a claim once the view shows it, or its object is gone.
func (inv *Inventory) settleClaim(kind string, ref kube.Ref, exists bool, id string) {
	if value, ok := inv.claims.Load(object{kind, ref}); ok && (!exists || value.(claim).id == id) {
		inv.claims.CompareAndDelete(object{kind, ref}, value)
	}
}

// relation is how sure we are that another cluster names the same Garage.
type relation int

const (
	// proven means the same cluster, or the same nodes under the same token.
	proven relation = iota
	// possible means that the other cluster reports the same nodes, or cannot be asked.
	// That is no proof, since a tenant's own endpoint can report anything.
	possible
	unrelated
)

func (inv *Inventory) relation(ctx context.Context, conn *connection.Connection, own, other kube.Ref) relation {
	if own == other {
		return proven
	}
	switch theirs, err := inv.Connections.Open(ctx, other); {
	case err != nil:
		return possible
	case theirs.Garage == conn.Garage:
		return proven
	case theirs.SameGarage(conn):
		return possible
	}
	return unrelated
}

// SameGarage reports whether another cluster is known to name the connection's Garage.
// It fails if that cluster cannot be asked.
func (inv *Inventory) SameGarage(ctx context.Context, conn *connection.Connection, own, other kube.Ref) (bool, error) {
	if own == other {
		return true, nil
	}
	theirs, err := inv.Connections.Open(ctx, other)
	return err == nil && theirs.Garage == conn.Garage, err
}

// ManagingBucket returns the GarageBucket that manages a bucket, or nil. A mark in Garage outranks any status.
func (inv *Inventory) ManagingBucket(
	ctx context.Context, conn *connection.Connection, own kube.Ref, bucket *garage.ListedBucket,
) *Holder {
	first := func(holders []Holder, wanted relation) *Holder {
		for _, holder := range holders {
			if inv.relation(ctx, conn, own, holder.Cluster) == wanted {
				return &holder
			}
		}
		return nil
	}
	all := inv.holders(core.KindBucket, bucket.ID)
	agreeing := slices.DeleteFunc(slices.Clone(all), func(h Holder) bool {
		return mark.Marked(bucket) && !mark.InNamespace(bucket, h.Namespace)
	})
	if holder := first(agreeing, proven); holder != nil {
		return holder
	}
	if holder := first(agreeing, possible); holder != nil {
		return holder
	}
	return first(all, proven) // Another Kubernetes cluster shares the bucket, and has marked it since.
}
