package key

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage/cache"
	"github.com/pitcrew/pitcrew/services/adapter/internal/inventory"
	"github.com/pitcrew/pitcrew/services/adapter/internal/mark"
	"github.com/pitcrew/pitcrew/services/adapter/internal/plan"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/admission/grant"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// Where a right is declared, as status.effectivePermissions says it.
const (
	sourceKey        = "bucketPermissions"
	sourceAllBuckets = "allBuckets"
	sourceBucket     = "keyPermissions"
)

// wanted is the merge of every declaration about one key, by bucket id.
type wanted struct {
	access  map[string]v1beta1.Access
	sources map[string][]string
	// waiting is the first of the key's own entries that gives nothing yet.
	waiting error
}

func newWanted() *wanted {
	return &wanted{access: map[string]v1beta1.Access{}, sources: map[string][]string{}}
}

func (w *wanted) add(id string, access v1beta1.Access, source string) {
	w.access[id], w.sources[id] = plan.Union(w.access[id], access), append(w.sources[id], source)
}

// want gathers the declarations. An error means that some could not be judged, so nothing may be taken away.
func (p *pass) want(ctx context.Context) (*wanted, error) {
	w := newWanted()
	for i, entry := range p.k.Spec.BucketPermissions {
		id, err := p.resolve(ctx, fmt.Sprintf("spec.bucketPermissions[%d]", i), entry)
		if transientOnly(err) != nil {
			return nil, err
		}
		if w.waiting = cmp.Or(w.waiting, err); err == nil {
			w.add(id, entry.Access, sourceKey)
		}
	}
	if all := p.k.Spec.AllBuckets; all != nil {
		buckets, _, err := p.site.Garage.Buckets(ctx, cache.Forever, func(*garage.ListedBucket) bool { return true })
		if err != nil {
			return nil, err
		}
		for _, bucket := range buckets {
			if err := p.mayReach(ctx, "spec.allBuckets", bucket); err == nil {
				w.add(bucket.ID, *all, sourceAllBuckets)
			} else if transientOnly(err) != nil {
				return nil, err
			}
		}
	}
	return w, p.addOffers(ctx, w)
}

// resolve returns the id of the bucket that one of the key's entries names and may reach.
func (p *pass) resolve(ctx context.Context, field string, entry v1beta1.BucketPermission) (id string, err error) {
	missing := fault.Waiting(reason.BucketNotFound, field+" names a bucket that Garage does not have", "create it, or remove the entry")
	switch {
	case entry.BucketRef != nil:
		ref := entry.BucketRef.From(p.k.Namespace)
		id, err = p.resolveRef(ctx, field, ref)
		missing = fault.Waiting(reason.OtherGarage, fmt.Sprintf("%s names GarageBucket %s, whose bucket is not in this key's Garage", field, ref), "give both the same clusterRef")
	case entry.BucketID != "":
		id = strings.ToLower(entry.BucketID)
	case entry.GlobalAlias != "":
		id, err = p.site.Garage.ResolveAlias(ctx, entry.GlobalAlias)
	}
	if err != nil || id == "" {
		return "", cmp.Or(err, error(missing))
	}
	listed, err := p.listed(ctx, id)
	if err != nil || listed == nil {
		return "", cmp.Or(err, error(missing))
	}
	return id, p.mayReach(ctx, field, listed)
}

func (p *pass) resolveRef(ctx context.Context, field string, ref kube.Ref) (string, error) {
	if err := p.grants.Check(ctx, field, p.reference(core.KindBucket, ref)); err != nil {
		return "", err
	}
	bucket, err := p.bucket(ctx, ref)
	switch {
	case err != nil:
		return "", err
	case bucket == nil:
		return "", fault.Waiting(reason.BucketNotFound, fmt.Sprintf("%s names GarageBucket %s, which does not exist", field, ref), "create it, or remove the entry").For(core.KindBucket, ref)
	case bucket.ID == "" && !bucket.Handled && p.k.Status.AccessKeyID == "":
		return "", errEarly
	case bucket.ID == "":
		return "", fault.Waiting(reason.BucketNotReady, fmt.Sprintf("waiting for GarageBucket %s", ref), "").For(core.KindBucket, ref)
	}
	return bucket.ID, nil
}

// listed returns a bucket's entry in the listing, or nil if Garage says that there is no such bucket.
func (p *pass) listed(ctx context.Context, id string) (*garage.ListedBucket, error) {
	listed, err := p.site.Garage.Listed(ctx, id)
	if listed != nil || err != nil {
		return listed, err
	}
	if have, err := p.site.Garage.Bucket(ctx, id); have == nil {
		return nil, err
	}
	found, truncated, err := p.site.Garage.Buckets(ctx, 0, func(b *garage.ListedBucket) bool { return b.ID == id })
	switch {
	case len(found) > 0:
		return found[0], nil
	case truncated && p.Held(core.KindBucket, id): // Its mark cannot be seen, so its status has to do.
		return &garage.ListedBucket{ID: id}, nil
	}
	return nil, err
}

// mayReach applies the one rule of tenancy: however a key names a bucket that another namespace manages, it needs a grant.
func (p *pass) mayReach(ctx context.Context, field string, bucket *garage.ListedBucket) error {
	if manager := p.manager(ctx, bucket); manager != nil {
		return p.grants.Check(ctx, field, p.reference(core.KindBucket, *manager))
	}
	if mark.Marked(bucket) && !mark.InNamespace(bucket, p.k.Namespace) {
		return fault.Waiting(reason.ReferenceNotPermitted, field+" leads to a bucket that another namespace has retained", "its GarageBucket must be applied again, with a grant")
	}
	return nil
}

// addOffers adds what buckets give to the key. What is wrong with one of those shows on that bucket alone.
func (p *pass) addOffers(ctx context.Context, w *wanted) error {
	candidates := map[kube.Ref]bool{}
	for _, entry := range p.BucketsNaming.Get(p.live.Ref()) {
		candidates[entry.Ref] = true
	}
	for ref := range p.buckets {
		candidates[ref] = true
	}
	for ref := range candidates {
		if err := p.addOffer(ctx, w, ref); transientOnly(err) != nil {
			return err
		}
	}
	return nil
}

func (p *pass) addOffer(ctx context.Context, w *wanted, ref kube.Ref) error {
	bucket, err := p.bucket(ctx, ref)
	if bucket == nil || bucket.ID == "" {
		return err
	}
	var offered v1beta1.Access
	for _, entry := range bucket.Permissions {
		if entry.Key == p.live.Ref() {
			offered = plan.Union(offered, entry.Access)
		}
	}
	if !offered.Any() {
		return nil
	}
	for kind, to := range map[string]kube.Ref{core.KindKey: p.live.Ref(), core.KindCluster: bucket.Cluster} {
		if err := p.grants.Check(ctx, "", grant.Reference{FromKind: core.KindBucket, FromNamespace: ref.Namespace, ToKind: kind, To: to}); err != nil {
			return err
		}
	}
	listed, err := p.listed(ctx, bucket.ID)
	if listed == nil {
		return err
	}
	if manager := p.manager(ctx, listed); manager != nil && manager.Namespace == ref.Namespace {
		w.add(bucket.ID, offered, sourceBucket)
	}
	return nil
}

// bucket returns the facts about a GarageBucket, or nil. The view will do for one that has its id, until it is read live.
func (p *pass) bucket(ctx context.Context, ref kube.Ref) (*inventory.Bucket, error) {
	if _, read := p.buckets[ref]; !read {
		if entry := p.Buckets.Get(ref); entry != nil && entry.Facts.ID != "" {
			return &entry.Facts, nil
		}
	}
	return p.readBucket(ctx, ref)
}

func (p *pass) readBucket(ctx context.Context, ref kube.Ref) (*inventory.Bucket, error) {
	if facts, read := p.buckets[ref]; read {
		return facts, nil
	}
	live, err := catalog.Bucket.Get(ctx, p.Env.Kube, ref)
	if err != nil {
		return nil, err
	}
	if p.buckets[ref] = nil; live != nil {
		p.buckets[ref] = new(inventory.BucketFacts(live.Object))
	}
	return p.buckets[ref], nil
}
