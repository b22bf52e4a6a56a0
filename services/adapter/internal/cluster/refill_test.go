package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

func TestAnAcknowledgementWaitsForAnEarlierRefill(t *testing.T) {
	unproven := fault.Waiting(reason.Refilling, "", "")
	for name, tc := range map[string]struct {
		earlier  *fault.Fault
		accepted string
		held     bool
	}{
		"it is held while the earlier disk is unproven": {earlier: unproven, held: true},
		"it goes ahead once that disk is proven":        {},
		"it goes ahead if the loss is accepted":         {earlier: unproven, accepted: "old"},
		"the loss of another identity does not count":   {earlier: unproven, accepted: "older", held: true},
	} {
		t.Run(name, func(t *testing.T) {
			p, m := look()
			earlier := &v1beta1.GarageNode{}
			earlier.Name = "earlier"
			setRefilled(earlier, tc.earlier)
			p.nodes = []*v1beta1.GarageNode{earlier, m.node}
			m.node.Annotations[core.AnnotationAcknowledgeLostSource] = "old"
			m.node.Annotations[core.AnnotationAcceptDataLoss] = tc.accepted

			p.judgeIdentities()
			require.Equal(t, !tc.held, p.admitsReplacement(m))
			if !tc.held {
				assert.Equal(t, []string{"new", "old"}, []string{m.id, m.replaces})
				return
			}
			assert.Equal(t, []string{"old", ""}, []string{m.id, m.replaces})
			assert.ErrorContains(t, m.refusal, "until earlier is Refilled")
			assert.ErrorContains(t, m.refusal, core.AnnotationAcceptDataLoss+"=old")
		})
	}
}
