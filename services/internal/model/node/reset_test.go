package node

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

func TestResetActions(t *testing.T) {
	const name = "c-storage-0"
	seen := metav1.Now()
	for rule, tc := range map[string]struct {
		arrange func(*fleet)
		want    []Action
		remedy  string
	}{
		"the claim goes, and then the Pod": {func(*fleet) {}, []Action{DeleteMetadataClaim{name}, ReplacePod{name}}, ""},
		"a reset that was cut short goes on": {
			func(w *fleet) { w.units[0].MetadataClaim.DeletionTimestamp = &seen }, []Action{ReplacePod{name}}, "",
		},
		"not unasked": {func(w *fleet) { clear(w.nodes[0].Annotations) }, nil, "acknowledge-lost-source=0"},
		"not on the word about another identity": {
			func(w *fleet) { w.nodes[0].Status.NodeID = "new" }, nil, "acknowledge-lost-source=new",
		},
		"not while the data volume is in order":  {func(w *fleet) { w.units[0].DataLost = false }, nil, ""},
		"not once a new identity has been seen":  {func(w *fleet) { w.refuse(0, reason.IdentityChanged) }, nil, ""},
		"not of a Garage that has started since": {func(w *fleet) { w.nodes[0].Status.Connected = true }, nil, ""},
		"not of a pinned identity":               {func(w *fleet) { w.nodes[0].Spec.NodeID = "0" }, nil, "spec.nodeId"},
		"not before the identity is known": {
			func(w *fleet) { w.nodes[0].Status.NodeID = "" }, nil, "empty its metadata volume",
		},
		"not a new claim": {
			func(w *fleet) { w.units[0].MetadataClaim.CreationTimestamp.Time = seen.Add(time.Minute) },
			nil, "empty its metadata volume",
		},
		"not a claim that would be restored again": {
			func(w *fleet) { w.units[0].MetadataClaim.Spec.DataSourceRef = &corev1.TypedObjectReference{} }, nil, "backup again",
		},
		"not a volume of the user's":     {func(w *fleet) { w.units[0].MetadataClaim = nil }, nil, "empty its metadata volume"},
		"not the only copy":              {func(w *fleet) { w.Spec.Replication.Factor = 1 }, nil, "backup"},
		"not while another node refills": {func(w *fleet) { w.refill(1) }, nil, core.AnnotationAcceptDataLoss},
	} {
		t.Run(rule, func(t *testing.T) {
			w := newFleet(3)
			w.units[0].DataLost, w.units[0].MetadataClaim = true, &corev1.PersistentVolumeClaim{}
			w.nodes[0].Status.LastSeen, w.nodes[0].Annotations[core.AnnotationAcknowledgeLostSource] = &seen, "0"
			w.nodes[0].Status.Connected = false
			tc.arrange(w)
			actions, waits := ResetActions(w.GarageCluster, w.units)
			assert.Equal(t, tc.want, actions)
			assert.Equal(t, tc.remedy != "", waits[name] != nil)
			assert.Contains(t, optional.OrZero(waits[name]).Remedy, tc.remedy)
		})
	}
}

func TestNoResetRestsOnARecordThatMissesANodeWhichIsDown(t *testing.T) {
	w := newFleet(3)
	w.units[0].DataLost, w.units[0].MetadataClaim = true, &corev1.PersistentVolumeClaim{}
	w.nodes[0].Status.Connected, w.nodes[0].Annotations[core.AnnotationAcknowledgeLostSource] = false, "0"
	w.units[1].Pod = nil
	actions, waits := ResetActions(w.GarageCluster, w.units)
	assert.Empty(t, actions)
	assert.Equal(t, reason.AwaitingAdapter, waits[w.nodes[0].Name].Reason)
}
