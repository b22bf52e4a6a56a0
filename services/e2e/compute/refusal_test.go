package compute

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARefusedCreateHasItsReason(t *testing.T) {
	s := newCloud(t, "--google-poll=100ms", "--google-retry=500ms").tenant(t)
	quota := object{
		"code": "QUOTA_EXCEEDED", "message": "m",
		"errorDetails": []object{{"quotaInfo": object{"metricName": "cpus", "limit": 24}}},
	}
	for i, step := range []struct {
		refuse       *refusal
		fail         object
		reason, says string
	}{
		{fail: object{"code": "ZONE_RESOURCE_POOL_EXHAUSTED_WITH_DETAILS", "message": "m"}, reason: "Stockout"},
		{fail: quota, reason: "QuotaExceeded", says: "cpus is limited to 24"},
		{fail: object{"code": "INTERNAL_ERROR", "message": "m"}, reason: "OperationFailed", says: "INTERNAL_ERROR"},
		{refuse: &refusal{http.StatusForbidden, "rateLimitExceeded", "m"}, reason: "RateLimited"},
		{refuse: &refusal{http.StatusForbidden, "forbidden", "m"}, reason: "PermissionDenied"},
		{refuse: &refusal{http.StatusServiceUnavailable, "backendError", "m"}, reason: "GoogleUnavailable"},
		{
			refuse: &refusal{http.StatusBadRequest, "invalid", "No such machine."}, reason: "RequestInvalid",
			says: "No such machine",
		},
	} {
		s.atGoogle(func(p *project) { p.endOperations(); p.refuse, p.fail = step.refuse, step.fail })
		if i == 0 { // From here on it tries again by itself.
			s.reserve(1, "")
		}
		assert.Contains(t, s.because(step.reason), step.says)
	}
	s.atGoogle(func(p *project) { p.refuse = nil })
	s.reserve(1, "description: editable while nothing was made")
	s.ready()
	s.awaitDone(1, 0, 0)
}
