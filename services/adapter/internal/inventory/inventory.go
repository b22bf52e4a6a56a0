// Package inventory is the adapter's view of buckets and keys: who holds what in Garage, and which
// object needs another pass when something changes.
package inventory

import (
	"context"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

// Common holds the facts that buckets and keys have in common.
type Common struct {
	Cluster kube.Ref
	// ID is the Garage id that the status records. Adopts is the id that the spec asks for.
	ID, Adopts string
	// Handled means that the current generation has had a pass. Settled means that it is also Ready.
	Handled, Settled bool
	// Finalized means that the object has our finalizer.
	Finalized bool
}

// Bucket is the facts about a GarageBucket.
type Bucket struct {
	Common
	Alias       string
	Permissions []Permission
	// AliasKeys are the GarageKeys of its local aliases.
	AliasKeys []kube.Ref
	// ManagedKeys are the ids of the keys whose rights on the bucket we have set.
	ManagedKeys []string
	// Requests joins the values of the annotations that ask for an action.
	Requests string
	Gauges
}

// Gauges are the facts about a bucket that only metrics and sweeps read.
type Gauges struct {
	HasQuota, NearlyFull, Lost bool
	QuotaPercent               int32
}

// Permission is an entry of a bucket's keyPermissions.
type Permission struct {
	Key kube.Ref
	v1beta1.Access
}

// Key is the facts about a GarageKey.
type Key struct {
	Common
	Buckets []kube.Ref
	// Names are the bucket ids and aliases that the key asks for or has rights on, and "*" for allBuckets.
	Names   []string
	Secrets []kube.Ref
	// BringsCredentials means that the spec names the key id, or imports the key.
	BringsCredentials bool
}

// BucketFacts returns the facts about a bucket.
func BucketFacts(b *v1beta1.GarageBucket) Bucket {
	s := b.Status
	facts := Bucket{
		Common: Common{
			Cluster: b.Cluster(), ID: s.BucketID, Adopts: strings.ToLower(b.Spec.BucketID),
			Handled:   s.ObservedGeneration == b.Generation,
			Settled:   status.IsReady(s.Conditions, b.Generation),
			Finalized: slices.Contains(b.Finalizers, core.FinalizerBucket),
		},
		Alias: b.GlobalAlias(), ManagedKeys: s.ManagedKeyGrants,
		Requests: b.Annotations[core.AnnotationCleanupMPU] + "," + b.Annotations[core.AnnotationAcknowledgeLostBucket],
		Gauges: Gauges{
			HasQuota: b.Spec.Quotas != nil, Lost: meta.IsStatusConditionTrue(s.Conditions, core.ConditionBucketLost),
			NearlyFull: meta.IsStatusConditionTrue(s.Conditions, core.ConditionQuotaNearlyFull),
		},
	}
	if s.QuotaUsage != nil {
		facts.QuotaPercent = max(s.QuotaUsage.SizePercent, s.QuotaUsage.ObjectPercent)
	}
	for _, p := range b.Spec.KeyPermissions {
		facts.Permissions = append(facts.Permissions, Permission{p.KeyRef.From(b.Namespace), p.Access})
	}
	for _, alias := range b.Spec.LocalAliases {
		facts.AliasKeys = append(facts.AliasKeys, kube.Ref{Namespace: b.Namespace, Name: alias.KeyRef})
	}
	return facts
}

func keyFacts(k *v1beta1.GarageKey) Key {
	s := k.Status
	facts := Key{
		Common: Common{
			Cluster: k.Cluster(), ID: s.AccessKeyID, Adopts: k.Spec.KeyID, Handled: s.ObservedGeneration == k.Generation,
			Settled:   status.IsReady(s.Conditions, k.Generation),
			Finalized: slices.Contains(k.Finalizers, core.FinalizerKey),
		},
		Names: slices.Clone(s.ManagedBucketGrants), Secrets: []kube.Ref{{Namespace: k.Namespace, Name: k.Template().Name}},
		BringsCredentials: k.Spec.KeyID != "" || k.Spec.ImportKey != nil,
	}
	if k.Spec.AllBuckets != nil {
		facts.Names = append(facts.Names, everyBucket)
	}
	if from := k.Spec.ImportKey; from != nil && from.SecretRef != nil {
		facts.Secrets = append(facts.Secrets, kube.Ref{Namespace: k.Namespace, Name: from.SecretRef.Name})
	}
	for _, p := range k.Spec.BucketPermissions {
		facts.Names = append(facts.Names, strings.ToLower(p.BucketID), p.GlobalAlias)
		if p.BucketRef != nil {
			facts.Buckets = append(facts.Buckets, p.BucketRef.From(k.Namespace))
		}
	}
	return facts
}

const everyBucket = "*"

// Inventory indexes every GarageBucket and GarageKey, and holds their work queues. It is safe for concurrent use.
type Inventory struct {
	Env         *service.Env
	Connections *connection.Registry

	Buckets     *view.Table[Bucket]
	Keys        *view.Table[Key]
	BucketQueue *work.Queue
	KeyQueue    *work.Queue

	// BucketsIn and KeysIn are indexed by cluster, and BucketsWith and KeysWith by the id in the status.
	BucketsIn   *view.Index[kube.Ref, Bucket]
	KeysIn      *view.Index[kube.Ref, Key]
	BucketsWith *view.Index[string, Bucket]
	KeysWith    *view.Index[string, Key]
	// BucketsNaming is indexed by the GarageKeys that each bucket names.
	BucketsNaming *view.Index[kube.Ref, Bucket]

	keysNaming  *view.Index[kube.Ref, Key]
	keysAsking  *view.Index[string, Key]
	keysReading *view.Index[kube.Ref, Key]
	claims      sync.Map // It maps an object to its claim.
	metrics     metrics
}

// New adds the inventory's tables to a view.
func New(env *service.Env, v *view.View, connections *connection.Registry, changes *connection.Changes) *Inventory {
	inv := &Inventory{
		Env: env, Connections: connections, Buckets: view.Of(v, catalog.Bucket, BucketFacts),
		Keys:        view.Of(v, catalog.Key, keyFacts),
		BucketQueue: work.NewQueue(core.KindBucket), KeyQueue: work.NewQueue(core.KindKey),
	}
	work.Join(inv.BucketQueue, inv.KeyQueue)
	inv.BucketsIn = view.IndexBy(inv.Buckets, func(e *view.Entry[Bucket]) []kube.Ref {
		return []kube.Ref{e.Facts.Cluster}
	})
	inv.BucketsWith = view.IndexBy(inv.Buckets, func(e *view.Entry[Bucket]) []string { return []string{e.Facts.ID} })
	inv.BucketsNaming = view.IndexBy(inv.Buckets, func(e *view.Entry[Bucket]) []kube.Ref { return e.Facts.keys() })
	inv.KeysIn = view.IndexBy(inv.Keys, func(e *view.Entry[Key]) []kube.Ref { return []kube.Ref{e.Facts.Cluster} })
	inv.KeysWith = view.IndexBy(inv.Keys, func(e *view.Entry[Key]) []string { return []string{e.Facts.ID} })
	inv.keysNaming = view.IndexBy(inv.Keys, func(e *view.Entry[Key]) []kube.Ref { return e.Facts.Buckets })
	inv.keysAsking = view.IndexBy(inv.Keys, func(e *view.Entry[Key]) []string { return e.Facts.Names })
	inv.keysReading = view.IndexBy(inv.Keys, func(e *view.Entry[Key]) []kube.Ref { return e.Facts.Secrets })

	inv.Buckets.OnChange(inv.bucketChanged)
	inv.Keys.OnChange(inv.keyChanged)
	changes.OnChange(inv.EnqueueUnready)
	changes.Secrets.OnChange(inv.secretChanged)
	view.Names(v, catalog.Grant.Type).OnChange(func(ctx context.Context, c view.Change[struct{}]) {
		if c.Edited() {
			inv.grantsChanged(ctx, c.Namespace)
		}
	})
	type namespace struct {
		Labels      labels.Set
		Terminating bool
	}
	view.Of(v, kube.Namespace, func(n *corev1.Namespace) namespace {
		return namespace{n.Labels, n.DeletionTimestamp != nil}
	}).
		OnChange(func(ctx context.Context, c view.Change[namespace]) {
			if c.Old != nil && c.New != nil && c.Differs() {
				inv.namespaceChanged(ctx, c.Name)
			}
		})
	inv.registerMetrics()
	return inv
}

func (b Bucket) keys() []kube.Ref {
	keys := slices.Clone(b.AliasKeys)
	for _, p := range b.Permissions {
		keys = append(keys, p.Key)
	}
	return keys
}
