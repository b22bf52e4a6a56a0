package layout

import (
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// VerifyRefill moves on, by one look, the proof that the node with the given id holds the blocks of its role. It is
// the proof of a drain, made on that node alone, so another node that is down does not keep it from ending.
// A nil proof starts a new one.
func VerifyRefill(id string, proof *v1beta2.StorageDrain, sight Sight) Progress {
	role := sight.Layout.Role(id)
	if !role.Stores() {
		return Progress{Waiting: fault.Waiting(reason.LayoutSyncing, "it has no share of the layout", "")}
	}
	if proof == nil {
		proof = &v1beta2.StorageDrain{}
	}
	sight.Layout = &garage.Layout{Version: sight.Layout.Version, Roles: []garage.Role{*role}}
	return Verify(proof, sight)
}
