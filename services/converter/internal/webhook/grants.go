package webhook

import (
	"context"
)

func (a admission) missingGrants(ctx context.Context, kind string, object []byte) []string {
	return nil
}
