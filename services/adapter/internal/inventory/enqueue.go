package inventory

import (
	"context"
	"slices"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

// Our own status writes come back as changes. So each hook queues only the objects that the change can affect.

func (inv *Inventory) bucketChanged(ctx context.Context, c view.Change[Bucket]) {
	was, is := factsOf(c.Old), factsOf(c.New)
	inv.track(ctx, core.KindBucket, c.Ref, c.Edited(), c.New != nil, is.Common)
	if c.Edited() || was.Requests != is.Requests || was.undone(is.Common) {
		inv.BucketQueue.Add(ctx, c.Ref)
	}
	if !c.Edited() && was.ID == is.ID && was.Handled == is.Handled &&
		(was.Settled == is.Settled || len(is.Permissions) == 0 && was.Settled) {
		return
	}
	for _, key := range slices.Concat(was.keys(), is.keys()) {
		inv.KeyQueue.Add(ctx, key)
	}
	enqueue(ctx, inv.KeyQueue, inv.keysNaming.Get(c.Ref), nil)
	for _, name := range []string{was.ID, is.ID, was.Alias, is.Alias} {
		enqueue(ctx, inv.KeyQueue, inv.keysAsking.Get(name), nil)
	}
	if was.ID != is.ID {
		enqueue(ctx, inv.KeyQueue, inv.keysAsking.Get(everyBucket), nil)
	}
	if was.ID != "" && (c.New == nil || was.Settled != is.Settled) { // It may have freed an id or an alias.
		enqueue(ctx, inv.BucketQueue, inv.Buckets.All(), func(b Bucket) bool { return b.Handled && !b.Settled })
	}
}

func (inv *Inventory) keyChanged(ctx context.Context, c view.Change[Key]) {
	was, is := factsOf(c.Old), factsOf(c.New)
	inv.track(ctx, core.KindKey, c.Ref, c.Edited(), c.New != nil, is.Common)
	if c.Edited() || was.undone(is.Common) {
		inv.KeyQueue.Add(ctx, c.Ref)
	}
	if c.Old == nil || c.New == nil || was.ID != is.ID || was.Settled != is.Settled {
		enqueue(ctx, inv.BucketQueue, inv.BucketsNaming.Get(c.Ref), nil)
	}
	if was.ID != "" && c.New == nil {
		enqueue(ctx, inv.KeyQueue, inv.Keys.All(), func(k Key) bool { return k.Handled && k.ID == "" })
	}
}

// undone reports whether someone has removed the finalizer or the status that a pass wrote.
func (was Common) undone(is Common) bool {
	return was.Finalized && !is.Finalized || was.ID != "" && is.ID == "" || was.Handled && !is.Handled
}

func (inv *Inventory) secretChanged(ctx context.Context, c view.Change[struct{}]) {
	// A key's first pass creates its Secret. That needs no second pass, unless the key also imports from a Secret.
	enqueue(ctx, inv.KeyQueue, inv.keysReading.Get(c.Ref), func(k Key) bool {
		return c.Old != nil || k.Handled || len(k.Secrets) > 1
	})
}

// grantsChanged queues the objects that may refer into a namespace. A key that names buckets by id, by alias or with
// allBuckets does not say which namespaces they are in, so the buckets in its status are used.
func (inv *Inventory) grantsChanged(ctx context.Context, namespace string) {
	into := func(ref kube.Ref) bool { return ref.Namespace == namespace }
	for _, b := range inv.Buckets.All() {
		if keys := b.Facts.keys(); !into(b.Ref) && (into(b.Facts.Cluster) || slices.ContainsFunc(keys, into)) {
			inv.BucketQueue.Add(ctx, b.Ref)
			for _, key := range keys {
				inv.KeyQueue.Add(ctx, key)
			}
		}
	}
	reaches := func(name string) bool {
		return name == everyBucket ||
			slices.ContainsFunc(inv.BucketsWith.Get(name), func(b *view.Entry[Bucket]) bool { return into(b.Ref) })
	}
	for _, k := range inv.Keys.All() {
		if into(k.Ref) {
			continue
		}
		if !k.Facts.Settled || into(k.Facts.Cluster) ||
			slices.ContainsFunc(k.Facts.Names, reaches) || slices.ContainsFunc(k.Facts.Buckets, into) {
			inv.KeyQueue.Add(ctx, k.Ref)
		}
	}
}

// namespaceChanged queues a namespace's objects. Grants select namespaces by label, and a deletion waits less long
// once its namespace is terminating.
func (inv *Inventory) namespaceChanged(ctx context.Context, namespace string) {
	for _, b := range inv.Buckets.All() {
		if b.Namespace == namespace {
			inv.BucketQueue.Add(ctx, b.Ref)
			for _, key := range b.Facts.keys() {
				inv.KeyQueue.Add(ctx, key)
			}
		}
	}
	for _, k := range inv.Keys.All() {
		if k.Namespace == namespace {
			inv.KeyQueue.Add(ctx, k.Ref)
		}
	}
}

// EnqueueUnready queues those of a cluster's buckets and keys that are not Ready.
func (inv *Inventory) EnqueueUnready(ctx context.Context, cluster kube.Ref) {
	enqueue(ctx, inv.BucketQueue, inv.BucketsIn.Get(cluster), func(b Bucket) bool { return !b.Settled })
	enqueue(ctx, inv.KeyQueue, inv.KeysIn.Get(cluster), func(k Key) bool { return !k.Settled })
}

// EnqueueHolders queues the GarageBuckets that hold an id, because their status lists the keys with rights on the
// bucket.
func (inv *Inventory) EnqueueHolders(ctx context.Context, bucketID string) {
	for _, holder := range inv.holders(core.KindBucket, bucketID) {
		if entry := inv.Buckets.Get(holder.Ref); entry != nil && entry.Facts.Settled {
			inv.BucketQueue.Later(holder.Ref)
		} else {
			inv.BucketQueue.Add(ctx, holder.Ref)
		}
	}
}

func enqueue[F any](ctx context.Context, queue *work.Queue, entries []*view.Entry[F], only func(F) bool) {
	for _, entry := range entries {
		if only == nil || only(entry.Facts) {
			queue.Add(ctx, entry.Ref)
		}
	}
}

func factsOf[F any](entry *view.Entry[F]) (facts F) {
	if entry != nil {
		facts = entry.Facts
	}
	return facts
}
