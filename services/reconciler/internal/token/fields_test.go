package token

import (
	"testing"
	"time"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/fieldtest"
)

func TestEveryFieldTakesEffectOrIsCalledOut(t *testing.T) {
	fieldtest.Kind[v1beta1.GarageAdminToken]{
		Bases: []*v1beta1.GarageAdminToken{{}},
		Outcome: func(token *v1beta1.GarageAdminToken) any {
			_, awaitedCluster := plan(snapshot{token: token}, nil, time.Time{})
			return []any{awaitedCluster, render(snapshot{token: token, cluster: &v1beta2.GarageCluster{}}, []byte("t"))}
		},
		Faults: validate.AdminToken, Warnings: validate.AdminTokenWarnings,
		CalledOut: []string{"spec.clusterRef.kubeConfigSecretRef", "spec.name", "spec.expiresAt", "spec.neverExpires"},
	}.Check(t)
}
