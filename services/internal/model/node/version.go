package node

import (
	"fmt"

	"github.com/pitcrew/pitcrew/services/api/garage/version"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// UnsupportedGarage says that the node of that name runs a version whose Admin API we do not speak.
func UnsupportedGarage(name string, have version.Version) *fault.Fault {
	return fault.Waiting(reason.UnsupportedGarageVersion,
		fmt.Sprintf("%s runs Garage %s, which this Pitcrew does not know, so nothing is changed", name, have),
		fmt.Sprintf("go back to Garage %s, or upgrade Pitcrew", version.Default))
}

// unsupportedGarage finds a Pod, or a connected node of any site, that runs such a version.
func (s *Survey) unsupportedGarage() *fault.Fault {
	for _, m := range s.Members {
		if have, known := version.Reported(m.Info.GarageVersion); known && !have.Supported() {
			return UnsupportedGarage(m.Name, have)
		}
	}
	for _, node := range optional.OrZero(s.Status).Nodes {
		if have, known := version.Reported(node.GarageVersion); known && node.IsUp && !have.Supported() {
			return UnsupportedGarage(s.nameOf(node.ID), have)
		}
	}
	return nil
}
