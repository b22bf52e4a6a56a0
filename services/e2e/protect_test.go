package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

const protectedManifests = `
kind: GarageCluster
metadata: {name: main, annotations: {pitcrew.dev/protect: "%[1]s"}}
spec:
  network: {rpcSecretRef: {name: own-rpc, key: rpc-secret}}
  storage: {replicas: 3, metadata: {size: 1Gi}, data: {size: 1Gi}}
---
{kind: GarageBucket, metadata: {name: main, annotations: {pitcrew.dev/protect: "%[1]s"}}, spec: {clusterRef: {name: main}}}
---
{kind: GarageKey, metadata: {name: main, annotations: {pitcrew.dev/protect: "%[1]s"}}, spec: {clusterRef: {name: main}}}
---
kind: GarageReferenceGrant
metadata: {name: main, annotations: {pitcrew.dev/protect: "%[1]s"}}
spec: {from: [{kind: GarageKey, namespace: guest}]}`

func TestProtectedObjectsCannotBeDeleted(t *testing.T) {
	t.Parallel()
	w := rig.Shared(t)
	home, neighbour := w.Space(t), w.Space(t)
	for s, value := range map[*rig.Space]string{home: "true", neighbour: "false"} {
		s.Apply(protectedManifests, value)
		for _, name := range []string{"main-rpc-secret", "main-rpc-secret-snapshot", "own-rpc", "unrelated"} {
			s.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: %s}}`, name)
		}
		for _, metadata := range []string{
			`name: generated, labels: {garage.rajsingh.info/cluster: main}`,
			`name: unrelated, labels: {garage.rajsingh.info/cluster: other}`,
			`name: exempt, labels: {garage.rajsingh.info/cluster: main}, annotations: {pitcrew.dev/protect: "false"}`,
			`name: brought`,
		} {
			s.Apply(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {%s},
				spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`, metadata)
		}
		s.Apply(`{kind: GarageNode, metadata: {name: own}, spec: {clusterRef: {name: main}, zone: a, gateway: true,
			storage: {metadata: {existingClaim: brought}}}}`)
	}
	// A dry run goes through admission too.
	deletion := func(s *rig.Space, kind kube.Type, name string) error {
		return kind.Request(w.Kube, "DELETE", s.Ref(name)).Param("dryRun", "All").Do(t.Context()).Error()
	}
	// The API server takes up to 30 s to find the kinds of a new policy.
	refused := func(kind kube.Type, name, message string) {
		t.Helper()
		rig.Eventually(t, func(c *assert.CollectT) { assert.ErrorContains(c, deletion(home, kind, name), message) })
	}
	wayOut := func(kind string) string {
		return "first run `kubectl annotate -n " + home.Name + " " + kind + " main pitcrew.dev/protect-`"
	}

	kinds := []kube.Type{catalog.Cluster.Type, catalog.Bucket.Type, catalog.Key.Type, catalog.Grant.Type}
	older := catalog.Cluster.Type
	older.Version = "v1beta1"
	for _, kind := range append(kinds, older) {
		refused(kind, "main", wayOut(kind.Kind))
		assert.NoError(t, deletion(neighbour, kind, "main"))
	}
	for kind, names := range map[kube.Type][]string{
		kube.Claim.Type:  {"generated", "brought"},
		kube.Secret.Type: {"main-rpc-secret", "main-rpc-secret-snapshot", "own-rpc"},
	} {
		for _, name := range names {
			refused(kind, name, "of the protected GarageCluster main; to delete it, "+wayOut("GarageCluster"))
			assert.NoError(t, deletion(neighbour, kind, name))
		}
		assert.NoError(t, deletion(home, kind, "unrelated"))
	}
	assert.NoError(t, deletion(home, kube.Claim.Type, "exempt"))
	assert.NoError(t, deletion(neighbour, kube.Namespace.Type, neighbour.Name))

	for _, kind := range append(kinds, kube.Claim.Type, kube.Secret.Type) {
		err := kind.Request(w.Kube, "DELETE", home.Ref("")).Do(t.Context()).Error()
		require.ErrorContains(t, err, "pitcrew.dev/protect-", "deleting the collection of %s", kind.Plural)
	}
	assert.Nil(t, rig.Get(home, kube.Claim, "generated").DeletionTimestamp)

	// Each kind alone keeps the namespace, and the command in the message ends that.
	w.Kubectl(t, "", "annotate", "-n", home.Name, "GarageCluster,GarageBucket,GarageKey,GarageReferenceGrant", "main",
		"pitcrew.dev/protect-").OK(t)
	for _, kind := range kinds {
		home.Patch(kind, "main", `{metadata: {annotations: {pitcrew.dev/protect: "True"}}}`)
		refused(kube.Namespace.Type, home.Name, "it holds the protected "+kind.Kind+" main")
		home.Patch(kind, "main", `{metadata: {annotations: null}}`)
	}
	for _, s := range []*rig.Space{home, neighbour} {
		rig.Eventually(t, func(c *assert.CollectT) { assert.NoError(c, deletion(s, kube.Namespace.Type, s.Name)) })
		s.Delete(kube.Namespace.Type, s.Name)
	}
}
