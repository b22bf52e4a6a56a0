// Package route publishes websites, S3 and Garage's web UI, each through an Ingress or an HTTPRoute.
//
// It is the only writer of the conditions WebsiteExposed, S3Exposed, WebUIExposed and WebUIAvailable, of a bucket's
// status.websiteExposure and of a cluster's status.endpoints.webUI. Package hostname decides who may have which name.
package route

import (
	"context"
	"time"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/hostname"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

// resync bounds how long a condition outlives its evidence, since the feed carries no endpoints.
const resync = time.Minute

type (
	liveBucket  = kube.Live[v1beta1.GarageBucket]
	liveCluster = kube.Live[v1beta2.GarageCluster]
	pass        = reconcile.Pass[snapshot, step]
)

type handler struct {
	Settings
	env *service.Env
	// queues holds the names of buckets for websites, and of clusters for the other uses.
	queues map[hostname.Use]*work.Queue

	clusters *view.Table[clusterFacts]
	sites    *view.Index[bool, bucketFacts]
	nodes    *view.Index[kube.Ref, nodeFacts]
}

// Loops returns a loop for each use of a route.
func Loops(env *service.Env, v *view.View, settings Settings) []work.Loop {
	h := &handler{Settings: settings, env: env, queues: map[hostname.Use]*work.Queue{
		hostname.S3:      work.NewQueue("S3Route"),
		hostname.WebUI:   work.NewQueue("WebUIRoute"),
		hostname.Website: work.NewQueue("WebsiteRoute"),
	}}
	h.watch(v)
	return []work.Loop{h.websiteLoop(), h.clusterLoop(hostname.S3), h.clusterLoop(hostname.WebUI)}
}

func (h *handler) websiteLoop() work.Loop {
	steps := reconcile.Steps[v1beta1.GarageBucket, snapshot, step]{
		Observe: h.observeWebsite,
		Plan:    plan,
		Apply:   func(ctx context.Context, _ *liveBucket, s snapshot, next step) error { return h.apply(ctx, s, next) },
	}
	skeleton := reconcile.Handler[v1beta1.GarageBucket, pass]{
		Client:   h.env.Kube,
		Resource: catalog.Bucket,
		Missing:  h.removeOrphans,
		Converge: steps.Converge,
		Report:   h.reportBucket,
	}
	return work.Loop{Queue: h.queues[hostname.Website], Workers: 2, Handle: skeleton.Handle}
}

func (h *handler) clusterLoop(use hostname.Use) work.Loop {
	steps := reconcile.Steps[v1beta2.GarageCluster, snapshot, step]{
		Observe: func(ctx context.Context, live *liveCluster) (snapshot, error) {
			return h.observeCluster(ctx, live, use)
		},
		Plan:  plan,
		Apply: func(ctx context.Context, _ *liveCluster, s snapshot, next step) error { return h.apply(ctx, s, next) },
	}
	skeleton := reconcile.Handler[v1beta2.GarageCluster, pass]{
		Client:   h.env.Kube,
		Resource: catalog.Cluster,
		// Such a cluster is left exactly as garage-operator had it.
		Skip:     func(c *v1beta2.GarageCluster) bool { return topology.UnfinishedOperation(c) != "" },
		Converge: steps.Converge,
		Report: func(ctx context.Context, live *liveCluster, result pass, outcome error) error {
			return h.reportCluster(ctx, live, use, result.Snapshot, outcome)
		},
	}
	return work.Loop{Queue: h.queues[use], Workers: 2, Handle: skeleton.Handle}
}
