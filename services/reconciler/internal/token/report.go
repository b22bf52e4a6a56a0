package token

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/problem"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
)

func report(ctx context.Context, token *liveToken, pass reconcile.Pass[snapshot, step], outcome error) error {
	return token.MergeStatus(ctx, func(t *v1beta1.GarageAdminToken) {
		s := &t.Status
		s.ObservedGeneration = t.Generation
		problem.Conclude(&s.Conditions, &s.Problems, t.Generation, outcome, reason.StaticBootstrapReady,
			"the Secret holds the token")
		switch {
		case outcome == nil:
			sum := digest(pass.Snapshot.value())
			s.Phase, s.TokenDigest, s.TokenID = core.PhaseReady, "sha256:"+sum, sum[:12]
			s.SecretRef = &corev1.SecretReference{Namespace: t.Namespace, Name: t.Template().Name}
		case fault.Is(outcome, reason.ReconcileFailed), fault.Is(outcome, reason.ClusterNotFound):
			s.Phase = core.PhasePending
		default:
			s.Phase = core.PhaseFailed
		}
	})
}
