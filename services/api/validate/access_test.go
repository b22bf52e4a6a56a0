package validate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
)

const inCluster = `spec: {clusterRef: {name: garage}}`

func TestBucket(t *testing.T) {
	cases := map[string]string{
		`globalAlias: a..b`:                           "",
		`clusterRef: {namespace: other}`:              "",
		`clusterRef: {kubeConfigSecretRef: {key: k}}`: "clusterRef.kubeConfigSecretRef",
		`bucketId: cafe`:                              "bucketId",
		`quotas: {maxSize: "0", maxObjects: 0}`:       "",
		`quotas: {maxSize: "-1", maxObjects: -1}`:     "quotas.maxSize quotas.maxObjects",
		`quotas: {maxSize: 9e30}`:                     "quotas.maxSize",
		`keyPermissions: [{keyRef: {name: k}}]`:       "keyPermissions[0]",
		`keyPermissions: [{keyRef: {name: k}, read: true}, {keyRef: {name: k, namespace: home}, write: true}]`: "keyPermissions[1].keyRef",
		`localAliases: [{keyRef: k, alias: one}, {keyRef: j, alias: one}, {keyRef: k, alias: one}]`:            "localAliases[2]",
		`localAliases: [{keyRef: k, alias: A}]`:                                                                "localAliases[0].alias",

		`lifecycle: {rules: [{id: a}]}`: "lifecycle.rules[0]",
		`lifecycle: {rules: [{id: a, expirationDays: 1}, {id: a, abortIncompleteMultipartUploadDays: 1}]}`:            "lifecycle.rules[1].id",
		`lifecycle: {rules: [{id: a, expirationDays: 1, expirationDate: "2030-01-01T00:00:00Z"}]}`:                    "lifecycle.rules[0].expirationDate",
		`lifecycle: {rules: [{id: a, expirationDate: "2030-01-01T00:00:00+01:00"}]}`:                                  "lifecycle.rules[0].expirationDate",
		`lifecycle: {rules: [{id: a, expirationDate: "2030-01-01T01:00:00+01:00"}]}`:                                  "",
		`lifecycle: {rules: [{id: a, expirationDays: 1, filter: {prefix: " "}}]}`:                                     "lifecycle.rules[0].filter.prefix",
		`lifecycle: {rules: [{id: a, expirationDays: 1, filter: {objectSizeGreaterThan: 5, objectSizeLessThan: 5}}]}`: "lifecycle.rules[0].filter.objectSizeGreaterThan",

		`cors: {rules: [{allowedOrigins: ["*"], allowedMethods: [GET], allowedHeaders: ["*"]}]}`: "",
		`cors: {rules: [{}]}`: "cors.rules[0].allowedOrigins cors.rules[0].allowedMethods",
		`cors: {rules: [{allowedOrigins: ["a b"], allowedMethods: [get], exposeHeaders: ["A, B"]}]}`: "cors.rules[0].allowedOrigins[0] cors.rules[0].allowedMethods[0] cors.rules[0].exposeHeaders[0]",
	}
	for _, alias := range []string{"ab", strings.Repeat("a", 64), "Upper", "-ab", "ab.", "a_b", "10.0.0.1", "a.xn--b",
		"xn--ab", "a-s3alias"} {
		cases[fmt.Sprintf("globalAlias: %q", alias)] = "globalAlias"
	}
	checkSpecs(t, validate.Bucket, inCluster, cases)
	assertFaults(t, "globalAlias", validate.Bucket(build[v1beta1.GarageBucket](t, inCluster, `metadata: {name: ab}`)),
		"a name that cannot be the alias")

	checkWarnings(t, validate.BucketWarnings, inCluster, map[string]string{
		`quotas: {warnAtPercent: 80}`:                        "quotas.warnAtPercent",
		`website: {errorDocument: e.html}`:                   "website.errorDocument",
		`cors: {rules: [{allowedOrigins: ["https://*.a"]}]}`: "cors.rules[0].allowedOrigins[0]",
	})
}

func TestAnOldFaultBlocksNoOtherChange(t *testing.T) {
	old := []string{inCluster, `spec: {globalAlias: BAD, localAliases: [{keyRef: k, alias: good}, {keyRef: k, alias: B}]}`}
	checkChanges(t, validate.BucketChange, old, map[string]string{
		`quotas: {maxObjects: 1}`:               "",
		`localAliases: [{keyRef: k, alias: B}]`: "",
		`globalAlias: good`:                     "",
		`globalAlias: WORSE`:                    "globalAlias",
		`localAliases: [{keyRef: k, alias: B}, {keyRef: j, alias: B}]`: "localAliases[1].alias",
	})
}

func TestKey(t *testing.T) {
	checkSpecs(t, validate.Key, inCluster, map[string]string{
		`expiresAt: "2030-01-01T00:00:00Z", neverExpires: true`:                                "neverExpires",
		`allBuckets: {read: false}`:                                                            "allBuckets",
		`bucketPermissions: [{read: true}]`:                                                    "bucketPermissions[0]",
		`bucketPermissions: [{globalAlias: abc}]`:                                              "bucketPermissions[0]",
		`bucketPermissions: [{globalAlias: abc, bucketRef: {name: b}, read: true}]`:            "bucketPermissions[0]",
		`bucketPermissions: [{globalAlias: abc, read: true}, {globalAlias: abc, write: true}]`: "bucketPermissions[1]",

		`importKey: {accessKeyId: GK1, secretAccessKey: s}`:   "",
		`importKey: {accessKeyId: GK1}`:                       "importKey",
		`importKey: {accessKeyId: AKIA, secretAccessKey: s}`:  "",
		`importKey: {secretRef: {name: s}, accessKeyId: GK1}`: "importKey.secretRef",
		`importKey: {secretRef: {name: s, namespace: home}}`:  "",
		`importKey: {secretRef: {name: s, namespace: other}}`: "importKey.secretRef.namespace",

		`secretTemplate: {hostKey: endpoint}`:                         "secretTemplate.hostKey",
		`secretTemplate: {hostKey: endpoint, includeEndpoint: false}`: "",
		`secretTemplate: {additionalData: {region: x, "a b": x, bucket: x}}`: "secretTemplate.additionalData[a b] " +
			"secretTemplate.additionalData[region]",
		`secretTemplate: {name: A, labels: {a: "b c"}}`:               "secretTemplate.name secretTemplate.labels[a]",
		`secretTemplate: {type: kubernetes.io/service-account-token}`: "secretTemplate.type",
	})
	checkWarnings(t, validate.KeyWarnings, inCluster, map[string]string{
		`importKey: {secretAccessKey: s}`:                                                              "importKey.secretAccessKey",
		`secretTemplate: {includeBucketName: true}`:                                                    "",
		`secretTemplate: {includeBucketName: true}, bucketPermissions: [{bucketId: a}, {bucketId: b}]`: "secretTemplate.includeBucketName",
	})
}

func TestNoMessageRepeatsACredential(t *testing.T) {
	key := build[v1beta1.GarageKey](t, inCluster,
		`spec: {importKey: {accessKeyId: MARKER, secretAccessKey: MARKER}, secretTemplate: {additionalData: {region: MARKER}}}`)
	cluster := build[v1beta2.GarageCluster](t, handle,
		`spec: {connectTo: {adminApiEndpoint: "http://u:MARKER@h", s3Endpoint: "h?MARKER"}}`)
	faults := append(validate.Key(key), validate.Cluster(cluster)...)
	require.Len(t, faults, 3)
	assert.NotContains(t, fmt.Sprint(faults, validate.KeyWarnings(key)), "MARKER")
}

func TestAdminToken(t *testing.T) {
	checkSpecs(t, validate.AdminToken, inCluster, map[string]string{
		`clusterRef: {namespace: other}`:             "clusterRef.namespace",
		`name: x, expiresAt: "2030-01-01T00:00:00Z"`: "name expiresAt",
		`secretTemplate: {endpointKey: admin-token}`: "secretTemplate.endpointKey",
	})
	checkChanges(t, validate.AdminTokenChange, []string{inCluster}, map[string]string{
		`secretTemplate: {labels: {a: b}}`:         "",
		`secretTemplate: {name: other}`:            "secretTemplate",
		`secretTemplate: {tokenKey: other}`:        "secretTemplate",
		`secretTemplate: {includeEndpoint: false}`: "secretTemplate",
	})
	checkWarnings(t, validate.AdminTokenWarnings, inCluster, map[string]string{`neverExpires: true`: "neverExpires"})

	token := build[v1beta1.GarageAdminToken](t, inCluster)
	const uses = `spec: {admin: {adminTokenSecretRef: {name: subject, key: k}}}`
	assertFaults(t, "clusterRef", validate.AdminTokenDeletion(token, build[v1beta2.GarageCluster](t, uses)), "in use")
	assert.Empty(t, validate.AdminTokenDeletion(token, build[v1beta2.GarageCluster](t, uses, deleting)))
	assert.Empty(t, validate.AdminTokenDeletion(token, build[v1beta2.GarageCluster](t)))
	assert.Empty(t, validate.AdminTokenDeletion(token, nil))
}

func TestGrant(t *testing.T) {
	const good = `spec: {from: [{kind: GarageKey, namespace: apps}]}`
	checkSpecs(t, validate.Grant, good, map[string]string{
		`to: [{kind: GarageCluster, bucketScope: Cluster}]`:                                          "",
		`to: [{kind: GarageCluster}, {kind: GarageBucket, bucketScope: Referenced}]`:                 "to[1].bucketScope",
		`from: [{kind: GarageKey}]`:                                                                  "from[0]",
		`from: [{kind: GarageKey, namespace: a, namespaceSelector: {}}]`:                             "from[0]",
		`from: [{kind: GarageKey, namespace: "*"}]`:                                                  "from[0].namespace",
		`from: [{kind: GarageKey, namespaceSelector: {matchExpressions: [{key: a, operator: In}]}}]`: "from[0].namespaceSelector.matchExpressions[0].values",
	})
	checkWarnings(t, validate.GrantWarnings, good, map[string]string{
		`from: [{kind: GarageKey, namespace: home}]`:        "from[0].namespace",
		`from: [{kind: GarageKey, namespaceSelector: {}}]`:  "from[0].namespaceSelector",
		`from: [{kind: GarageAdminToken, namespace: apps}]`: "from[0].kind",
	})
}

func TestTheScopeAnnotationOfAGrant(t *testing.T) {
	const annotated = `metadata: {annotations: {pitcrew.dev/bucket-scope: %q}}, spec: {from: [{kind: GarageKey, namespace: a}]}`
	const at = "metadata.annotations[pitcrew.dev/bucket-scope]"
	for value, want := range map[string]string{"Cluster": "", "Referenced": "", "cluster": at, "": at} {
		assertFaults(t, want, validate.Grant(build[v1beta1.GarageReferenceGrant](t, fmt.Sprintf(annotated, value))), value)
	}
	checkWarnings(t, validate.GrantWarnings, fmt.Sprintf(annotated, "Cluster"), map[string]string{
		`to: [{kind: GarageCluster}]`:                          "",
		`to: [{kind: GarageBucket}]`:                           at,
		`to: [{kind: GarageCluster, bucketScope: Referenced}]`: at,
	})
}

func ExampleBucket() {
	bucket := &v1beta1.GarageBucket{
		Spec: v1beta1.GarageBucketSpec{ClusterRef: core.ClusterReference{Name: "garage"}, GlobalAlias: "10.0.0.1"},
	}
	fmt.Println(validate.Bucket(bucket).ToAggregate())
	// Output: spec.globalAlias: Invalid value: "10.0.0.1": a bucket name cannot be an IP address; choose another name
}
