package directory

import (
	"context"
	"slices"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

// Our own status writes come back as changes, so each hook wakes only those for whom it has news.

func (d *Directory) bucketChanged(ctx context.Context, c view.Change[Bucket]) {
	was, is := factsOf(c.Old), factsOf(c.New)
	d.track(ctx, core.KindBucket, c.Ref, c.Edited(), c.New != nil, is.Holding)
	if c.Edited() || was.Requests != is.Requests || was.undone(is.Holding) {
		d.BucketQueue.Add(ctx, c.Ref)
	}
	if !c.Edited() && was.ID == is.ID && was.Handled == is.Handled && (was.Settled == is.Settled || len(is.Permissions) == 0 && was.Settled) {
		return
	}
	for _, key := range slices.Concat(was.keys(), is.keys()) {
		d.KeyQueue.Add(ctx, key)
	}
	add(ctx, d.KeyQueue, d.keysNaming.Get(c.Ref), nil)
	for _, name := range []string{was.ID, is.ID, was.Alias, is.Alias} {
		add(ctx, d.KeyQueue, d.keysAsking.Get(name), nil)
	}
	if was.ID != is.ID {
		add(ctx, d.KeyQueue, d.keysAsking.Get(everyBucket), nil)
	}
	if was.ID != "" && (c.New == nil || was.Settled != is.Settled) { // It may have freed an id or an alias.
		add(ctx, d.BucketQueue, d.Buckets.All(), func(b Bucket) bool { return b.Handled && !b.Settled })
	}
}

func (d *Directory) keyChanged(ctx context.Context, c view.Change[Key]) {
	was, is := factsOf(c.Old), factsOf(c.New)
	d.track(ctx, core.KindKey, c.Ref, c.Edited(), c.New != nil, is.Holding)
	if c.Edited() || was.undone(is.Holding) {
		d.KeyQueue.Add(ctx, c.Ref)
	}
	if c.Old == nil || c.New == nil || was.ID != is.ID || was.Settled != is.Settled {
		add(ctx, d.BucketQueue, d.BucketsNaming.Get(c.Ref), nil)
	}
	if was.ID != "" && c.New == nil {
		add(ctx, d.KeyQueue, d.Keys.All(), func(k Key) bool { return k.Handled && k.ID == "" })
	}
}

// undone reports whether someone has taken away what a pass wrote.
func (was Holding) undone(is Holding) bool {
	return was.Finalized && !is.Finalized || was.ID != "" && is.ID == "" || was.Handled && !is.Handled
}

func (d *Directory) secretChanged(ctx context.Context, c view.Change[struct{}]) {
	// A new Secret of a key that has never had a pass is that very pass's doing.
	add(ctx, d.KeyQueue, d.keysReading.Get(c.Ref), func(k Key) bool { return c.Old != nil || k.Handled || len(k.Secrets) > 1 })
}

// grantsChanged wakes whoever may refer into a namespace. A key that names buckets by id, by alias
// or all at once does not tell where they are, but its status lists those that it reaches.
func (d *Directory) grantsChanged(ctx context.Context, namespace string) {
	into := func(ref kube.Ref) bool { return ref.Namespace == namespace }
	for _, b := range d.Buckets.All() {
		if keys := b.Facts.keys(); !into(b.Ref) && (into(b.Facts.Cluster) || slices.ContainsFunc(keys, into)) {
			d.BucketQueue.Add(ctx, b.Ref)
			for _, key := range keys {
				d.KeyQueue.Add(ctx, key)
			}
		}
	}
	for _, k := range d.Keys.All() {
		if !into(k.Ref) && (!k.Facts.Settled || into(k.Facts.Cluster) || slices.ContainsFunc(k.Facts.Names, func(name string) bool {
			return name == everyBucket || slices.ContainsFunc(d.BucketsWith.Get(name), func(b *view.Entry[Bucket]) bool { return into(b.Ref) })
		}) || slices.ContainsFunc(k.Facts.Buckets, into)) {
			d.KeyQueue.Add(ctx, k.Ref)
		}
	}
}

// namespaceChanged wakes a namespace's objects, since grants select by its labels and deletions let go once it is terminating.
func (d *Directory) namespaceChanged(ctx context.Context, namespace string) {
	for _, b := range d.Buckets.All() {
		if b.Namespace == namespace {
			d.BucketQueue.Add(ctx, b.Ref)
			for _, key := range b.Facts.keys() {
				d.KeyQueue.Add(ctx, key)
			}
		}
	}
	for _, k := range d.Keys.All() {
		if k.Namespace == namespace {
			d.KeyQueue.Add(ctx, k.Ref)
		}
	}
}

// WakeUnsettled wakes those of a cluster's buckets and keys that are not Ready.
func (d *Directory) WakeUnsettled(ctx context.Context, cluster kube.Ref) {
	add(ctx, d.BucketQueue, d.BucketsIn.Get(cluster), func(b Bucket) bool { return !b.Settled })
	add(ctx, d.KeyQueue, d.KeysIn.Get(cluster), func(k Key) bool { return !k.Settled })
}

// WakeHolders wakes the GarageBuckets that hold an id, whose status lists the keys with rights on it.
func (d *Directory) WakeHolders(ctx context.Context, bucketID string) {
	for _, holder := range d.holders(core.KindBucket, bucketID) {
		if entry := d.Buckets.Get(holder.Ref); entry != nil && entry.Facts.Settled {
			d.BucketQueue.Later(holder.Ref)
		} else {
			d.BucketQueue.Add(ctx, holder.Ref)
		}
	}
}

func add[F any](ctx context.Context, queue *work.Queue, entries []*view.Entry[F], only func(F) bool) {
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
