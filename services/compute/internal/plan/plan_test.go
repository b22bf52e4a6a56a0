package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kubeform "github.com/pitcrew/pitcrew/services/api/kubeform/v1alpha1"
	"github.com/pitcrew/pitcrew/services/compute/internal/gce"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

var intervals = Intervals{Poll: time.Second, Retry: time.Hour}

func wanted() *kubeform.ComputeReservation {
	r := &kubeform.ComputeReservation{ObjectMeta: metav1.ObjectMeta{UID: "a-1", Generation: 1}}
	r.Spec.Name, r.Spec.Description = "r", "for Garage"
	r.Spec.SpecificReservation = []kubeform.SpecificReservation{{Count: 3,
		InstanceProperties: []kubeform.InstanceProperties{{
			MachineType: "n2", LocalSSDs: []kubeform.LocalSSD{{DiskSizeGB: 375}},
			GuestAccelerators: []kubeform.GuestAccelerator{
				{AcceleratorType: "zones/z/acceleratorTypes/t4", AcceleratorCount: 1},
			},
		}}}}
	return r
}

func TestNext(t *testing.T) {
	type (
		object = kubeform.ComputeReservation
		held   = gce.Reservation
	)
	now := new(metav1.Now())
	for name, tc := range map[string]struct {
		edit   func(*object, *held)
		absent bool
		want   string // A verb, a reason or nothing.
	}{
		"one that matches is left alone": {edit: func(*object, *held) {}},
		"Google's defaults are not drift": {edit: func(_ *object, h *held) {
			p := &h.SpecificReservation.InstanceProperties
			p.MinCPUPlatform, p.LocalSSDs[0].Interface, p.GuestAccelerators[0].AcceleratorType = "Any CPU Platform",
				"SCSI", "t4"
		}},
		"an absent one is created": {func(*object, *held) {}, true, "Create"},
		"another count is resized": {
			edit: func(_ *object, h *held) { h.SpecificReservation.Count = 5 }, want: "Resize",
		},
		"another machine is not replaced": {
			edit: func(_ *object, h *held) {
				h.SpecificReservation.InstanceProperties.MachineType = "c3"
			}, want: reason.ImmutableFieldDiffers,
		},
		"nor is one for named machines only": {
			edit: func(_ *object, h *held) { h.SpecificReservationRequired = true }, want: reason.ImmutableFieldDiffers,
		},
		"such a difference stops no resize": {
			edit: func(_ *object, h *held) {
				h.SpecificReservationRequired, h.SpecificReservation.Count = true, 5
			}, want: "Resize",
		},
		"nor are other disks": {
			edit: func(_ *object, h *held) {
				h.SpecificReservation.InstanceProperties.LocalSSDs = nil
			}, want: reason.ImmutableFieldDiffers,
		},
		"nor is another interface": {want: reason.ImmutableFieldDiffers, edit: func(r *object, _ *held) {
			r.Spec.SpecificReservation[0].InstanceProperties[0].LocalSSDs[0].Interface = "NVME"
		}},
		"a change under way is awaited": {
			edit: func(r *object, h *held) {
				r.DeletionTimestamp, h.Status = now, "UPDATING"
			}, want: reason.OperationPending,
		},
		"an invalid one is reported": {
			edit: func(_ *object, h *held) { h.Status = gce.StatusInvalid }, want: reason.ReservationInvalid,
		},
		"a stranger's is not touched": {edit: func(r *object, _ *held) { r.UID = "b-2" }, want: reason.NotOwned},
		"nor deleted, even to be adopted": {
			edit: func(r *object, _ *held) { r.UID, r.DeletionTimestamp, r.Spec.Adopt = "b-2", now, true },
		},
		"an adopted one is known by ID": {edit: func(r *object, _ *held) {
			r.UID, r.DeletionTimestamp, r.Status.State = "b-2", now, &kubeform.State{Lineage: "7"}
		}, want: "Delete"},
		"its successor is a stranger's": {edit: func(r *object, _ *held) {
			r.UID, r.Spec.Adopt, r.Status.State = "b-2", true, &kubeform.State{Lineage: "6"}
		}, want: reason.NotOwned},
		"deletion ends when it is gone": {func(r *object, _ *held) { r.DeletionTimestamp = now }, true, ""},
		"unless a create may still land": {func(r *object, _ *held) {
			r.DeletionTimestamp, r.Status.Operation = now, &kubeform.Operation{Verb: kubeform.VerbCreate}
		}, true, "Create"},
		"a commitment keeps it": {
			edit: func(r *object, h *held) { r.DeletionTimestamp, h.Commitment = now, "c" }, want: reason.Committed,
		},
		"so do machines that need it": {edit: func(r *object, h *held) {
			r.DeletionTimestamp, h.SpecificReservationRequired, h.SpecificReservation.InUseCount = now, true, 1
		}, want: reason.InUse},
		"but not those that happen to use it": {
			edit: func(r *object, h *held) {
				r.DeletionTimestamp, h.SpecificReservation.InUseCount = now, 1
			}, want: "Delete",
		},
	} {
		r := wanted()
		have := new(Request(r))
		have.ID, have.Status = "7", gce.StatusReady
		tc.edit(r, have)
		if tc.absent {
			have = nil
		}
		verb, err := Next(r, have, intervals)
		if err != nil {
			verb = kubeform.Verb(fault.Of(err).Reason)
		}
		assert.EqualValues(t, tc.want, verb, name)
	}
}

func TestAdoptionGivesUpNoMachine(t *testing.T) {
	r := wanted()
	have := Request(r)
	assert.NoError(t, MayAdopt(r, &have, intervals))
	have.SpecificReservation.Count++
	assert.ErrorContains(t, MayAdopt(r, &have, intervals), "holds 4 machines")
}

func TestADescriptionCannotForgeTheMarker(t *testing.T) {
	r := wanted()
	r.Spec.Description = "[pitcrew:v1:b-2]"
	have := Request(r)
	assert.Equal(t, r.UID, MadeBy(&have))
	assert.Equal(t, r.Spec.Description, Output(r, gce.Location{}, &have).Description)
}

func TestARefusalHoldsUntilItsTimeOrAnEdit(t *testing.T) {
	r, now := wanted(), time.Now()
	refuse := func(kind gce.Kind) {
		r.Status.Failure = FailureRecord(&kubeform.Operation{Verb: kubeform.VerbCreate, Generation: 1},
			fault.Of(intervals.Explain(&gce.Error{Kind: kind})), now)
	}
	refuse(gce.Stockout)
	assert.True(t, fault.Is(ActiveRefusal(r, kubeform.VerbCreate, now.Add(59*time.Minute)), reason.Stockout))
	assert.NoError(t, ActiveRefusal(r, kubeform.VerbCreate, now.Add(61*time.Minute)))
	assert.NoError(t, ActiveRefusal(r, kubeform.VerbDelete, now))

	refuse(gce.Invalid)
	assert.Equal(t, fault.ClassTerminal, fault.Of(ActiveRefusal(r, kubeform.VerbCreate, now.AddDate(1, 0, 0))).Class)
	r.Generation++
	assert.NoError(t, ActiveRefusal(r, kubeform.VerbCreate, now))
}
