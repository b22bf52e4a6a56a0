package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func TestLifecycleRulesExpireWhatTheySayAndNoMore(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	n.pair()
	s3 := n.S3("app")
	objects := map[string]string{
		"a&b/x": "x", "sized/small": "1234", "sized/within": "12345", "sized/large": "123456",
		"disabled/x": "x", "young/x": "x", "other": "x",
	}
	for name, text := range objects {
		require.NoError(t, s3.Put("photos", name, text))
	}
	n.bucket("photos", `lifecycle: {rules: [
      {id: prefix, expirationDate: %[1]s, filter: {prefix: "a&b/"}},
      {id: sizes, expirationDate: %[1]s, filter: {prefix: sized/, objectSizeGreaterThan: 4, objectSizeLessThan: 6}},
      {id: disabled, expirationDate: %[1]s, filter: {prefix: disabled/}, status: Disabled},
      {id: young, expirationDays: 1, filter: {prefix: young/}}]}`, `"2020-01-01T00:00:00Z"`)
	rig.Condition(n.Space, catalog.Bucket, "photos", core.ConditionLifecycleConfigured, is(metav1.ConditionTrue))

	// Garage applies the rules when it starts, unless this file says that it has done so today.
	done := n.garage.Path("data", "garage", "metadata", "lifecycle_worker_state")
	n.garage.Stop()
	require.NoError(t, os.Remove(done))
	n.garage.Start(t)
	rig.Eventually(t, func(c *assert.CollectT) { assert.FileExists(c, done) })
	for name := range objects {
		_, err := s3.Get("photos", name)
		assert.Equal(t, name == "a&b/x" || name == "sized/within", err != nil, "%s: %v", name, err)
	}
}

func TestAWebsiteIsServedAndItsURLReachesTheSecret(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	n.bucket("photos", "")
	n.key("app", "secretTemplate: {includeWebsiteUrl: true, websiteUrlKey: site}, "+
		"bucketPermissions: [{bucketRef: {name: photos}, write: true}]")
	rig.Condition(n.Space, catalog.Key, "app", core.ConditionSecretComplete, because("WebsiteURLUnknown"))
	expectURL := func(want string) {
		rig.Await(n.Space, kube.Secret, "app", func(c *assert.CollectT, secret *corev1.Secret) {
			assert.Equal(c, want, string(secret.Data["site"]))
		})
	}

	n.bucket("photos", "website: {enabled: true, errorDocument: /errors/é.html}")
	expectURL("http://photos.web.localhost")
	n.keyID("app")
	require.NoError(t, n.S3("app").Put("photos", "index.html", "welcome"))
	require.NoError(t, n.S3("app").Put("photos", "errors/é.html", "sorry"))
	for path, want := range map[string]string{"/": "welcome", "/absent": "sorry"} {
		request, err := http.NewRequest(http.MethodGet, n.garage.URL(stack.PortGarageWeb)+path, nil)
		require.NoError(t, err)
		request.Host = "photos.web.localhost"
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		page, err := io.ReadAll(response.Body)
		require.NoError(t, response.Body.Close())
		require.NoError(t, err)
		assert.Equal(t, want, string(page))
	}
	assert.ErrorContains(t, n.TryApply(`{kind: GarageBucket, metadata: {name: bad}, spec: {clusterRef: {name: garage},
      website: {enabled: true, errorDocument: not found.html}}}`), "spec.website.errorDocument")

	n.Patch(catalog.Cluster.Type, "garage", `{spec: {webApi: {scheme: https}}}`)
	expectURL("https://photos.web.localhost")
	n.Patch(catalog.Cluster.Type, "garage", `{spec: {webApi: {enabled: false}}}`)
	rig.Condition(n.Space, catalog.Bucket, "photos", "WebsiteNotServed", because("WebAPIDisabled"))
	expectURL("")

	n.Delete(catalog.Bucket.Type, "photos")
	rig.Condition(n.Space, catalog.Bucket, "photos", "DeletionBlocked", func(c metav1.Condition) bool {
		return c.Status == metav1.ConditionTrue && c.Reason == "BucketNotEmpty"
	})
}

func TestCORSConfiguredRestsOnAPreflight(t *testing.T) {
	t.Parallel()
	n := newTenantWithoutHandle(t, rig.Shared(t))
	s3 := rig.NewProxy(t, n.handle.S3URL)
	n.handle.S3URL = s3.URL
	n.Handle(n.handle)
	allow := func(origins string, match func(metav1.Condition) bool) {
		n.bucket("photos", `cors: {rules: [{allowedOrigins: [%s], allowedMethods: [PUT], allowedHeaders: [Range]}]}`, origins)
		rig.Condition(n.Space, catalog.Bucket, "photos", core.ConditionCORSConfigured, match)
	}
	allow(`"https://a.example", "https://B.example/"`, is(metav1.ConditionTrue))
	allow(`"https://a.example", "https://*.b.example"`, saying(`"https://*.b.example"`))
	n.bucketID("photos")

	s3.Inject(func(_ string, w http.ResponseWriter, _ *http.Request, _ http.Handler) bool {
		w.Header().Add("Access-Control-Allow-Origin", "*") // Garage's own is added to it.
		return false
	})
	allow(`"https://a.example"`, because("PreflightRefused"))
}

func TestTheAgeOfUploadsTakesDaysAndNoBadValue(t *testing.T) {
	t.Parallel()
	w := rig.Shared(t)
	n := &tenant{Space: w.Space(t).Handle(w.Garage.Handle()), w: w}
	request := func(age string) error {
		return n.TryApply(`{kind: GarageBucket, metadata: {name: $NS, annotations: {%q: "true", %q: %q}},
          spec: {clusterRef: {name: garage}}}`, core.AnnotationCleanupMPU, core.AnnotationCleanupMPUOlderThan, age)
	}
	require.NoError(t, request("7d"))
	assert.Contains(t, n.expectActivity(catalog.Bucket.Type, n.Name, "UploadsAborted", "Requested").GetMessage(), "168h")
	assert.ErrorContains(t, request("a week"), "cleanup-mpu-older-than")

	assert.Contains(t, w.Pitcrew(t, "", "apply", "-f", "-", "--wait=1week").Stderr, "12h or 7d")
	cmd := rig.Command(t, "adapter")
	cmd.Env = append(cmd.Env, "PITCREW_DRIFT_INTERVAL=-1d")
	assert.Contains(t, rig.Run(t, cmd, "").Stderr, "--drift-interval is -24h")
}

func TestBucketIDMayBeTakenOutButGivesAGuestNothing(t *testing.T) {
	t.Parallel()
	host := newTenant(t)
	guest := host.neighbour()
	scope := func(scope string) {
		host.Apply(`{kind: GarageReferenceGrant, metadata: {name: guest}, spec: {from: [{kind: GarageBucket, namespace: %s}],
          to: [{kind: GarageCluster, bucketScope: %s}]}}`, guest.Name, scope)
	}
	own, lent := host.bucketByHand("own"), host.bucketByHand("lent")
	host.bucket("own", "bucketId: %q", own)
	host.bucketID("own")
	host.bucket("own", "")
	assert.Equal(t, own, host.bucketID("own"))
	assert.Len(t, host.localAliases(own), 1, "the mark is what would find it again")
	host.bucket("twin", "bucketId: %q", own)
	assert.Contains(t, rig.Because(host.Space, catalog.Bucket, "twin", "Conflict"), "already holds")

	scope("Cluster")
	guest.bucket("lent", "bucketId: %q", lent)
	guest.bucketID("lent")
	scope("Referenced")
	rig.Because(guest.Space, catalog.Bucket, "lent", "BucketScopeDenied")
	guest.bucket("lent", "website: {enabled: true}")
	rig.Because(guest.Space, catalog.Bucket, "lent", "BucketScopeDenied")
	guest.Remove(catalog.Bucket.Type, "lent")
	host.expectUntouched(lent)
}

func TestGarageOperatorsMetricsAreServedOnRequest(t *testing.T) {
	n := newTenant(t)
	w := n.w
	n.pair()
	require.NoError(t, n.S3("app").Put("photos", "cat.jpg", "meow"))
	n.bucket("photos", `quotas: {maxSize: "16"}`)
	n.bucketID("photos")
	_, page := rig.Fetch(t, w.HealthURL("adapter")+"/metrics")
	assert.NotContains(t, page, "garage_operator_")

	w.Stop(t, "adapter")
	w.Launch(t, "adapter", "--garage-operator-metrics")
	defer w.Stop(t, "adapter")
	labels := fmt.Sprintf(`{bucket="photos",namespace=%q}`, n.Name)
	rig.Eventually(t, func(c *assert.CollectT) {
		_, page := rig.Fetch(c, w.HealthURL("adapter")+"/metrics")
		var samples []string
		for line := range strings.Lines(page) {
			if name, value, found := strings.Cut(line, labels); found {
				samples = append(samples, strings.TrimPrefix(name, "garage_operator_bucket_")+strings.TrimSuffix(value, "\n"))
			}
		}
		assert.ElementsMatch(c, []string{
			"size_bytes 4", "size_limit_bytes 16", "quota_size_utilization_ratio 0.25", "objects 1", "object_limit 0",
		}, samples)
	})
}
