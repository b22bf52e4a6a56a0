package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// The fields that no other test has a reason to set.
func TestRarelyUsedFieldsTakeEffect(t *testing.T) {
	t.Parallel()
	w := rig.Shared(t)
	s := w.Space(t).Handle(w.Garage.Handle())
	s.Apply(`
kind: GarageBucket
metadata: {name: $NS}
spec:
  clusterRef: {name: garage}
  website: {enabled: true, indexDocument: start.html}
  lifecycle: {rules: [{id: small, expirationDays: 1, filter: {objectSizeLessThan: 77}}]}
  cors: {rules: [{allowedOrigins: ["*"], allowedMethods: [GET], allowedHeaders: [x-in], exposeHeaders: [x-out]}]}
---
{kind: GarageKey, metadata: {name: app}, spec: {clusterRef: {name: garage}, bucketPermissions: [{bucketRef: {name: $NS}, read: true, owner: true}]}}
---
{kind: GarageCluster, metadata: {name: store}, spec: {storage: {replicas: 0}, admin: {adminTokenSecretRef: {name: admin, key: mine}}}}
---
{kind: GarageAdminToken, metadata: {name: admin}, spec: {clusterRef: {name: store}, secretTemplate: {tokenKey: mine}}}`)

	assert.Equal(t, "start.html",
		w.Garage.Bucket(t, rig.Ready(s, catalog.Bucket, s.Name).Status.BucketID).WebsiteConfig.IndexDocument)
	rig.Ready(s, catalog.Key, "app")
	s3 := s.S3("app")
	rig.Eventually(t, func(c *assert.CollectT) {
		lifecycle, err := s3.GetBucketLifecycle(t.Context(), s.Name)
		require.NoError(c, err)
		assert.EqualValues(c, 77, lifecycle.Rules[0].RuleFilter.ObjectSizeLessThan)
		cors, err := s3.GetBucketCors(t.Context(), s.Name)
		require.NoError(c, err)
		require.NotNil(c, cors)
		assert.Equal(c, [][]string{{"x-in"}, {"x-out"}},
			[][]string{cors.CORSRules[0].AllowedHeader, cors.CORSRules[0].ExposeHeader})
	})
	assert.Len(t, rig.Get(s, kube.Secret, "admin").Data["mine"], 64)
	assert.Contains(t, rig.Because(s, catalog.Cluster, "store", "NoKubelet"), "spec.connectTo")

	endpoint := strings.Replace(w.URL(stack.PortS3), "127.0.0.1", "localhost", 1)
	s.Patch(catalog.Cluster.Type, "garage", `{spec: {connectTo: {s3Endpoint: "`+endpoint+`"}}}`)
	rig.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, endpoint, string(rig.Get(s, kube.Secret, "app").Data["endpoint"]))
	})
}
