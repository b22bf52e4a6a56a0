package grant

import (
	"testing"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/fieldtest"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func TestEveryFieldTakesEffectOrIsCalledOut(t *testing.T) {
	reference := Reference{
		FromKind: core.KindKey, FromNamespace: "app", ToKind: core.KindBucket, To: kube.Ref{Name: "photos"},
	}
	fieldtest.Kind[v1beta1.GarageReferenceGrant]{
		Bases: []*v1beta1.GarageReferenceGrant{{Spec: v1beta1.GarageReferenceGrantSpec{
			From: []v1beta1.GrantFrom{{Kind: core.KindKey, Namespace: "app"}},
			To:   []v1beta1.GrantTo{{Kind: core.KindBucket}},
		}}},
		Outcome: func(g *v1beta1.GarageReferenceGrant) any { return Allows(g.Spec, reference, nil) },
	}.Check(t)
}
