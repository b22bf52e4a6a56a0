package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// Only Garage 2.2.0 can be run. In the tests of this file, a proxy rewrites its answers into those of later versions.

// rewriting returns a fault that passes each call on, and edits the text of the answer.
func rewriting(edit func(answer string) string) rig.Fault {
	return func(_ string, w http.ResponseWriter, r *http.Request, garage http.Handler) bool {
		r.Header.Del("Accept-Encoding")
		reply := httptest.NewRecorder()
		garage.ServeHTTP(reply, r)
		w.WriteHeader(reply.Code)
		_, _ = io.WriteString(w, edit(reply.Body.String()))
		return true
	}
}

func withVersion(answer, version string) string {
	return regexp.MustCompile(`"garageVersion": *"[^"]*"`).ReplaceAllString(answer, `"garageVersion":"`+version+`"`)
}

// probeAgain spares a test the wait for the handle's next probe.
func (n *tenant) probeAgain(step string) {
	n.Patch(kube.Secret.Type, "garage-credentials", fmt.Sprintf(`{metadata: {labels: {step: %s}}}`, step))
}

func TestGarage23TakesAForeignPairAndAnswersS3Differently(t *testing.T) {
	t.Parallel()
	const id, secret = "backup-user-02", "correct-horse-battery-staple"
	n := newTenantWithoutHandle(t, rig.Shared(t))
	s3 := rig.NewProxy(t, n.handle.S3URL)
	n.handle.S3URL = s3.URL
	n.Handle(n.handle)
	n.bucket("photos", "")
	n.key("app", "importKey: {accessKeyId: %s, secretAccessKey: %s}, "+
		"bucketPermissions: [{bucketRef: {name: photos}, read: true}]", id, secret)
	rejection := rig.Because(n.Space, catalog.Key, "app", "ImportKeyRejected")
	assert.Contains(t, rejection, "400 InvalidRequest")
	assert.Contains(t, rejection, rig.Ready(n.Space, catalog.Cluster, "garage").Status.BuildInfo.Version)
	assert.NotContains(t, rejection, secret)

	// The real Garage knows the pair under one of its own form.
	realID, realSecret := "GK"+strings.Repeat("ab", 12), strings.Repeat("cd", 32)
	inward, outward := strings.NewReplacer(id, realID, secret, realSecret), strings.NewReplacer(realID, id, realSecret, secret)
	answer := rewriting(func(text string) string {
		text = strings.Replace(text, `"websiteAccess"`, `"corsRules":[],"lifecycleRules":[],"websiteAccess"`, 1)
		return outward.Replace(withVersion(text, "v2.3.0"))
	})
	n.proxy.Inject(func(call string, w http.ResponseWriter, r *http.Request, garage http.Handler) bool {
		asked, _ := io.ReadAll(r.Body)
		body := inward.Replace(string(asked))
		r.Body, r.ContentLength = io.NopCloser(strings.NewReader(body)), int64(len(body))
		r.URL.RawQuery = inward.Replace(r.URL.RawQuery)
		return answer(call, w, r, garage)
	})
	// The 404 for absent rules has a body since 2.3.
	s3.Inject(func(call string, w http.ResponseWriter, r *http.Request, garage http.Handler) bool {
		code := map[string]string{"cors=": "NoSuchCORSConfiguration", "lifecycle=": "NoSuchLifecycleConfiguration"}[r.URL.RawQuery]
		return r.Method == http.MethodGet && code != "" && rewriting(func(text string) string {
			if text == "" {
				return "<Error><Code>" + code + "</Code><Message>It does not exist</Message></Error>"
			}
			return text
		})(call, w, r, garage)
	})
	assert.Equal(t, id, n.keyID("app"), "the import is tried again with no edit")
	assert.Equal(t, secret, string(rig.Get(n.Space, kube.Secret, "app").Data["secret-access-key"]))
	bucketID := n.bucketID("photos")
	n.expectRights(bucketID, realID, readOnly)

	n.bucket("photos", `lifecycle: {rules: [{id: old, expirationDays: 1}]},
      cors: {rules: [{allowedOrigins: ["https://a.example"], allowedMethods: [PUT]}]}`)
	rig.Condition(n.Space, catalog.Bucket, "photos", core.ConditionLifecycleConfigured, is(metav1.ConditionTrue))
	rig.Condition(n.Space, catalog.Bucket, "photos", core.ConditionCORSConfigured, is(metav1.ConditionTrue))

	n.Patch(catalog.Key.Type, "app", `{spec: {deletionPolicy: Retain}}`)
	n.Remove(catalog.Key.Type, "app")
	n.key("adopter", "keyId: %s", id)
	assert.Equal(t, id, n.keyID("adopter"))
	n.Remove(catalog.Key.Type, "adopter")
	assert.Empty(t, n.garage.Keys(t))
}

func TestGarage3IsNamedAndLeftAlone(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	id, keyID := n.pair()
	asObject := func(text string) string {
		return regexp.MustCompile(`"websiteAccess": *\w+`).ReplaceAllString(text, `"websiteAccess":{"enabled":false}`)
	}

	// A build that reports no version is known by its answer about a bucket.
	n.proxy.Inject(rewriting(asObject))
	n.bucket("photos", "quotas: {maxObjects: 5}")
	rig.Because(n.Space, catalog.Bucket, "photos", "GarageTooNew")

	n.proxy.Inject(rewriting(func(text string) string { return asObject(withVersion(text, "v3.0.0-beta1")) }))
	n.probeAgain("three")
	rig.Because(n.Space, catalog.Cluster, "garage", "GarageTooNew")
	assert.Equal(t, "v3.0.0-beta1", rig.Get(n.Space, catalog.Cluster, "garage").Status.BuildInfo.Version)
	writes := n.proxy.Writes()
	n.bucket("new", "")
	n.Delete(catalog.Key.Type, "app")
	rig.Condition(n.Space, catalog.Bucket, "new", "Ready", saying("v3.0.0-beta1"))
	rig.Condition(n.Space, catalog.Key, "app", "Ready", saying("v3.0.0-beta1"))
	assert.Equal(t, writes, n.proxy.Writes())
	assert.Nil(t, n.garage.Bucket(t, id).Quotas.MaxObjects)
	n.garage.Key(t, keyID)

	n.proxy.Inject(nil)
	n.probeAgain("two")
	n.bucketID("new")
	n.Gone(catalog.Key.Type, "app")
	assert.EqualValues(t, 5, *n.garage.Bucket(t, n.bucketID("photos")).Quotas.MaxObjects)
}

func TestAbsentCountersAreReported(t *testing.T) {
	t.Parallel()
	const condition = "DriftDetectionDegraded"
	n := newTenant(t)
	expectAbsent := func() {
		rig.Await(n.Space, catalog.Cluster, "garage", func(c *assert.CollectT, cluster *v1beta2.GarageCluster) {
			assert.True(c, lacks(cluster.Status.Conditions, condition))
		})
	}
	// A Garage that has written nothing has no counters either. They would be read only seldom if that were a fault.
	rig.Eventually(t, func(c *assert.CollectT) { assert.GreaterOrEqual(c, n.proxy.Count("metrics"), 3) })
	assert.True(t, lacks(rig.Ready(n.Space, catalog.Cluster, "garage").Status.Conditions, condition))

	id, _ := n.pair()
	n.proxy.Inject(rewriting(func(text string) string {
		return regexp.MustCompile(`(?m)^table_internal_update_counter.*$`).ReplaceAllString(text, "")
	}))
	rig.Condition(n.Space, catalog.Cluster, "garage", condition, because("CountersAbsent"))
	n.expectEvent("CountersAbsent")
	n.garage.Call(t, "UpdateBucket?id="+id, `{"quotas":{"maxObjects":1}}`, nil)
	n.expectActivity(catalog.Bucket.Type, "photos", "SettingsChanged", "Drift")

	n.proxy.Inject(nil)
	expectAbsent()
}
