package takeover

import (
	"context"

	"github.com/pitcrew/pitcrew/services/internal/upgrade"
)

// checkScopes lists each declaration that the default bucket scope would stop.
func (p *plan) checkScopes(ctx context.Context) error {
	blockers, err := upgrade.UnstatedScopes(ctx, p.client)
	for _, b := range blockers {
		if p.options.AcceptLostAccess {
			p.note("%s %s: %s", b.Kind, b.Object, b.Cause)
		} else {
			p.block("%s %s: %s; %s; or pass --accept-lost-access", b.Kind, b.Object, b.Cause, b.Remedy)
		}
	}
	return err
}
