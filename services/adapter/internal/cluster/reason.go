package cluster

import (
	"errors"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// garageFault gives a failed call the reason that tells the user where to look.
func garageFault(err error) error {
	switch {
	case errors.Is(err, garage.ErrDenied):
		return fault.Waiting(reason.AdminDenied, err.Error(), "check the admin token and its scope")
	case errors.Is(err, garage.ErrTooOld):
		return fault.Waiting(reason.GarageTooOld, err.Error(), "run Garage 2.0 or later")
	case errors.Is(err, garage.ErrUnreachable), errors.Is(err, garage.ErrUnavailable), errors.Is(err, garage.ErrBadReply):
		return fault.Transient(reason.GarageUnreachable, err)
	}
	return err
}
