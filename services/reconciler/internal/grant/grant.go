// Package grant reports who uses each GarageReferenceGrant. The adapter enforces grants.
package grant

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/admission/grant"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/problem"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

// batchDelay delays a pass, so that a burst of new users causes only one status write.
const batchDelay = 500 * time.Millisecond

// user holds the facts about a bucket or key that decide which grants it uses.
type user struct {
	References []grant.Reference
	// ID is a bucket's id. Reaches holds the ids of the buckets on which a key's own spec gives it rights.
	ID      string
	Reaches []string
}

type handler struct {
	buckets, keys *view.Table[user]
	holders       *view.Index[string, user]
	namespaces    *view.Table[labels.Set]
}

// Loop returns the loop over GarageReferenceGrants.
func Loop(env *service.Env, v *view.View) work.Loop {
	queue := work.NewQueue(core.KindGrant)
	h := handler{
		buckets: view.Of(v, catalog.Bucket, bucketUser), keys: view.Of(v, catalog.Key, keyUser),
		namespaces: view.Of(v, kube.Namespace, func(n *corev1.Namespace) labels.Set { return n.Labels }),
	}
	h.holders = view.IndexBy(h.buckets, func(e *view.Entry[user]) []string { return []string{e.Facts.ID} })
	grants := view.Names(v, catalog.Grant.Type)
	within := view.IndexBy(grants, func(e *view.Entry[struct{}]) []string { return []string{e.Namespace} })
	grants.OnChange(func(ctx context.Context, c view.Change[struct{}]) {
		if c.Edited() {
			queue.Add(ctx, c.Ref)
		}
	})
	for kind, users := range map[string]*view.Table[user]{core.KindBucket: h.buckets, core.KindKey: h.keys} {
		users.OnChange(func(_ context.Context, c view.Change[user]) {
			for _, entry := range c.Entries() {
				for _, r := range h.references(kind, entry) {
					for _, g := range within.Get(r.To.Namespace) {
						queue.After(g.Ref, batchDelay)
					}
				}
			}
		})
	}
	h.namespaces.OnChange(func(_ context.Context, c view.Change[labels.Set]) {
		for _, g := range grants.All() {
			if c.Old != nil {
				queue.After(g.Ref, batchDelay)
			}
		}
	})
	pass := reconcile.Handler[v1beta1.GarageReferenceGrant, struct{}]{
		Client: env.Kube, Resource: catalog.Grant, Validate: validate.Grant, Report: h.report,
	}
	return work.Loop{Queue: queue, Workers: 2, Handle: pass.Handle}
}

func bucketUser(b *v1beta1.GarageBucket) user {
	u := user{ID: b.Status.BucketID, References: []grant.Reference{{ToKind: core.KindCluster, To: b.Cluster()}}}
	for _, p := range b.Spec.KeyPermissions {
		u.References = append(u.References, grant.Reference{ToKind: core.KindKey, To: p.KeyRef.From(b.Namespace)})
	}
	return u
}

func keyUser(k *v1beta1.GarageKey) user {
	u := user{References: []grant.Reference{{ToKind: core.KindCluster, To: k.Cluster()}}}
	for _, p := range k.Spec.BucketPermissions {
		if p.BucketRef != nil {
			u.References = append(u.References, grant.Reference{
				ToKind: core.KindBucket, To: p.BucketRef.From(k.Namespace),
			})
		}
	}
	for _, p := range k.Status.EffectivePermissions {
		if p.Source != "keyPermissions" {
			u.Reaches = append(u.Reaches, p.BucketID)
		}
	}
	return u
}

// references returns those of a user's references that leave its namespace.
func (h handler) references(kind string, u *view.Entry[user]) []grant.Reference {
	all := slices.Clone(u.Facts.References)
	for _, id := range u.Facts.Reaches {
		for _, bucket := range h.holders.Get(id) {
			all = append(all, grant.Reference{ToKind: core.KindBucket, To: bucket.Ref})
		}
	}
	for i := range all {
		all[i].FromKind, all[i].FromNamespace = kind, u.Namespace
	}
	return slices.DeleteFunc(all, func(r grant.Reference) bool { return r.To.Namespace == u.Namespace })
}

func (h handler) users(g *v1beta1.GarageReferenceGrant, kind string, table *view.Table[user]) (users []v1beta1.GrantUser) {
	for _, u := range table.All() {
		var namespaceLabels labels.Set
		if namespace := h.namespaces.Get(kube.Ref{Name: u.Namespace}); namespace != nil {
			namespaceLabels = namespace.Facts
		}
		if slices.ContainsFunc(h.references(kind, u), func(r grant.Reference) bool {
			return r.To.Namespace == g.Namespace && grant.Allows(g.Spec, r, namespaceLabels)
		}) {
			users = append(users, v1beta1.GrantUser{Kind: kind, Namespace: u.Namespace, Name: u.Name})
		}
	}
	return users
}

func (h handler) report(
	ctx context.Context, live *kube.Live[v1beta1.GarageReferenceGrant], _ struct{}, outcome error,
) error {
	users := slices.Concat(h.users(live.Object, core.KindBucket, h.buckets), h.users(live.Object, core.KindKey, h.keys))
	return live.MergeStatus(ctx, func(g *v1beta1.GarageReferenceGrant) {
		s := &g.Status
		s.ObservedGeneration, s.InUseBy = g.Generation, users[:min(len(users), grant.MostUsers)]
		problem.Conclude(&s.Conditions, &s.Problems, g.Generation, outcome, reason.GrantPresent, "the grant is in force")
		if len(users) == 0 {
			status.Set(&s.Conditions, g.Generation, core.ConditionInUse, false, reason.NoReferences,
				"nothing relies on this grant")
		} else {
			status.Set(&s.Conditions, g.Generation, core.ConditionInUse, true, reason.ActiveReferences,
				fmt.Sprintf("objects that rely on this grant: %d", len(users)))
		}
	})
}
