package validate_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/validate"
)

func corsFor(origin string) string {
	return fmt.Sprintf(`cors: {rules: [{allowedOrigins: [%q], allowedMethods: [GET]}]}`, origin)
}

func TestWhatCannotWorkIsRefusedOnlyInAWrite(t *testing.T) {
	const sizes = `lifecycle: {rules: [{id: a, expirationDays: 1, filter: {objectSizeGreaterThan: 5, objectSizeLessThan: %d}}]}`
	cases := map[string]string{
		`website: {enabled: true, indexDocument: /index.html}`:      "website.indexDocument",
		`website: {enabled: true, indexDocument: my page.html}`:     "",
		`website: {enabled: true, errorDocument: not found.html}`:   "website.errorDocument",
		`website: {enabled: true, errorDocument: "<404>"}`:          "website.errorDocument",
		`website: {enabled: true, errorDocument: /errors/é404.htm}`: "",

		fmt.Sprintf(sizes, 6): "lifecycle.rules[0].filter.objectSizeLessThan",
		fmt.Sprintf(sizes, 7): "",
	}
	for _, origin := range []string{
		"*", "null", "HTTPS://Example.com:443/", "http://[::1]:8080", "capacitor://localhost", "https://*.example.com",
	} {
		cases[corsFor(origin)] = ""
	}
	for _, origin := range []string{
		"example.com", "localhost:3000", "https://a.com/app", "https://a.com?", "https://me@a.com", "https://",
		"https://a.com,https://b.com", "https://a.com,b.com", "https://*.a.*", "//a.com",
	} {
		cases[corsFor(origin)] = "cors.rules[0].allowedOrigins[0]"
	}
	checkChanges(t, validate.BucketChange, []string{inCluster}, cases)
	for patch := range cases {
		stored := []string{inCluster, "spec: {" + patch + "}"}
		assert.Empty(t, validate.Bucket(build[v1beta1.GarageBucket](t, stored...)), patch)
		checkChanges(t, validate.BucketChange, stored, map[string]string{`quotas: {maxObjects: 1}`: ""})
	}
}

func TestCORSRulesCannotMultiplyWithoutBound(t *testing.T) {
	rule := func(count int) string {
		return fmt.Sprintf(`cors: {rules: [{allowedMethods: [GET], allowedOrigins: [%s], allowedHeaders: [%s]}]}`,
			strings.Repeat(`"http://a",`, count), strings.Repeat("h,", count))
	}
	checkSpecs(t, validate.Bucket, inCluster, map[string]string{rule(100): "", rule(1000): "cors.rules"})
}

func TestWarningsOfMisleadingBucketSettings(t *testing.T) {
	const rule = `lifecycle: {rules: [{id: a, %s}]}`
	checkWarnings(t, validate.BucketWarnings, inCluster, map[string]string{
		`quotas: {maxSize: "0", maxObjects: 0}`: "quotas.maxSize quotas.maxObjects",
		`quotas: {maxSize: 1Gi, maxObjects: 1}`: "",

		`cors: {rules: [{allowedHeaders: [x-amz-*], exposeHeaders: ["*"]}]}`: "cors.rules[0].allowedHeaders",
		`cors: {rules: [{exposeHeaders: [x-amz-*]}]}`:                        "cors.rules[0].exposeHeaders",
		`cors: {rules: [{maxAgeSeconds: 60}]}`:                               "cors.rules[0].maxAgeSeconds",

		fmt.Sprintf(rule, `filter: {prefix: /logs}`):  "lifecycle.rules[0].filter.prefix",
		fmt.Sprintf(rule, `filter: {prefix: logs/*}`): "lifecycle.rules[0].filter.prefix",
		fmt.Sprintf(rule, `filter: {prefix: logs/}`):  "",

		fmt.Sprintf(rule, `abortIncompleteMultipartUploadDays: 1, filter: {objectSizeLessThan: 9}`): "lifecycle.rules[0].filter",
	})
}

func TestCleanupAge(t *testing.T) {
	annotated := func(name, value string) *v1beta1.GarageBucket {
		return build[v1beta1.GarageBucket](t, inCluster, fmt.Sprintf(`metadata: {annotations: {%q: %q}}`, name, value))
	}
	for text, want := range map[string]time.Duration{"7d": 168 * time.Hour, "90m": 90 * time.Minute, "0s": 0} {
		age, faults := validate.CleanupAge(annotated(core.AnnotationCleanupMPUOlderThan, text))
		assert.Empty(t, faults, text)
		assert.Equal(t, want, age, text)
	}
	age, _ := validate.CleanupAge(annotated(core.AnnotationCleanupMPU, "true"))
	assert.Equal(t, 24*time.Hour, age)
	for _, text := range []string{"", "7", "a week", "-1h", "36500d"} {
		b := annotated(core.AnnotationCleanupMPUOlderThan, text)
		assertFaults(t, "[~/cleanup-mpu-older-than]", validate.BucketChange(nil, b), text)
		assert.Empty(t, validate.Bucket(b), text)
	}
	assert.Len(t, validate.BucketWarnings(annotated(core.AnnotationCleanupMPU, "yes")), 1)
	assert.Contains(t, validate.Annotations(), core.AnnotationCleanupMPUOlderThan)
}

func TestAGuestKeepsBucketIDUntilTheAdoptionIsOnRecord(t *testing.T) {
	const (
		guest    = `spec: {clusterRef: {namespace: storage}}`
		holding  = `status: {bucketId: cafe}`
		recorded = `status: {conditions: [{type: Adopted, status: "True"}]}`
	)
	adopting := fmt.Sprintf(`spec: {bucketId: %s}`, strings.Repeat("a", 64))
	for _, tc := range []struct {
		old  []string
		want string
	}{
		{[]string{inCluster, adopting, holding}, ""},
		{[]string{inCluster, adopting, guest}, ""},
		{[]string{inCluster, adopting, guest, holding}, "bucketId"},
		{[]string{inCluster, adopting, guest, holding, recorded}, ""},
	} {
		checkChanges(t, validate.BucketChange, tc.old, map[string]string{`bucketId: null`: tc.want})
	}
}

func TestGarageJudgesTheFormOfAPair(t *testing.T) {
	id, secret := "GK"+strings.Repeat("a", 24), strings.Repeat("b", 64)
	pair := func(id, secret string) string {
		return fmt.Sprintf(`importKey: {accessKeyId: %q, secretAccessKey: %q}`, id, secret)
	}
	checkChanges(t, validate.KeyChange, []string{inCluster}, map[string]string{
		pair("backup-user-02", "correct/horse+battery"): "",
		pair("a b", "c"):        "",
		pair(secret, id):        "importKey.accessKeyId",
		`keyId: backup-user-02`: "",
	})
	for spec, says := range map[string]string{
		pair(id, secret): "",
		pair("backup-user-02", "correct/horse+battery"): "only Garage 2.3 and later",
		pair("short", secret):                           "likely to refuse",
	} {
		// The first warning is that the secret is inline.
		warnings := validate.KeyWarnings(build[v1beta1.GarageKey](t, inCluster, "spec: {"+spec+"}"))[1:]
		assert.Equal(t, says != "", len(warnings) == 1, spec)
		assert.Contains(t, fmt.Sprint(warnings), says)
	}
}

func TestWebsiteURLInASecret(t *testing.T) {
	const asks = `secretTemplate: {includeWebsiteUrl: true}, bucketPermissions: `
	checkWarnings(t, validate.KeyWarnings, inCluster, map[string]string{
		asks + `[{bucketRef: {name: a}}]`: "",
		asks + `[{globalAlias: abc}]`:     "secretTemplate.includeWebsiteUrl",
		asks + `[]`:                       "secretTemplate.includeWebsiteUrl",
	})
	checkSpecs(t, validate.Key, inCluster, map[string]string{
		`secretTemplate: {includeWebsiteUrl: true, websiteUrlKey: host}`: "secretTemplate.websiteUrlKey",
	})
}

func TestWhichEndpointMayBeCorrected(t *testing.T) {
	const (
		corrected = `connectTo: {adminApiEndpoint: "http://other"}`
		gateways  = `spec: {gateway: {replicas: 1}, connectTo: {rpcSecretRef: {name: s, key: k}}}`
		connected = `status: {layoutVersion: 1}`
	)
	checkChanges(t, validate.ClusterChange, []string{handle, connected}, map[string]string{
		corrected: "",
		`connectTo: {adminApiEndpoint: null, clusterRef: {name: other}}`: "connectTo",
	})
	checkChanges(t, validate.ClusterChange, []string{handle, gateways}, map[string]string{corrected: ""})
	checkChanges(t, validate.ClusterChange, []string{handle, gateways, connected}, map[string]string{corrected: "connectTo"})
}

func TestACAWithoutHTTPSIsWarnedOf(t *testing.T) {
	checkWarnings(t, validate.ClusterWarnings, handle, map[string]string{
		`connectTo: {caCertSecretRef: {name: ca}}`:                           "connectTo.caCertSecretRef",
		`connectTo: {caCertSecretRef: {name: ca}, s3Endpoint: "https://s3"}`: "",
	})
}
