package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
)

// webhook receives CloudEvents, and keeps the message of each notice by its type and subject.
type webhook struct {
	*httptest.Server
	t     *testing.T
	mu    sync.Mutex
	heard map[string]string
}

func newWebhook(t *testing.T) *webhook {
	type notice struct{ Type, Resolves, Kind, Namespace, Name, Message string }
	hook := &webhook{t: t, heard: map[string]string{}}
	hook.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var event struct {
			Type, Subject string
			Data          struct {
				Message string
				Notices []notice
			}
		}
		body, _ := io.ReadAll(r.Body)
		assert.NoError(t, json.Unmarshal(body, &event))
		hook.mu.Lock()
		defer hook.mu.Unlock()
		hook.heard[event.Type+" "+event.Subject] = event.Data.Message
		for _, n := range event.Data.Notices {
			if n.Resolves != "" {
				n.Type += ".resolved"
			}
			hook.heard[fmt.Sprintf("dev.pitcrew.%s %s/%s/%s", n.Type, n.Kind, n.Namespace, n.Name)] = n.Message
		}
	}))
	t.Cleanup(hook.Close)
	return hook
}

func (w *webhook) expect(eventType, subject string) (message string) {
	w.t.Helper()
	key := "dev.pitcrew." + eventType + " " + subject
	rig.Eventually(w.t, func(c *assert.CollectT) {
		w.mu.Lock()
		defer w.mu.Unlock()
		assert.Contains(c, w.heard, key)
		message = w.heard[key]
	})
	return message
}

// startNotifier runs a notifier until the test ends. The shared world has room for one at a time.
func startNotifier(t *testing.T, w *rig.World, config string) *stack.Child {
	child := w.Launch(t, "notifier", "--notify-config="+writeFile(t, config))
	t.Cleanup(child.Stop)
	w.Start(t, "notifier")
	return child
}

func TestTheNotifierTellsOfRealTroubleAndOfItsEnd(t *testing.T) {
	t.Parallel()
	n, hook := newTenant(t), newWebhook(t)
	_, keyID := n.pair()
	config := fmt.Sprintf(`{grace: 1s, gather: 0s, receivers: [{name: hook, url: "%s/MARKER", routes: [`+
		`{namespaces: [%s]}, {namespaces: [%[2]s], kinds: [key], types: [change]}]}]}`, hook.URL, n.Name)
	// A problem is told once, so the key must have its lasting reason before the grace period can run out.
	n.key("early", "bucketPermissions: [{bucketRef: {name: late}, read: true}]")
	rig.Because(n.Space, catalog.Key, "early", "BucketNotFound")
	notifier := startNotifier(t, n.w, config)
	photos, app, early := "GarageBucket/"+n.Name+"/photos", "GarageKey/"+n.Name+"/app", "GarageKey/"+n.Name+"/early"

	require.NoError(t, n.S3("app").Put("photos", "a", "12345"))
	n.bucket("photos", "quotas: {maxSize: 5}")
	n.garage.Call(t, "UpdateKey?id="+keyID, `{"name": "by hand"}`, nil)
	hook.expect("quota-nearly-full", photos)
	assert.Contains(t, hook.expect("drift-repaired", app), "by hand")
	assert.Contains(t, hook.expect("not-ready", early), "late")
	assert.Positive(t, n.w.Metric(t, "notifier", "pitcrew_notifier_attempts_total", `receiver="hook"`, `"delivered"`))

	n.key("brief", "")
	hook.expect("change.created", "GarageKey/"+n.Name+"/brief")
	n.keyID("brief")
	n.rotate("brief", "--revoke-now")
	for notice, left := range map[string]time.Duration{"key-expiring": time.Hour, "key-expired": -time.Hour} {
		n.key(notice, "expiresAt: %q", time.Now().Add(left).UTC().Format(time.RFC3339))
		hook.expect(notice, "GarageKey/"+n.Name+"/"+notice)
	}
	hook.expect("key-rotated", "GarageKey/"+n.Name+"/brief")
	hook.expect("key-retired", "GarageKey/"+n.Name+"/brief")

	t.Log("what happens after a kill is told after the next start")
	notifier.Kill()
	n.bucket("photos", "")
	n.bucket("late", "")
	n.keyID("early")
	n.garage.Call(t, "DeleteBucket?id="+n.bucketID("late"), "{}", nil)
	rig.Condition(n.Space, catalog.Bucket, "late", "BucketLost", is("True"))
	startNotifier(t, n.w, config)
	hook.expect("quota-nearly-full.resolved", photos)
	hook.expect("not-ready.resolved", early)
	assert.Contains(t, hook.expect("bucket-lost", "GarageBucket/"+n.Name+"/late"), "restore it from a backup")
	assert.NotRegexp(t, "MARKER|Permissions Violation|panic:|DATA RACE", n.w.Log("notifier"))
}
