package migrate

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/time/rate"
	"k8s.io/client-go/rest"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAFailingObjectDoesNotStopTheRestOfItsPage(t *testing.T) {
	var requests atomic.Int64
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer down.Close()
	client, err := kube.New(&rest.Config{Host: down.URL}, "test")
	require.NoError(t, err)
	m := &migrator{env: &service.Env{Kube: client}, limiter: rate.NewLimiter(rate.Inf, 0)}

	var page kube.Page
	for i := range 3 * workers {
		page.Items = append(page.Items, fmt.Appendf(nil, `{"metadata": {"namespace": "ns", "name": "b%d"}}`, i))
	}
	result := m.rewriteAll(t.Context(), kube.Secret.Type, page)
	assert.EqualValues(t, len(page.Items), requests.Load())
	assert.Zero(t, result.rewritten)
	assert.Contains(t, result.failure, "ns/b0 was not rewritten")
}
