package key

import (
	"context"
	"slices"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/inventory"
	"github.com/pitcrew/pitcrew/services/adapter/internal/mark"
	"github.com/pitcrew/pitcrew/services/adapter/internal/plan"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
)

// confirm reads live every GarageBucket that the steps rest on.
func (p *pass) confirm(ctx context.Context, steps []plan.RightsStep) error {
	var refs []kube.Ref
	for _, step := range steps {
		holders, err := p.possibleHolders(ctx, step)
		if err != nil {
			return err
		}
		for _, holder := range holders {
			refs = append(refs, holder.Ref)
		}
	}
	if slices.ContainsFunc(steps, func(step plan.RightsStep) bool { return step.Deny().Any() }) {
		for _, entry := range p.k.Spec.BucketPermissions {
			if entry.BucketRef != nil {
				refs = append(refs, entry.BucketRef.From(p.k.Namespace))
			}
		}
	}
	for _, ref := range refs {
		if _, err := p.readBucket(ctx, ref); err != nil {
			return err
		}
	}
	return nil
}

// possibleHolders goes by id. The view may not show the id yet, so ahead of a revocation it also goes by the mark.
func (p *pass) possibleHolders(ctx context.Context, step plan.RightsStep) ([]*view.Entry[inventory.Bucket], error) {
	if holders := p.BucketsWith.Get(step.BucketID); len(holders) > 0 || !step.Deny().Any() {
		return holders, nil
	}
	listed, err := p.listed(ctx, step.BucketID)
	if listed == nil || !mark.Marked(listed) {
		return nil, err
	}
	return p.Buckets.Select(func(b *view.Entry[inventory.Bucket]) bool { return mark.OwnerOf(b.Ref).Owns(listed) }), nil
}

// manager returns the GarageBucket that manages a bucket, or nil. A live read makes up for a view that lags.
func (p *pass) manager(ctx context.Context, bucket *garage.ListedBucket) *kube.Ref {
	if holder := p.ManagingBucket(ctx, p.site, p.k.Cluster(), bucket); holder != nil {
		return &holder.Ref
	}
	for ref, facts := range p.buckets {
		if facts != nil && facts.ID == bucket.ID && mark.OwnerOf(ref).Owns(bucket) {
			return &ref
		}
	}
	return nil
}
