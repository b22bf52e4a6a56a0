package route

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/hostname"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
)

// clusterFacts are what a cluster's routes, and those of its buckets, depend on.
type clusterFacts struct {
	Names         hostname.Cluster
	ReadyReplicas int32
	Unavailable   bool
	Build         nodeFacts
	// Reported holds our conditions, so that a status that is lost is written again.
	Reported []string
}

func clusterFactsOf(c *v1beta2.GarageCluster) clusterFacts {
	return clusterFacts{
		Names:         hostname.ClusterOf(c),
		ReadyReplicas: c.Status.ReadyReplicas,
		Unavailable:   unavailable(c),
		Build:         reportedBuild(c),
		Reported: present(c.Status.Conditions,
			core.ConditionS3Exposed, core.ConditionWebUIExposed, core.ConditionWebUIAvailable),
	}
}

type bucketFacts struct {
	Site           hostname.Site
	WebsiteEnabled bool
	Reported       []string
}

func bucketFactsOf(b *v1beta1.GarageBucket) bucketFacts {
	return bucketFacts{
		Site:           hostname.SiteOf(b),
		WebsiteEnabled: b.Status.WebsiteEnabled,
		Reported:       present(b.Status.Conditions, core.ConditionWebsiteExposed),
	}
}

func present(conditions []metav1.Condition, kinds ...string) []string {
	return slices.DeleteFunc(kinds, func(kind string) bool { return meta.FindStatusCondition(conditions, kind) == nil })
}

// watch says which changes queue which routes.
func (h *handler) watch(v *view.View) {
	h.clusters = view.Of(v, catalog.Cluster, clusterFactsOf)
	h.clusters.OnChange(func(ctx context.Context, c view.Change[clusterFacts]) {
		if c.Differs() {
			h.wakeCluster(ctx, c.Ref)
			h.wakeRivals(ctx, c.Namespace)
		}
	})

	buckets := view.Of(v, catalog.Bucket, bucketFactsOf)
	h.sites = view.IndexBy(buckets, func(e *view.Entry[bucketFacts]) []bool { return []bool{e.Facts.Site.Exposed} })
	buckets.OnChange(h.bucketChanged)

	nodes := view.Of(v, catalog.Node, nodeFactsOf)
	h.nodes = view.IndexBy(nodes, func(e *view.Entry[nodeFacts]) []kube.Ref { return []kube.Ref{e.Facts.Cluster} })
	nodes.OnChange(func(ctx context.Context, c view.Change[nodeFacts]) {
		if c.Differs() {
			h.queues[hostname.WebUI].Add(ctx, c.Entries()[0].Facts.Cluster)
		}
	})

	if h.Ingress || h.GatewayAPI {
		for _, kind := range []kube.Type{catalog.Grant.Type, kube.Service.Type} {
			view.Names(v, kind).OnChange(func(ctx context.Context, c view.Change[struct{}]) { h.wakeRivals(ctx, c.Namespace) })
		}
	}
	if h.Ingress {
		view.Names(v, catalog.Ingress.Type).OnChange(h.routeChanged)
	}
	if h.GatewayAPI {
		view.Names(v, catalog.HTTPRoute.Type).OnChange(h.routeChanged)
	}
}

func (h *handler) bucketChanged(ctx context.Context, c view.Change[bucketFacts]) {
	was, is := optional.OrZero(c.Old), optional.OrZero(c.New)
	concerned := was.Facts.Site.Exposed || is.Facts.Site.Exposed || len(is.Facts.Reported) > 0
	if is.Omitted || concerned && c.Differs() {
		h.queues[hostname.Website].Add(ctx, c.Ref)
	}
	if concerned && (c.Edited() || was.Facts.Site.Alias != is.Facts.Site.Alias) {
		h.wakeRivals(ctx, c.Namespace)
	}
}

func (h *handler) routeChanged(ctx context.Context, c view.Change[struct{}]) {
	for use, queue := range h.queues {
		if owner, found := strings.CutSuffix(c.Name, "-"+suffixes[use]); found {
			queue.Add(ctx, kube.Ref{Namespace: c.Namespace, Name: owner})
		}
	}
}

func (h *handler) wakeCluster(ctx context.Context, cluster kube.Ref) {
	h.queues[hostname.S3].Add(ctx, cluster)
	h.queues[hostname.WebUI].Add(ctx, cluster)
}

// wakeRivals queues the routes of a namespace and of its guests, so a tenant's edits make work for nobody else.
// Where the policy opens a name to every namespace, a rival in another one is noticed at the next resync.
func (h *handler) wakeRivals(ctx context.Context, namespace string) {
	for _, site := range h.sites.Select([]bool{true}, func(e *view.Entry[bucketFacts]) bool {
		return e.Namespace == namespace || e.Facts.Site.Cluster.Namespace == namespace
	}) {
		h.queues[hostname.Website].Add(ctx, site.Ref)
	}
	for _, cluster := range h.clusters.Select(func(e *view.Entry[clusterFacts]) bool {
		return e.Namespace == namespace && len(e.Facts.Names.S3)+len(e.Facts.Names.WebUI) > 0
	}) {
		h.wakeCluster(ctx, cluster.Ref)
	}
}
