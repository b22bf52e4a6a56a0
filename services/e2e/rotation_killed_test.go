package e2e

import (
	"context"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// tripwire kills the adapter as soon as a chosen write has taken effect, and before the adapter hears of that.
type tripwire struct {
	mu sync.Mutex
	// left counts down to the fatal write. It is 0 if there is to be none.
	left int
	kill func()
	// fatal names the writes that were.
	fatal []string
}

// forward passes a write on. It reports false, having done nothing, if the write is not the fatal one.
func (w *tripwire) forward(name string, r *http.Request, target http.Handler) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.left--
	if w.left != 0 {
		return false
	}
	target.ServeHTTP(httptest.NewRecorder(), r)
	w.kill()
	w.fatal = append(w.fatal, name)
	return true
}

func (w *tripwire) set(writes int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.left = writes
}

func (w *tripwire) tripped() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.fatal
}

// beforeKubernetes returns a kubeconfig that leads the adapter to its API server by way of the tripwire.
func (w *tripwire) beforeKubernetes(t *testing.T, world *rig.World) string {
	config, err := kube.LoadConfig(world.KubeconfigPath("adapter"))
	require.NoError(t, err)
	target, err := url.Parse(config.Host)
	require.NoError(t, err)
	apiServer := httputil.NewSingleHostReverseProxy(target)
	apiServer.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	apiServer.Transport, err = rest.TransportFor(config)
	require.NoError(t, err)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		aboutTheKey := strings.Contains(r.URL.Path, "/garagekeys/") || strings.Contains(r.URL.Path, "/secrets")
		if r.Method == http.MethodGet || !aboutTheKey || !w.forward(path.Base(path.Dir(r.URL.Path)), r, apiServer) {
			apiServer.ServeHTTP(reply, r)
		}
	}))
	server.StartTLS()
	t.Cleanup(server.Close)

	file, err := clientcmd.LoadFromFile(world.KubeconfigPath("adapter"))
	require.NoError(t, err)
	for _, cluster := range file.Clusters {
		cluster.Server, cluster.CertificateAuthority, cluster.TLSServerName = server.URL, "", ""
		cluster.CertificateAuthorityData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	}
	name := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(*file, name))
	return name
}

// writeAllAlong is a client that rereads the Secret before each round of writes. It counts the writes, and the pairs it saw.
func (n *tenant) writeAllAlong(writes, pairs *atomic.Int64, buckets ...string) (stop func()) {
	return background(n.T, func(ctx context.Context) {
		for id := ""; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) { // A paced load, not a wait.
			secret, err := kube.Secret.Get(context.WithoutCancel(ctx), n.Kube, n.Ref("app"))
			if !assert.NoError(n.T, err) || !assert.NotNil(n.T, secret) {
				return
			}
			if seen := string(secret.Object.Data["access-key-id"]); seen != id {
				id = seen
				pairs.Add(1)
			}
			for _, bucket := range buckets {
				if !assert.NoError(n.T, rig.NewS3(n.T, secret.Object.Data).Put(bucket, "probe", "x"), "key %s on %s", id, bucket) {
					return
				}
				writes.Add(1)
			}
		}
	})
}

func TestNoRequestFailsWhereverARotationIsCutShort(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	wire := new(tripwire)
	kubeconfig := "--kubeconfig=" + wire.beforeKubernetes(t, w)
	w.Start(t, "watcher")
	restart := func() {
		adapter := w.Launch(t, "adapter", kubeconfig)
		wire.mu.Lock()
		defer wire.mu.Unlock()
		wire.kill = adapter.Kill
	}
	restart()
	t.Cleanup(func() { w.Kill(t, "adapter") })

	for _, derived := range []bool{true, false} {
		n := newTenantWithoutHandle(t, w)
		if !derived {
			n.handle.RPCSecret = ""
		}
		n.Handle(n.handle)
		n.proxy.Inject(func(call string, _ http.ResponseWriter, r *http.Request, garage http.Handler) bool {
			return r.Method == http.MethodPost && wire.forward(call, r, garage)
		})
		n.bucket("photos", "")
		n.key("app", "permissions: {createBucket: true}, %s", writesPhotos)
		n.keyID("app")
		require.NoError(t, n.S3("app").MakeBucket(t.Context(), "nameless", minio.MakeBucketOptions{}))
		var writes, pairs atomic.Int64
		stop := n.writeAllAlong(&writes, &pairs, "photos", "nameless")

		rotations, before := 0, len(wire.tripped())
		for cutShort := true; cutShort; {
			rotations++
			cutShort = n.rotateCutShort(wire, rotations, restart)
			// The client has moved on before the former pair goes, as an overlap is there to ensure.
			rig.Eventually(t, func(c *assert.CollectT) { assert.EqualValues(c, rotations+1, pairs.Load()) })
			n.Patch(catalog.Key.Type, "app", fmt.Sprintf(`{metadata: {annotations: {pitcrew.dev/revoke-older-pairs: "%d"}}}`, rotations))
			key := rig.Await(n.Space, catalog.Key, "app", func(c *assert.CollectT, k *v1beta1.GarageKey) {
				assert.Empty(c, k.Status.Rotation.Retiring)
				assert.Nil(c, k.Status.Rotation.OverlapEndsAt)
			})
			n.expectKeys(key.Status.AccessKeyID)
		}
		stop()
		assert.Subset(t, wire.tripped()[before:],
			[]string{"ImportKey", "AllowBucketKey", "AddBucketAlias", "UpdateKey", "secrets", "app"})
		assert.EqualValues(t, rotations+1, pairs.Load(), "each request gives one new pair")
		t.Logf("%d writes, none failed; killed after each of %v", writes.Load(), wire.tripped()[before:])
	}
}

// rotateCutShort asks for a rotation, kills the adapter after that many writes, and waits until the rotation is done.
// It reports false if the rotation took fewer writes.
func (n *tenant) rotateCutShort(wire *tripwire, writes int, restart func()) (cutShort bool) {
	request, before := fmt.Sprint(writes), len(wire.tripped())
	wire.set(writes)
	n.Patch(catalog.Key.Type, "app", fmt.Sprintf(`{metadata: {annotations: {pitcrew.dev/rotate: %q}}}`, request))
	restartIfKilled := func() {
		if !cutShort && len(wire.tripped()) > before {
			cutShort = true
			restart()
		}
	}
	rig.Await(n.Space, catalog.Key, "app", func(c *assert.CollectT, k *v1beta1.GarageKey) {
		restartIfKilled()
		require.NotNil(c, k.Status.Rotation)
		require.Equal(c, request, k.Status.Rotation.Request)
		require.NotNil(c, k.Status.Rotation.OverlapEndsAt)
		assert.NotNil(c, n.garage.Key(c, k.Status.Rotation.Retiring[0].AccessKeyID).Expiration)
	})
	wire.set(0)
	restartIfKilled()
	return cutShort
}
