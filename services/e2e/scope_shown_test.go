package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
)

func TestAdmissionAndQueriesShowWhatTheScopeRefuses(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	guest := n.neighbour()
	n.Apply(`{kind: GarageReferenceGrant, metadata: {name: use}, `+
		`spec: {from: [{kind: GarageKey, namespace: %s}], to: [{kind: GarageCluster}]}}`, guest.Name)
	n.bucket("photos", "")
	n.bucketID("photos")
	apply := func(name string) (warnings string) {
		manifest := fmt.Sprintf(`{apiVersion: garage.rajsingh.info/v1beta1, kind: GarageKey, metadata: {name: %s}, spec: {
  clusterRef: {name: garage, namespace: %s}, allBuckets: {read: true}, bucketPermissions: [{globalAlias: photos, write: true}]}}`,
			name, n.Name)
		result := n.w.Kubectl(t, "---\n"+manifest, "-n", guest.Name, "apply", "-f", "-")
		result.OK(t)
		return result.Stderr
	}
	says := func(command string, fragments ...string) {
		t.Helper()
		rig.Eventually(t, func(c *assert.CollectT) {
			output := n.w.Pitcrew(t, "", append(strings.Fields(command), "-n", guest.Name)...).Stdout
			for _, fragment := range fragments {
				assert.Contains(c, output, fragment)
			}
		})
	}

	warnings := apply("app")
	assert.Contains(t, warnings, "Warning: spec.allBuckets asks for every bucket")
	assert.Contains(t, warnings, "Warning: spec.bucketPermissions[0] leads to GarageBucket "+n.Name+"/photos")
	refusals := []string{
		"spec.allBuckets (read), refused with BucketScopeDenied: ", "state bucketScope: Cluster",
		"spec.bucketPermissions[0] (write), refused with ReferenceNotPermitted: ",
	}
	says("access key app", refusals...)
	says("explain key app", refusals...)

	assertRefused(t, n.w.Kubectl(t, "", "-n", n.Name, "annotate", "grg", "use", core.AnnotationBucketScope+"=All"),
		"write Referenced or Cluster")
	require.ErrorContains(t, n.TryApply(`{kind: GarageReferenceGrant, metadata: {name: odd}, spec: {
  from: [{kind: GarageKey, namespace: a}], to: [{kind: GarageBucket, bucketScope: Cluster}]}}`), "spec.to[0].bucketScope")

	n.w.Kubectl(t, "", "-n", n.Name, "annotate", "grg", "use", core.AnnotationBucketScope+"=Cluster").OK(t)
	assert.Empty(t, apply("second"))
	granted := []string{
		"spec.allBuckets (read), by grant " + n.Name + "/use",
		"spec.bucketPermissions[0] (write), by grant " + n.Name + "/use",
	}
	says("access key app", granted...)
	says("explain key app", granted...)
	answer(t, queries(n.w).GetReferenceGrant, &pb.GetReferenceGrantRequest{Namespace: n.Name, Name: "use"},
		func(c *assert.CollectT, r *pb.GetReferenceGrantResponse) {
			require.Len(c, r.GetReferenceGrant().GetClusters(), 1)
			assert.Equal(c, "Cluster", r.GetReferenceGrant().GetClusters()[0].GetBucketScope())
		})
	rig.Await(n.Space, catalog.Grant, "use", func(c *assert.CollectT, g *v1beta1.GarageReferenceGrant) {
		assert.Len(c, g.Status.InUseBy, 2)
	})
}

// No service runs here. The statuses are those that an adapter without scopes writes, and the grant's CRD lacks the field.
func TestUpgradeAndTakeoverWaitUntilAGrantStatesItsScope(t *testing.T) {
	t.Parallel()
	w := rig.NewWorld(t)
	const scopeField = `[{"op":"remove",` +
		`"path":"/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/to/items/properties/bucketScope"}]`
	w.Kubectl(t, "", "patch", "crd", catalog.Grant.CRDName(), "--type=json", "-p", scopeField).OK(t)
	store, guest := w.Space(t), w.Space(t)
	store.Apply(`{kind: GarageReferenceGrant, metadata: {name: use}, spec: {from: [{kind: GarageBucket, namespace: %s},
  {kind: GarageKey, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}}]}}`, guest.Name)
	id := strings.Repeat("ab", 32)
	guest.Apply(`{kind: GarageKey, metadata: {name: app}, spec: {clusterRef: {name: garage, namespace: %s},
  allBuckets: {read: true}, bucketPermissions: [{globalAlias: by-hand, read: true}]}}
---
{kind: GarageBucket, metadata: {name: old}, spec: {clusterRef: {name: garage, namespace: %[1]s}, bucketId: %q}}`,
		store.Name, id)
	passes := func() {
		t.Helper()
		assert.Contains(t, w.Pitcrew(t, "", "upgrade", "check").OK(t), "Safe to upgrade")
		w.Pitcrew(t, "", "takeover").OK(t)
	}
	passes() // Nothing has worked yet.

	setStatus := func(object, status string) {
		w.Kubectl(t, "", "-n", guest.Name, "patch", object, "--subresource=status", "--type=merge", "-p",
			`{"status":`+status+`}`).OK(t)
	}
	setStatus("gb/old", fmt.Sprintf(`{"bucketId":%q,"websiteEnabled":false}`, id))
	setStatus("gk/app", `{"clusterWide":true,"managedBucketGrants":["cd"],`+
		`"buckets":[{"bucketId":"cd","globalAlias":"by-hand","read":true}]}`)
	lists := func(code int, args ...string) string {
		t.Helper()
		result := w.Pitcrew(t, "", args...)
		assert.Equal(t, code, result.Code, result.Stderr)
		for _, declaration := range []string{
			"/old: it would stop working: spec.bucketId", "/app: it would stop working: spec.allBuckets",
			"/app: it would stop working: spec.bucketPermissions[0]",
		} {
			assert.Contains(t, result.Stdout, guest.Name+declaration)
		}
		return result.Stdout
	}
	remedy := strings.Split(lists(1, "upgrade", "check"), "`")[1]
	lists(1, "takeover", "--apply")
	lists(0, "takeover", "--accept-lost-access")
	w.Kubectl(t, "---\n{apiVersion: pitcrew.dev/v1, kind: UpgradeCondition, metadata: {name: pitcrew}, "+
		`spec: {overrides: [{type: Upgradeable, status: "True", reason: Accepted, message: known}]}}`,
		"apply", "-f", "-").OK(t)
	lists(0, "upgrade", "check")
	w.Kubectl(t, "", "delete", "upgradecondition", "pitcrew").OK(t)

	w.Kubectl(t, "", strings.Fields(remedy)[1:]...).OK(t)
	passes()
	store.Patch(catalog.Grant.Type, "use", "{metadata: {annotations: {pitcrew.dev/bucket-scope: Referenced}}}")
	passes()
}
