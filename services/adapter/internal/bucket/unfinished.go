package bucket

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage/cache"
	"github.com/pitcrew/pitcrew/services/adapter/internal/inventory"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
)

// unfinished returns the id of a bucket that a create of ours left without its mark, or nothing.
//
// CreateBucket writes the bucket, its name and its mark in turn, and undoes nothing if it is cut short
// (Garage 2.2). What it leaves is told by signs: the object has its finalizer, which comes just before
// the call, and the bucket is newer than the object, has no other name, and has never been used.
func (p *pass) unfinished(ctx context.Context) (string, error) {
	if !slices.Contains(p.b.Finalizers, core.FinalizerBucket) {
		return "", nil
	}
	// Garage refused the last create for its name, so that one made nothing, and someone else made the bucket just before.
	if ready := meta.FindStatusCondition(p.b.Status.Conditions, status.Ready); ready != nil && ready.Reason == reason.Conflict {
		return "", nil
	}
	g, alias := p.site.Garage, p.b.GlobalAlias()
	ownNameAtMost := func(names []string) bool { return len(names) == 0 || slices.Equal(names, []string{alias}) }
	found, _, err := g.Buckets(ctx, cache.Forever, func(b *garage.ListedBucket) bool {
		return len(b.LocalAliases) == 0 && ownNameAtMost(b.GlobalAliases) && !b.Created.Before(p.b.CreationTimestamp.Time)
	})
	if err != nil || len(found) == 0 {
		return "", err
	}
	// A name can lead to a bucket that does not list it yet.
	named, err := g.ResolveAlias(ctx, alias)
	if err != nil {
		return "", err
	}
	for _, candidate := range found {
		if named != "" && candidate.ID != named || p.Held(core.KindBucket, candidate.ID) {
			continue
		}
		if named == "" {
			if theirs, err := p.namedByAnother(ctx, candidate.ID); err != nil {
				return "", err
			} else if theirs {
				continue
			}
		}
		g.InvalidateBucket(candidate.ID)
		have, err := g.Bucket(ctx, candidate.ID)
		if err != nil {
			return "", err
		}
		if have == nil || !ownNameAtMost(have.GlobalAliases) || len(have.Keys) > 0 || have.Objects+have.UnfinishedMultipartUploads > 0 {
			continue
		}
		if named != "" && len(have.GlobalAliases) == 0 { // Or deleting the bucket would not free the name.
			err = g.SetGlobalAlias(ctx, have.ID, alias, true)
		}
		return have.ID, err
	}
	return "", nil
}

// namedByAnother reports whether the name of another object, whose create has not ended either, leads to the bucket.
func (p *pass) namedByAnother(ctx context.Context, id string) (bool, error) {
	for _, entry := range p.Buckets.Select(func(b *view.Entry[inventory.Bucket]) bool { return b.Facts.ID == "" && b.Ref != p.live.Ref() }) {
		other, err := catalog.Bucket.Get(ctx, p.Env.Kube, entry.Ref)
		if err != nil {
			return false, err
		}
		if other != nil && slices.Contains(other.Object.Finalizers, core.FinalizerBucket) {
			if named, err := p.site.Garage.ResolveAlias(ctx, other.Object.GlobalAlias()); err != nil || named == id {
				return true, err
			}
		}
	}
	return false, nil
}
