package cluster

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/lru"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/render"
)

// dependencies are what, outside its own objects, a cluster depends on.
type dependencies struct {
	Secrets []string
	Target  string
	Pools   bool
}

func dependenciesOf(c *v1beta2.GarageCluster) dependencies {
	facts := dependencies{Target: targetName(c), Pools: len(c.Pools()) > 0}
	facts.Secrets = []string{optional.OrZero(c.RPCSecretRef()).Name}
	for _, cluster := range []string{c.Name, facts.Target} {
		facts.Secrets = append(facts.Secrets, cluster+topology.GeneratedRPCSecret, cluster+topology.CopiedRPCSecret)
	}
	for _, source := range render.CredentialSources(c) {
		facts.Secrets = append(facts.Secrets, source.Ref.Name)
	}
	return facts
}

// Loop returns the loop over clusters. A change to a node, or to anything made for a cluster, queues that cluster.
func Loop(env *service.Env, v *view.View, settings Settings) work.Loop {
	h := &handler{Settings: settings, env: env, queue: work.NewQueue(core.KindCluster), exits: lru.New(rememberedExits)}
	beside := func(other kube.Ref, names ...string) (refs []kube.Ref) {
		for _, name := range names {
			refs = append(refs, kube.Ref{Namespace: other.Namespace, Name: name})
		}
		return refs
	}
	wake := func(ctx context.Context, clusters []*view.Entry[dependencies]) {
		for _, cluster := range clusters {
			h.queue.Add(ctx, cluster.Ref)
		}
	}

	clusters := view.Of(v, catalog.Cluster, dependenciesOf)
	edges := view.IndexBy(clusters, func(e *view.Entry[dependencies]) []kube.Ref { return beside(e.Ref, e.Facts.Target) })
	users := view.IndexBy(clusters, func(e *view.Entry[dependencies]) []kube.Ref {
		return beside(e.Ref, e.Facts.Secrets...)
	})
	pooled := view.IndexBy(clusters, func(e *view.Entry[dependencies]) []bool { return []bool{e.Facts.Pools} })
	clusters.OnChange(func(ctx context.Context, c view.Change[dependencies]) {
		h.queue.Add(ctx, c.Ref)
		if c.Edited() {
			wake(ctx, edges.Get(c.Ref))
		}
	})
	view.Names(v, kube.Secret.Type).OnChange(func(ctx context.Context, c view.Change[struct{}]) {
		wake(ctx, users.Get(c.Ref))
	})
	view.Names(v, kube.Node.Type).OnChange(func(ctx context.Context, _ view.Change[struct{}]) {
		wake(ctx, pooled.Get(true))
	})

	wakeOwner := func(ctx context.Context, c view.Change[string]) {
		for _, entry := range c.Entries() {
			if entry.Facts != "" {
				h.queue.Add(ctx, kube.Ref{Namespace: entry.Namespace, Name: entry.Facts})
			}
		}
	}
	view.Of(v, catalog.Node, func(node *v1beta1.GarageNode) string { return node.Spec.ClusterRef.Name }).OnChange(wakeOwner)
	for _, kind := range []kube.Type{
		kube.Pod.Type, kube.StatefulSet.Type, kube.DaemonSet.Type, kube.Claim.Type,
		kube.Service.Type, kube.DisruptionBudget.Type, kube.ConfigMap.Type,
	} {
		metadata := kube.Resource[metav1.PartialObjectMetadata]{Type: kind}
		view.Of(v, metadata, func(object *metav1.PartialObjectMetadata) string {
			return object.Labels[core.LabelAppInstance]
		}).OnChange(wakeOwner)
	}
	return work.Loop{Queue: h.queue, Workers: 4, Handle: h.skeleton().Handle}
}
