package cluster

import (
	"errors"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// tokenObstacle returns why it is not shown that every Ready Pod accepts the token that we call it with, or nil.
func (r *report) tokenObstacle() *fault.Fault {
	answered := false
	for _, m := range r.Members {
		switch {
		case m.Sees != nil:
			answered = true
		case connection.SecretMissing(m.Silence):
			return fault.Waiting(reason.Provisioning, "the Secret with the admin token of "+m.Name+" is missing", "")
		case errors.Is(m.Silence, garage.ErrDenied):
			return fault.Waiting(reason.NotVerified, m.Name+" refuses the admin token in its own Secret",
				"delete its Pod, which loses any EmptyDir volume")
		case topology.Serving(m.Pod):
			return fault.Waiting(reason.NotVerified, m.Name+" does not answer", "")
		}
	}
	if !answered {
		return fault.Waiting(reason.ManagedPodsNotReady, "no Pod is Ready", "")
	}
	return nil
}
