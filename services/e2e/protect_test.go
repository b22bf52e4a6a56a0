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
		w.Kubectl(t, "", "patch", "-n", s.Name, "garagecluster/main", "--subresource=status", "--type=merge", "-p", `{"status":{"existingClaims":["brought"]}}`).OK(t)
	}
	// A dry run goes through admission too. The API server takes up to 30 s to find the kinds of a new policy.
	deletion := func(s *rig.Space, args ...string) rig.Result {
		return w.Kubectl(t, "", append([]string{"delete", "--dry-run=server", "-n", s.Name}, args...)...)
	}
	refused := func(message string, args ...string) {
		t.Helper()
		rig.Eventually(t, func(c *assert.CollectT) { assert.Contains(c, deletion(home, args...).Stderr, message, args) })
	}
	wayOut := func(kind string) string {
		return "first run `kubectl annotate -n " + home.Name + " " + kind + " main pitcrew.dev/protect-`"
	}

	kinds := []kube.Type{catalog.Cluster.Type, catalog.Bucket.Type, catalog.Key.Type, catalog.Grant.Type}
	for _, kind := range kinds {
		refused(wayOut(kind.Kind), kind.Plural, "main")
	}
	refused(wayOut("GarageCluster"), "garageclusters.v1beta1.garage.rajsingh.info", "main")
	dependents := []string{
		"pvc/generated", "pvc/brought", "secret/main-rpc-secret", "secret/main-rpc-secret-snapshot", "secret/own-rpc",
	}
	for _, object := range dependents {
		refused("of the protected GarageCluster main; to delete it, "+wayOut("GarageCluster"), object)
	}
	deletion(home, "pvc/unrelated", "pvc/exempt", "secret/unrelated").OK(t)
	deletion(neighbour, append(dependents, "garagecluster/main", "garagebucket/main", "namespace/"+neighbour.Name)...).OK(t)

	for _, kind := range append(kinds, kube.Claim.Type, kube.Secret.Type) {
		err := kind.Request(w.Kube, "DELETE", home.Ref("")).Do(t.Context()).Error()
		require.ErrorContains(t, err, "pitcrew.dev/protect-", "deleting the collection of %s", kind.Plural)
	}
	assert.Nil(t, rig.Get(home, kube.Claim, "generated").DeletionTimestamp)

	// Each kind alone keeps the namespace, and the command in the message ends that.
	for _, kind := range kinds {
		w.Kubectl(t, "", "annotate", "-n", home.Name, kind.Kind, "main", "pitcrew.dev/protect-").OK(t)
	}
	for _, kind := range kinds {
		home.Patch(kind, "main", `{metadata: {annotations: {pitcrew.dev/protect: "True"}}}`)
		refused("it holds the protected "+kind.Kind+" main", "namespace", home.Name)
		home.Patch(kind, "main", `{metadata: {annotations: null}}`)
	}
	rig.Eventually(t, func(c *assert.CollectT) {
		result := deletion(home, "pvc/generated", "secret/own-rpc", "namespace/"+home.Name)
		assert.Zero(c, result.Code, result.Stderr)
	})
	w.Kubectl(t, "", "delete", "namespace", "--wait=false", home.Name, neighbour.Name).OK(t)
}
