package grant

import (
	"testing"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/fieldtest"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
)

func TestEveryFieldTakesEffectOrIsCalledOut(t *testing.T) {
	reference := access.Reference{
		FromKind: core.KindKey, FromNamespace: "app", ToKind: core.KindCluster, To: access.Name{Name: "garage"},
	}
	fieldtest.Kind[v1beta1.GarageReferenceGrant]{
		Bases: []*v1beta1.GarageReferenceGrant{{Spec: v1beta1.GarageReferenceGrantSpec{
			From: []v1beta1.GrantFrom{{Kind: core.KindKey, Namespace: "app"}},
			To:   []v1beta1.GrantTo{{Kind: core.KindCluster}},
		}}},
		Outcome: func(g *v1beta1.GarageReferenceGrant) any {
			grants := access.Grants{In: map[string][]access.Grant{reference.To.Namespace: {access.GrantOf(g)}}}
			return grants.Permit(reference)
		},
	}.Check(t)
}
