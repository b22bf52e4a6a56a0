package route

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/hostname"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

func (h *handler) apply(ctx context.Context, s snapshot, next step) error {
	switch next {
	case deleteIngress:
		return deleteOwned(ctx, h.env.Kube, catalog.Ingress, s.request)
	case deleteHTTPRoute:
		return deleteOwned(ctx, h.env.Kube, catalog.HTTPRoute, s.request)
	}
	if s.route.Ingress != nil {
		return write(ctx, h.env.Kube, catalog.Ingress, s.ingress, s.renderIngress())
	}
	return write(ctx, h.env.Kube, catalog.HTTPRoute, s.httpRoute, s.renderHTTPRoute())
}

// write applies a route. A failure is a refusal, so that the planner decides whether the old route may stay.
func write[T any](ctx context.Context, client *kube.Client, kind kube.Resource[T], have, want *T) error {
	if have != nil { // The apply must not land on another object that has taken the name since.
		any(want).(metav1.Object).SetUID(any(have).(metav1.Object).GetUID())
	}
	_, err := kind.Apply(ctx, client, want)
	if err == nil || !status.Reportable(err) {
		return err
	}
	return fault.Waiting(reason.ReconcileFailed, err.Error(), "")
}

func deleteOwned[T any](ctx context.Context, client *kube.Client, kind kube.Resource[T], r request) error {
	live, err := kind.Get(ctx, client, r.name)
	if err != nil || live == nil || !r.owns(live.Meta()) {
		return err
	}
	return live.Delete(ctx)
}

// removeOrphans deletes the routes of a bucket that is gone. A deletion with --cascade=orphan would leave them,
// and nothing would then take their names back.
func (h *handler) removeOrphans(ctx context.Context, bucket kube.Ref) error {
	s, err := h.observe(ctx, request{use: hostname.Website, name: routeName(hostname.Website, bucket)})
	if err != nil {
		return err
	}
	httpRoute, ingress := s.existingRoutes()
	for _, next := range append(s.remove(httpRoute), s.remove(ingress)...) {
		if err := h.apply(ctx, s, next); err != nil {
			return err
		}
	}
	return nil
}
