package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
)

func TestASpecOverALimitIsRefusedUnlessItIsStoredAlready(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	n := newTenantWithoutHandle(t, w)
	long := strings.Repeat("x", 20_000)
	key := func(name string) string {
		return fmt.Sprintf(`{apiVersion: garage.rajsingh.info/v1beta1, kind: GarageKey, metadata: {name: %s}, spec: {
  clusterRef: {name: garage}, secretTemplate: {additionalData: {note: %s}}}}`, name, long)
	}
	n.Apply(key("stored"))
	n.Handle(n.handle)
	w.StartWebhooks(t)
	w.Start(t, "watcher", "reconciler", "adapter")

	const refusal = "spec.secretTemplate.additionalData.note: Too long: it has 20000 bytes, and the limit is 16384"
	require.ErrorContains(t, n.TryApply(key("new")), refusal)
	assert.Contains(t, w.Pitcrew(t, "---\n"+key("new"), "validate").Stdout, refusal)
	require.ErrorContains(t,
		n.TryApply(`{kind: ComputeReservation, metadata: {name: big}, spec: {description: %s}}`, long),
		"the limit is 16384")

	n.bucket("photos", "")
	n.Patch(catalog.Key.Type, "stored", "{spec: {bucketPermissions: [{bucketRef: {name: photos}, read: true}]}}")
	n.expectRights(n.bucketID("photos"), n.keyID("stored"), readOnly)
	n.Remove(catalog.Key.Type, "stored")
}

func TestTheLongestNamesWork(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	// A dot takes three bytes in a subject, and may not end a label's value.
	name := strings.Repeat("a.", 126) + "a"
	id, secret := "GK"+strings.Repeat("7a", 12), strings.Repeat("7b", 32)
	n.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: pair}, `+
		`stringData: {access-key-id: %s, secret-access-key: %s}}`, id, secret)
	n.bucket(name, "globalAlias: photos")
	n.key(name, "importKey: {secretRef: {name: pair}}, "+
		"bucketPermissions: [{bucketRef: {name: %s}, read: true, write: true}]", name)
	n.bucketID(name)
	assert.Equal(t, name, n.garage.Key(t, n.keyID(name)).Name)
	require.NoError(t, n.S3(name).Put("photos", "object", "data"))
	n.expectActivity(catalog.Bucket.Type, name, "BucketCreated", "Declared")

	n.Delete(catalog.Bucket.Type, name)
	n.expectEvent("BucketNotEmpty")
	n.Patch(catalog.Bucket.Type, name, "{spec: {deletionPolicy: Retain}}")
	n.Gone(catalog.Bucket.Type, name)
	n.Remove(catalog.Key.Type, name)

	n.Apply(`{kind: GarageReferenceGrant, metadata: {name: %s}, spec: {from: [{kind: GarageKey, namespace: other}]}}`, name)
	rig.Ready(n.Space, catalog.Grant, name)
	n.Apply(`{kind: GarageCluster, metadata: {name: second}, spec: {connectTo: {clusterRef: {name: garage}}, admin: {adminTokenSecretRef: {name: %s, key: admin-token}}}}
---
{kind: GarageAdminToken, metadata: {name: %[1]s}, spec: {clusterRef: {name: second}}}`, "b"+name[1:])
	rig.Ready(n.Space, catalog.AdminToken, "b"+name[1:])

	require.ErrorContains(t,
		n.TryApply(`{kind: GarageCluster, metadata: {name: %s}, `+
			`spec: {storage: {replicas: 3, metadata: {size: 1Gi}, data: {size: 1Gi}}}}`,
			strings.Repeat("a", 43)), "use at most 42 characters")
}
