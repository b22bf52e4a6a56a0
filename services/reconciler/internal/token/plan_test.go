package token

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

func TestPlan(t *testing.T) {
	for name, tc := range map[string]struct {
		arrange func(*snapshot)
		steps   []step
		reason  string
	}{
		"a Secret that is in order is left alone": {arrange: func(*snapshot) {}},
		"a missing Secret is created": {
			arrange: func(s *snapshot) { s.secret = nil }, steps: []step{createSecret},
		},
		"a restored Secret gets its owner back": {
			arrange: func(s *snapshot) { s.secret.OwnerReferences = nil }, steps: []step{updateMetadata},
		},
		"someone else's Secret is not touched": {
			arrange: func(s *snapshot) { s.secret.OwnerReferences, s.secret.Labels = nil, nil }, reason: reason.Conflict,
		},
		"no token is made for a cluster that does not use it": {
			arrange: func(s *snapshot) { s.secret, s.cluster.Spec.Admin = nil, nil }, reason: reason.NotReferenced,
		},
		"no token is made without a cluster": {
			arrange: func(s *snapshot) { s.secret, s.cluster = nil, nil }, reason: reason.ClusterNotFound,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := snapshot{
				token:   &v1beta1.GarageAdminToken{ObjectMeta: metav1.ObjectMeta{Name: "admin", UID: "1"}},
				cluster: &v1beta2.GarageCluster{},
			}
			require.NoError(t, json.Unmarshal([]byte(`{"admin": {"adminTokenSecretRef": {"name": "admin"}}}`),
				&s.cluster.Spec))
			s.secret = render(s, []byte("value"))
			tc.arrange(&s)

			steps, outcome := plan(s, nil, time.Time{})
			assert.Equal(t, tc.steps, steps)
			if tc.reason == "" {
				assert.NoError(t, outcome)
			} else {
				assert.True(t, fault.Is(outcome, tc.reason), outcome)
			}
		})
	}
}
