package access_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
)

func TestWhatAGrantAllowsAGuestsKey(t *testing.T) {
	const (
		from      = "from: [{kind: GarageKey, namespace: guest}]"
		annotated = "metadata: {annotations: {" + core.AnnotationBucketScope
	)
	type answer struct{ cluster, wholeCluster, bucket, key bool }
	for name, tc := range map[string]struct {
		grant string
		want  answer
	}{
		"with no targets, clusters and buckets but no keys": {
			"spec: {" + from + "}", answer{cluster: true, bucket: true}},
		"the scope is Referenced by default": {
			"spec: {" + from + ", to: [{kind: GarageCluster}]}", answer{cluster: true}},
		"the widest scope counts": {
			"spec: {" + from + ", to: [{kind: GarageCluster, bucketScope: Cluster}, " +
				"{kind: GarageCluster, bucketScope: Referenced}]}",
			answer{cluster: true, wholeCluster: true}},
		"a scope holds only for the cluster that its entry names": {
			"spec: {" + from + ", to: [{kind: GarageCluster, name: other, bucketScope: Cluster}, {kind: GarageCluster}]}",
			answer{cluster: true}},
		"the annotation states the scope": {
			annotated + ": Cluster}}, spec: {" + from + "}", answer{cluster: true, wholeCluster: true, bucket: true}},
		"the field overrides the annotation": {
			annotated + ": Cluster}}, spec: {" + from + ", to: [{kind: GarageCluster, bucketScope: Referenced}]}",
			answer{cluster: true}},
		"a misspelt annotation opens nothing": {
			annotated + ": cluster}}, spec: {" + from + ", to: [{kind: GarageCluster}]}", answer{cluster: true}},
		"a target with a name allows that object alone": {
			"spec: {" + from + ", to: [{kind: GarageBucket, name: logs}, {kind: GarageKey, name: app}]}", answer{key: true}},
		"a grant for another kind allows nothing": {
			"spec: {from: [{kind: GarageBucket, namespace: guest}]}", answer{}},
		"a grant for another namespace allows nothing": {
			"spec: {from: [{kind: GarageKey, namespace: tenant}]}", answer{}},
		"a selector matches the labels of the namespace": {
			"spec: {from: [{kind: GarageKey, namespaceSelector: {matchLabels: {team: blue}}}]}",
			answer{cluster: true, bucket: true}},
		"a selector for other labels allows nothing": {
			"spec: {from: [{kind: GarageKey, namespaceSelector: {matchLabels: {team: red}}}]}", answer{}},
		"a malformed selector allows nothing": {
			"spec: {from: [{kind: GarageKey, namespaceSelector: {matchExpressions: [{key: team, operator: Near}]}}]}",
			answer{}},
		"a grant that is being deleted allows nothing": {
			"metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}, spec: {" + from + "}", answer{}},
	} {
		t.Run(name, func(t *testing.T) {
			var grant v1beta1.GarageReferenceGrant
			require.NoError(t, yaml.UnmarshalStrict([]byte("{"+tc.grant+"}"), &grant))
			all := access.Grants{
				In:     map[string][]access.Grant{home: {access.GrantOf(&grant)}},
				Labels: map[string]labels.Set{guest: {"team": "blue"}},
			}
			key := keyOf(guest)
			toCluster := all.Permit(key.Reference(core.KindCluster, cluster))
			assert.Equal(t, tc.want, answer{
				cluster: toCluster.Allowed, wholeCluster: toCluster.WholeCluster(),
				bucket: all.Permit(key.Reference(core.KindBucket, photosOf(home))).Allowed,
				key:    all.Permit(key.Reference(core.KindKey, appOf(home))).Allowed,
			})
		})
	}
}
