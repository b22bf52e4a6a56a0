package handle

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// conditionTokenScopeComplete is present while the admin token has a scope. It leaves Ready alone, since people
// withhold calls such as DeleteBucket on purpose.
const conditionTokenScopeComplete = "TokenScopeComplete"

type tokenScope struct {
	// scoped is false if the token has no scope that Garage tells.
	scoped  bool
	missing []string
}

// readScope returns nil if Garage does not answer, which the next probe reports if it lasts.
func (h handler) readScope(ctx context.Context, namespace string, conn *connection.Connection) *tokenScope {
	missing, scoped, err := h.connections.MissingScopes(ctx, namespace, conn)
	if err != nil {
		return nil
	}
	return &tokenScope{scoped: scoped, missing: missing}
}

func describeScope(c *v1beta2.GarageCluster, scope *tokenScope, outcome error) {
	conditions := &c.Status.Conditions
	switch {
	case fault.Is(outcome, reason.TokenRefused), scope != nil && !scope.scoped: // A refusal names the missing calls itself.
		meta.RemoveStatusCondition(conditions, conditionTokenScopeComplete)
	case scope == nil:
	case len(scope.missing) == 0:
		status.Set(conditions, c.Generation, conditionTokenScopeComplete, true, reason.ScopeComplete,
			"the admin token may make every call that buckets and keys need")
	default:
		status.Set(conditions, c.Generation, conditionTokenScopeComplete, false, reason.ScopeIncomplete,
			"the admin token's scope lacks "+strings.Join(scope.missing, ", ")+"; add them with `garage admin-token set`")
	}
}
