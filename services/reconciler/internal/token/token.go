// Package token makes the Secret of each GarageAdminToken: a static token, which Garage reads when it starts.
package token

import (
	"context"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

type liveToken = kube.Live[v1beta1.GarageAdminToken]

type handler struct {
	env           *service.Env
	clusterDomain string
}

// Loop returns the loop over GarageAdminTokens.
func Loop(env *service.Env, v *view.View, clusterDomain string) work.Loop {
	queue := work.NewQueue(core.KindAdminToken)
	type facts struct{ Cluster, Secret kube.Ref }
	tokens := view.Of(v, catalog.AdminToken, func(t *v1beta1.GarageAdminToken) facts {
		return facts{t.Cluster(), kube.Ref{Namespace: t.Namespace, Name: t.Template().Name}}
	})
	using := view.IndexBy(tokens, func(e *view.Entry[facts]) []kube.Ref {
		return []kube.Ref{e.Facts.Cluster, e.Facts.Secret}
	})
	tokens.OnChange(func(ctx context.Context, c view.Change[facts]) {
		if c.Edited() {
			queue.Add(ctx, c.Ref)
		}
	})
	for _, t := range []kube.Type{catalog.Cluster.Type, kube.Secret.Type} {
		view.Names(v, t).OnChange(func(ctx context.Context, c view.Change[struct{}]) {
			for _, token := range using.Get(c.Ref) {
				queue.Add(ctx, token.Ref)
			}
		})
	}
	h := handler{env, clusterDomain}
	steps := reconcile.Steps[v1beta1.GarageAdminToken, snapshot, step]{Observe: h.observe, Plan: plan, Apply: h.apply}
	pass := reconcile.Handler[v1beta1.GarageAdminToken, reconcile.Pass[snapshot, step]]{
		Client:   env.Kube,
		Resource: catalog.AdminToken,
		Validate: validate.AdminToken,
		// The Secret is deleted with its owner, so we never add this finalizer. We only remove garage-operator's.
		Finalizer: core.FinalizerAdminToken,
		Converge:  steps.Converge,
		Report:    report,
	}
	return work.Loop{Queue: queue, Workers: 2, Handle: pass.Handle}
}
