package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func TestClusterGrantGivesAndTakesAccess(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	guest := n.neighbour()
	guest.bucket("photos", "")
	guest.key("app", "permissions: {createBucket: true}, bucketPermissions: [{bucketRef: {name: photos}, read: true}]")
	assert.Contains(t, rig.Because(guest.Space, catalog.Bucket, "photos", "ReferenceNotPermitted"), "GarageReferenceGrant")
	rig.Because(guest.Space, catalog.Key, "app", "ReferenceNotPermitted")
	assert.Empty(t, n.proxy.Writes())

	n.Apply(`{kind: GarageReferenceGrant, metadata: {name: team}, spec: {from: [
      {kind: GarageKey, namespaceSelector: {matchLabels: {team: $NS}}}, {kind: GarageBucket, namespaceSelector: {matchLabels: {team: $NS}}}]}}`)
	rig.Condition(n.Space, catalog.Grant, "team", core.ConditionInUse, is(metav1.ConditionFalse))
	guest.Patch(kube.Namespace.Type, guest.Name, fmt.Sprintf("{metadata: {labels: {team: %s}}}", n.Name))
	id, keyID := guest.bucketID("photos"), guest.keyID("app")
	n.expectRights(id, keyID, readOnly)
	rig.Await(n.Space, catalog.Grant, "team", func(c *assert.CollectT, g *v1beta1.GarageReferenceGrant) {
		assert.Equal(c, []v1beta1.GrantUser{
			{Kind: core.KindBucket, Namespace: guest.Name, Name: "photos"},
			{Kind: core.KindKey, Namespace: guest.Name, Name: "app"},
		}, g.Status.InUseBy)
	})

	n.Delete(catalog.Grant.Type, "team")
	rig.Because(guest.Space, catalog.Key, "app", "ReferenceNotPermitted")
	assert.Equal(t, noRights, n.garage.Bucket(t, id).RightsOf(keyID))
	assert.False(t, n.garage.Key(t, keyID).Permissions.CreateBucket)
}

func TestAnotherNamespacesBucketNeedsAGrantHoweverItIsNamed(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	guest := n.neighbour()
	n.admit(guest)
	n.bucket("photos", "")
	id := n.bucketID("photos")
	keys := map[string]string{
		"by-ref":   fmt.Sprintf("bucketPermissions: [{bucketRef: {name: photos, namespace: %s}, read: true}]", n.Name),
		"by-id":    fmt.Sprintf("bucketPermissions: [{bucketId: %q, read: true}]", id),
		"by-alias": "bucketPermissions: [{globalAlias: photos, read: true}]",
	}
	expectAll := func(want rig.Rights) {
		t.Helper()
		for name := range keys {
			if want == noRights {
				rig.Because(guest.Space, catalog.Key, name, "ReferenceNotPermitted")
			} else {
				guest.keyID(name)
			}
			n.expectRights(id, rig.Get(guest.Space, catalog.Key, name).Status.AccessKeyID, want)
		}
		n.bucketID("photos") // The guest's mistake is the guest's alone.
	}
	for name, spec := range keys {
		guest.key(name, "%s", spec)
	}
	guest.key("all", "allBuckets: {read: true}")
	rig.Because(guest.Space, catalog.Key, "all", "BucketScopeDenied")
	expectAll(noRights)
	assert.Zero(t, n.proxy.Count("AllowBucketKey"))
	n.Apply(`{kind: GarageReferenceGrant, metadata: {name: share}, `+
		`spec: {from: [{kind: GarageKey, namespace: %s}], to: [{kind: GarageBucket, name: photos}]}}`, guest.Name)
	expectAll(readOnly)
	assert.Equal(t, noRights, n.garage.Bucket(t, id).RightsOf(rig.Get(guest.Space, catalog.Key, "all").Status.AccessKeyID))
	rig.Await(n.Space, catalog.Grant, "share", func(c *assert.CollectT, g *v1beta1.GarageReferenceGrant) {
		assert.Len(c, g.Status.InUseBy, len(keys))
	})

	// A key that is stuck on a fault of its own making loses its access all the same.
	guest.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: taken}}`)
	guest.key("by-id", "%s, secretTemplate: {name: taken}", keys["by-id"])
	rig.Because(guest.Space, catalog.Key, "by-id", "Conflict")
	n.Delete(catalog.Grant.Type, "share")
	n.expectRights(id, rig.Get(guest.Space, catalog.Key, "by-id").Status.AccessKeyID, noRights)
	delete(keys, "by-id")
	expectAll(noRights)
}

func TestBucketOffersRightsToAnotherNamespacesKeyOnlyWithAGrant(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	guest := n.neighbour()
	n.admit(guest)
	guest.key("app", "")
	keyID := guest.keyID("app")
	guest.Apply(`{kind: GarageReferenceGrant, metadata: {name: open}, `+
		`spec: {from: [{kind: GarageBucket, namespace: %s}]}}`, n.Name)
	n.bucket("photos", "keyPermissions: [{keyRef: {name: app, namespace: %s}, read: true}]", guest.Name)
	rig.Because(n.Space, catalog.Bucket, "photos", "ReferenceNotPermitted")
	assert.Zero(t, n.proxy.Count("AllowBucketKey"), "a grant without targets leaves keys out")

	guest.Patch(catalog.Grant.Type, "open", "{spec: {to: [{kind: GarageKey}]}}")
	id := n.bucketID("photos")
	assert.Equal(t, readOnly, n.garage.Bucket(t, id).RightsOf(keyID))
	guest.Delete(catalog.Grant.Type, "open")
	n.expectRights(id, keyID, noRights)
	guest.keyID("app")
}

func TestAKeyThatIsRetainedWhileGarageIsDownLosesAnotherNamespacesBucketLater(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	guest := n.neighbour()
	n.admit(guest)
	n.bucket("photos", "")
	n.Apply(`{kind: GarageReferenceGrant, metadata: {name: share}, `+
		`spec: {from: [{kind: GarageKey, namespace: %s}], to: [{kind: GarageBucket}]}}`, guest.Name)
	guest.key("app",
		"deletionPolicy: Retain, bucketPermissions: [{bucketRef: {name: photos, namespace: %s}, read: true}]", n.Name)
	guest.key("idle", "deletionPolicy: Retain")
	id, keyID := n.bucketID("photos"), guest.keyID("app")
	guest.keyID("idle")

	n.proxy.Inject(func(string, http.ResponseWriter, *http.Request, http.Handler) bool { panic(http.ErrAbortHandler) })
	n.bucket("notices", "")
	rig.Because(n.Space, catalog.Bucket, "notices", "ClusterNotReady")
	guest.Remove(catalog.Key.Type, "idle")
	guest.Remove(catalog.Key.Type, "app")
	require.Equal(t, readOnly, n.garage.Bucket(t, id).RightsOf(keyID))

	n.proxy.Inject(nil)
	n.expectRights(id, keyID, noRights)
	assert.Equal(t, keyID, n.garage.Key(t, keyID).AccessKeyID)
}

func TestTwoClustersOfOneGarageShareOwnershipAndOneNode(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	n.bucket("photos", "")
	id := n.bucketID("photos")
	other := n.neighbour()
	other.cluster, other.proxy = other.Name, rig.NewProxy(t, n.garage.Handle().AdminURL)
	other.handle.AdminURL = other.proxy.URL
	other.Handle(other.handle)

	other.bucket("mine", "bucketId: %q", id)
	other.key("app", "bucketPermissions: [{globalAlias: photos, read: true}]")
	rig.Because(other.Space, catalog.Bucket, "mine", "Conflict")
	rig.Because(other.Space, catalog.Key, "app", "ReferenceNotPermitted")
	assert.Empty(t, other.proxy.Writes(), "all writes to one Garage go one way")
	other.Remove(catalog.Cluster.Type, "garage")
}

func TestAKeyWhoseClusterIsGoneHoldsBackNoSettingOfTheBucket(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	n.Apply(`{kind: GarageCluster, metadata: {name: second}, spec: {connectTo: {clusterRef: {name: garage}}}}`)
	n.Apply(`{kind: GarageKey, metadata: {name: app}, spec: {clusterRef: {name: second}}}`)
	const spec = "localAliases: [{keyRef: app, alias: mine}], quotas: {maxObjects: %d}"
	n.bucket("photos", spec, 5)
	id, keyID := n.bucketID("photos"), n.keyID("app")

	n.Remove(catalog.Cluster.Type, "second")
	n.Patch(catalog.Key.Type, "app", "{spec: {neverExpires: true}}")
	rig.Because(n.Space, catalog.Key, "app", "ClusterNotFound")
	n.bucket("photos", spec, 6)
	rig.Because(n.Space, catalog.Bucket, "photos", "KeyNotReady")
	rig.Eventually(t, func(c *assert.CollectT) { assert.EqualValues(c, 6, *n.garage.Bucket(c, id).Quotas.MaxObjects) })
	assert.Equal(t, []string{"mine"}, n.localAliases(id)[keyID])
}

// localAliases returns a bucket's local aliases, by key.
func (n *tenant) localAliases(bucketID string) map[string][]string {
	aliases := map[string][]string{}
	for _, bucket := range n.garage.Buckets(n.T) {
		for _, alias := range bucket.LocalAliases {
			if bucket.ID == bucketID {
				aliases[alias.AccessKeyID] = append(aliases[alias.AccessKeyID], alias.Alias)
			}
		}
	}
	return aliases
}

// The marks that the other Kubernetes cluster would make are made by hand.
func TestABucketSharedWithAnotherKubernetesKeepsItsRightsAndMarks(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	own, keyID := n.pair()
	var standing, ownMark string
	for key, aliases := range n.localAliases(own) {
		standing, ownMark = key, aliases[0]
	}
	// markWith copies our mark, with another digest of the namespace (1) or the name (2).
	markWith := func(bucketID string, part int) string {
		parts := strings.Split(ownMark, "-")
		parts[part] = strings.Repeat("0", len(parts[part]))
		alias := strings.Join(parts, "-")
		n.garage.Call(t, "AddBucketAlias",
			fmt.Sprintf(`{"bucketId":%q,"accessKeyId":%q,"localAlias":%q}`, bucketID, standing, alias), nil)
		return alias
	}
	var shared rig.Bucket
	n.garage.Call(t, "CreateBucket", `{"globalAlias":"shared"}`, &shared)
	n.bucket("shared", "bucketId: %q, keyPermissions: [{keyRef: {name: app}, read: true}]", shared.ID)
	n.bucketID("shared")

	otherNamespace, otherName := markWith(shared.ID, 1), markWith(own, 2)
	n.garage.Call(t, "UpdateBucket?id="+own, `{"quotas":{"maxObjects":9}}`, nil)
	n.expectActivity(catalog.Bucket.Type, "photos", "SettingsChanged", "Drift") // So the adapter has seen the marks.
	n.bucket("shared", "bucketId: %q, keyPermissions: [{keyRef: {name: app}, read: true, write: true}]", shared.ID)
	n.expectRights(shared.ID, keyID, readWrite)
	assert.Equal(t, []string{otherNamespace}, n.localAliases(shared.ID)[standing])
	assert.ElementsMatch(t, []string{ownMark, otherName}, n.localAliases(own)[standing])

	n.Patch(catalog.Bucket.Type, "photos", "{spec: {deletionPolicy: Retain}}")
	n.Remove(catalog.Bucket.Type, "photos")
	n.bucket("renamed", "bucketId: %q, globalAlias: photos", own)
	n.bucketID("renamed")
	marks := n.localAliases(own)[standing]
	require.Len(t, marks, 1, "a new holder takes the older marks off")
	assert.NotContains(t, []string{ownMark, otherName}, marks[0])
}
