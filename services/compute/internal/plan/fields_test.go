package plan_test

import (
	"testing"

	kubeform "github.com/pitcrew/pitcrew/services/api/kubeform/v1alpha1"
	"github.com/pitcrew/pitcrew/services/compute/internal/gce"
	"github.com/pitcrew/pitcrew/services/compute/internal/plan"
	"github.com/pitcrew/pitcrew/services/internal/fieldtest"
)

func TestEveryFieldTakesEffectOrIsCalledOut(t *testing.T) {
	base := &kubeform.ComputeReservation{}
	base.UID = "uid"
	fieldtest.Kind[kubeform.ComputeReservation]{
		Bases: []*kubeform.ComputeReservation{base},
		Outcome: func(r *kubeform.ComputeReservation) any {
			// The Ready condition names the ignored outputs, since this kind has no webhook that could warn of them.
			return []any{plan.Request(r), plan.OwnershipOf(r, &gce.Reservation{}), plan.IgnoredOutputs(r)}
		},
		ReadBy: map[string][]string{
			"spec.providerRef":    {"compute/internal/reservation:secretOf"},
			"spec.project":        {"compute/internal/reservation:connect"},
			"spec.zone":           {"compute/internal/reservation:connect", "api/kubeform/v1alpha1:ZoneName"},
			"spec.deletionPolicy": {"compute/internal/reservation:finalize"},
		},
	}.Check(t)
}
