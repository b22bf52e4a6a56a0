package directory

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

// RemedyHeld is for an object that asks for what another holds. Merely deleting the other would destroy it.
const RemedyHeld = "delete this object; or, to move it here, set spec.deletionPolicy to Retain on that one and then delete it"

// claim is a holding that the view does not show yet.
type claim struct {
	Holder
	id string
}

type object struct {
	kind string
	kube.Ref
}

// Claim records that an object is about to hold an id, unless another in that Garage does, which it then returns.
func (d *Directory) Claim(ctx context.Context, s *connection.Connection, kind, id string, by Holder) (other *Holder) {
	// Stored before looking, so of two at once at least one sees the other. If both do, both try again.
	d.claims.Store(object{kind, by.Ref}, claim{by, id})
	if other = d.Rival(ctx, s, kind, id, by); other != nil {
		d.claims.Delete(object{kind, by.Ref})
	}
	return other
}

// Rival returns another object that holds the id in the same Garage, or nil.
func (d *Directory) Rival(ctx context.Context, s *connection.Connection, kind, id string, self Holder) *Holder {
	for _, holder := range d.holders(kind, id) {
		if holder.Ref != self.Ref && d.relation(ctx, s, self.Cluster, holder.Cluster) != unrelated {
			return &holder
		}
	}
	return nil
}

// Held reports whether any object holds the id.
func (d *Directory) Held(kind, id string) bool { return len(d.holders(kind, id)) > 0 }

// holders reads the claims first: a claim is dropped only after the view shows it.
func (d *Directory) holders(kind, id string) (holders []Holder) {
	for key, value := range d.claims.Range {
		if c := value.(claim); key.(object).kind == kind && c.id == id {
			holders = append(holders, c.Holder)
		}
	}
	if kind == core.KindBucket {
		for _, e := range d.BucketsWith.Get(id) {
			holders = append(holders, Holder{e.Ref, e.Facts.Cluster})
		}
	} else {
		for _, e := range d.KeysWith.Get(id) {
			holders = append(holders, Holder{e.Ref, e.Facts.Cluster})
		}
	}
	return holders
}

// settleClaim drops a claim once the view shows it, or its object is gone.
func (d *Directory) settleClaim(kind string, ref kube.Ref, exists bool, id string) {
	if value, ok := d.claims.Load(object{kind, ref}); ok && (!exists || value.(claim).id == id) {
		d.claims.CompareAndDelete(object{kind, ref}, value)
	}
}

// relation is how sure we are that another cluster names the same Garage.
type relation int

const (
	// proven: the same cluster, or the same nodes under the same token.
	proven relation = iota
	// possible: it says so, or it cannot be asked. A tenant's own endpoint can say anything.
	possible
	unrelated
)

func (d *Directory) relation(ctx context.Context, s *connection.Connection, own, other kube.Ref) relation {
	if own == other {
		return proven
	}
	switch theirs, err := d.Connections.Open(ctx, other); {
	case err != nil:
		return possible
	case theirs.Garage == s.Garage:
		return proven
	case theirs.SameGarage(s):
		return possible
	}
	return unrelated
}

// SameGarage reports whether another cluster is known to name the site's Garage. It fails if that cluster cannot be asked.
func (d *Directory) SameGarage(ctx context.Context, s *connection.Connection, own, other kube.Ref) (bool, error) {
	if own == other {
		return true, nil
	}
	theirs, err := d.Connections.Open(ctx, other)
	return err == nil && theirs.Garage == s.Garage, err
}

// Manager returns the GarageBucket that manages a bucket, or nil. A mark outranks any status.
func (d *Directory) Manager(ctx context.Context, s *connection.Connection, own kube.Ref, bucket *garage.ListedBucket) *Holder {
	first := func(holders []Holder, wanted relation) *Holder {
		for _, holder := range holders {
			if d.relation(ctx, s, own, holder.Cluster) == wanted {
				return &holder
			}
		}
		return nil
	}
	all := d.holders(core.KindBucket, bucket.ID)
	agreeing := slices.DeleteFunc(slices.Clone(all), func(h Holder) bool { return mark.Marked(bucket) && !mark.InNamespace(bucket, h.Namespace) })
	if holder := first(agreeing, proven); holder != nil {
		return holder
	}
	if holder := first(agreeing, possible); holder != nil {
		return holder
	}
	return first(all, proven) // Another Kubernetes cluster shares the bucket, and has marked it since.
}
