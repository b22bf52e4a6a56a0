package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func TestHandleReportsWhatScriptsRead(t *testing.T) {
	t.Parallel()
	w := rig.Shared(t)
	s := w.Space(t).Handle(w.Garage.Handle())

	status := rig.Ready(s, catalog.Cluster, "garage").Status
	assert.Equal(t, core.PhaseRunning, status.Phase)
	assert.Equal(t, w.URL(stack.PortS3), status.Endpoints.S3)
	assert.Equal(t, "garage", status.S3Region)
	assert.Equal(t, "true healthy 0 0 0", w.Kubectl(t, "", "-n", s.Name, "get", "gc", "garage", "-o",
		"jsonpath={.status.health.healthy} {.status.health.status} {.status.readyReplicas} "+
			"{.status.storageReadyReplicas} {.status.gatewayReadyReplicas}").OK(t))
}

func TestHandleNamesWhyGarageCannotBeUsed(t *testing.T) {
	t.Parallel()
	w := rig.Shared(t)
	g := rig.NewGarage(t)
	proxy := rig.NewProxy(t, g.URL(stack.PortGarageAdmin))
	handle := g.Handle()
	handle.AdminURL, handle.AdminToken = proxy.URL, "not-the-token"
	s := w.Space(t).Handle(handle)

	message := rig.Because(s, catalog.Cluster, "garage", "TokenRefused")
	assert.Contains(t, message, "GetClusterHealth")
	assert.NotContains(t, message, "not-the-token")

	// Garage answers a version that it lacks as 1.x answers /v2.
	proxy.Inject(func(_ string, w http.ResponseWriter, r *http.Request, garage http.Handler) bool {
		r.URL.Path = "/v9/GetClusterHealth"
		garage.ServeHTTP(w, r)
		return true
	})
	handle.AdminToken = g.GarageAdminToken()
	s.Handle(handle)
	assert.Contains(t, rig.Because(s, catalog.Cluster, "garage", "GarageTooOld"), "2.0 or later")

	proxy.Inject(func(string, http.ResponseWriter, *http.Request, http.Handler) bool { panic(http.ErrAbortHandler) })
	s.Patch(kube.Secret.Type, "garage-credentials", `{metadata: {labels: {touched: "1"}}}`)
	rig.Because(s, catalog.Cluster, "garage", "GarageUnreachable")

	proxy.Inject(nil)
	rig.Ready(s, catalog.Cluster, "garage")
}
