package cluster

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	nodemodel "github.com/pitcrew/pitcrew/services/internal/model/node"
)

func TestAReadThatFailsHalfwayShowsTheModelNothing(t *testing.T) {
	replies := map[string]string{
		"GetClusterStatus":        `{"layoutVersion": 1, "nodes": [{"id": "a", "isUp": true}]}`,
		"GetClusterLayout":        `{"version": 1, "roles": []}`,
		"GetClusterLayoutHistory": `{"currentVersion": 1, "versions": [], "updateTrackers": {"a": {}}}`,
		"GetClusterHealth":        `{"status": "healthy"}`,
	}
	for _, tc := range []struct {
		failing string
		// recent means that the first read is new enough to be used again.
		recent bool
	}{
		{failing: "GetClusterStatus"},
		{failing: "GetClusterLayout"},
		{failing: "GetClusterLayoutHistory"},
		{failing: "GetClusterLayoutHistory", recent: true},
		{failing: "GetClusterHealth"},
	} {
		t.Run(fmt.Sprint(tc), func(t *testing.T) {
			var broken atomic.Bool
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				call := path.Base(r.URL.Path)
				if broken.Load() && call == tc.failing {
					w.WriteHeader(http.StatusServiceUnavailable)
					return
				}
				_, _ = w.Write([]byte(replies[call]))
			}))
			defer server.Close()
			lead := garage.New(garage.Config{Endpoint: server.URL, HTTP: server.Client()})
			remembered, first := &memory{}, nodemodel.Sight{Upstream: &nodemodel.Upstream{}}
			second := first
			require.NoError(t, remembered.readCluster(t.Context(), lead, &first, false))
			assert.NotNil(t, first.Health)

			broken.Store(true)
			if !tc.recent {
				remembered.forgetLayout()
			}
			require.Error(t, remembered.readCluster(t.Context(), lead, &second, false))
			assert.Equal(t, nodemodel.Sight{Upstream: &nodemodel.Upstream{}}, second)
		})
	}
}
