package layout

import (
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// VerifyRefill advances, by one observation, the proof that the node with the given id holds the blocks of its role.
// It is the proof of a drain, made on that node alone. So the proof can end while another node is down.
// A nil proof starts a new one.
func VerifyRefill(id string, proof *v1beta2.StorageDrain, observed Observation) Progress {
	role := observed.Layout.Role(id)
	if !role.Stores() {
		return Progress{Waiting: fault.Waiting(reason.LayoutSyncing, "it has no share of the layout", "")}
	}
	if proof == nil {
		proof = &v1beta2.StorageDrain{}
	}
	observed.Layout = &garage.Layout{Version: observed.Layout.Version, Roles: []garage.Role{*role}}
	return Verify(proof, observed)
}
