package convert_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/pitcrew/pitcrew/services/api/convert"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
)

func object(t *testing.T, apiVersion, kind, body string) []byte {
	t.Helper()
	body = strings.ReplaceAll(body, "~/", core.Group+"/")
	data, err := yaml.YAMLToJSON(fmt.Appendf(nil, "{apiVersion: %s, kind: %s, %s}", apiVersion, kind, body))
	require.NoError(t, err)
	return data
}

func requireConverts(t *testing.T, kind, fromVersion, from, toVersion, to string) {
	t.Helper()
	have, err := convert.To(toVersion, object(t, fromVersion, kind, from))
	require.NoError(t, err)
	require.JSONEq(t, string(object(t, toVersion, kind, to)), string(have))
}

func TestEachShapeHasOneLegacyView(t *testing.T) {
	for name, tc := range map[string]struct{ current, legacy string }{
		"storage keeps its spelling, false and zero": {
			`spec: {zone: a, storage: {replicas: 0, dataFsync: false, resources: {limits: {cpu: 1000m}}, env: [{name: A}], capacityReservePercent: 0}}`,
			`spec: {zone: a, gateway: false, replicas: 0, resources: {limits: {cpu: 1000m}}, capacityReservePercent: 0, storage: {dataFsync: false, env: [{name: A}]}}`,
		},
		"a second tier and pools travel in annotations, beside markers that are not ours": {
			`metadata: {annotations: {~/v1beta2-only: mine}}, spec: {storage: {replicas: 1, nodeLocalPools: [{name: p}]}, gateway: {replicas: 2}}`,
			`metadata: {annotations: {~/v1beta2-only: "mine,gateway-tier-present,node-local-pools-present", ~/v1beta2-gateway-tier: '{"replicas":2}', ~/v1beta2-node-local-pools: '[{"name":"p"}]'}},
			 spec: {gateway: false, replicas: 1, storage: {}}`,
		},
		"a plain edge needs no annotation": {
			`spec: {connectTo: {}, gateway: {replicas: 2, metadata: {size: 1Gi}, nodeSelector: {a: b}}}`,
			`spec: {connectTo: {}, gateway: true, replicas: 2, nodeSelector: {a: b}, storage: {metadata: {size: 1Gi}}}`,
		},
		"an edge with a newer field carries its tier": {
			`metadata: {}, spec: {gateway: {replicas: 2, rpcPublicAddr: h}}`,
			`metadata: {annotations: {~/v1beta2-only: gateway-tier-present, ~/v1beta2-gateway-tier: '{"replicas":2,"rpcPublicAddr":"h"}'}}, spec: {gateway: true, replicas: 2}`,
		},
		"a handle has no replicas":       {`spec: {connectTo: {}}`, `spec: {connectTo: {}, gateway: false, replicas: 0}`},
		"a partial object gains nothing": {`spec: {zone: a}`, `spec: {zone: a}`},
	} {
		t.Run(name, func(t *testing.T) {
			requireConverts(t, core.KindCluster, convert.V1beta2, tc.current, convert.V1beta1, tc.legacy)
			requireConverts(t, core.KindCluster, convert.V1beta1, tc.legacy, convert.V1beta2, tc.current)
		})
	}
}

func TestWhatAnEdgeShowsWinsOverItsPayload(t *testing.T) {
	requireConverts(t, core.KindCluster,
		convert.V1beta1, `metadata: {annotations: {~/v1beta2-gateway-tier: '{"replicas":2,"podLabels":{"a":"b"},"rpcPublicAddr":"h"}'}}, spec: {gateway: true, replicas: 5}`,
		convert.V1beta2, `metadata: {}, spec: {gateway: {replicas: 5, rpcPublicAddr: h}}`)
}

func TestAPayloadForgedOnTheStoredObjectDoesNotBecomeATier(t *testing.T) {
	requireConverts(t, core.KindCluster,
		convert.V1beta2, `metadata: {annotations: {~/v1beta2-gateway-tier: '{"replicas":2}'}}, spec: {storage: {replicas: 1}}`,
		convert.V1beta1, `metadata: {}, spec: {gateway: false, replicas: 1, storage: {}}`)
}

func TestARetiredClusterKeepsItsSpec(t *testing.T) {
	requireConverts(t, core.KindCluster, convert.V1alpha1, `spec: {replicas: 3, zone: a}`, convert.V1beta2,
		`spec: {storage: {replicas: 3}, zone: a}`)
}

func TestLegacyContentUnderTheCurrentLabelIsRead(t *testing.T) {
	const stored = `spec: {gateway: false, replicas: 3, storage: {dataFsync: true}}`
	requireConverts(t, core.KindCluster, convert.V1beta2, stored, convert.V1beta1, stored)

	var cluster v1beta2.GarageCluster
	require.NoError(t, json.Unmarshal(object(t, convert.V1beta2, core.KindCluster, stored), &cluster))
	assert.Equal(t, v1beta2.ShapeStorage, cluster.Shape())
	assert.EqualValues(t, 3, cluster.AutoStorageReplicas())
}

func TestAnOldBucketNamesKeysByString(t *testing.T) {
	const (
		old     = `spec: {keyPermissions: [{keyRef: a, read: true}, {keyRef: apps/b}]}, status: {objectCount: 7, quotaUsage: {objectCount: 7}}`
		current = `spec: {keyPermissions: [{keyRef: {name: a}, read: true}, {keyRef: {namespace: apps, name: b}}]}, status: {quotaUsage: {objectCount: 7}}`
	)
	requireConverts(t, core.KindBucket, convert.V1alpha1, old, convert.V1beta1, current)
	requireConverts(t, core.KindBucket, convert.V1beta1, current, convert.V1alpha1, old)
}

func TestWhatCannotBeConvertedSaysWhy(t *testing.T) {
	for body, message := range map[string]string{
		`metadata: {annotations: {~/v1beta2-gateway-tier: '{'}}, spec: {}`:                   "v1beta2-gateway-tier does not hold the JSON",
		`metadata: {annotations: {~/v1beta2-node-local-pools: '{}'}}, spec: {}`:              "v1beta2-node-local-pools does not hold the JSON",
		`metadata: {annotations: {~/v1beta2-node-local-pools: '[]'}}, spec: {gateway: true}`: "gateways have no storage tier",
		`spec: {storage: 7}`: "storage: it is not a JSON object",
	} {
		_, err := convert.To(convert.V1beta2, object(t, convert.V1beta1, core.KindCluster, body))
		assert.ErrorContains(t, err, message)
	}
	_, err := convert.To(convert.V1beta2, object(t, convert.V1beta1, core.KindKey, "spec: {}"))
	assert.ErrorContains(t, err, `no conversion of kind "GarageKey"`)
}

func ExampleTo() {
	current, err := convert.To(convert.V1beta2, []byte(
		`{"apiVersion":"garage.rajsingh.info/v1beta1","kind":"GarageCluster","spec":{"gateway":true,"replicas":2}}`))
	fmt.Println(string(current), err)
	// Output:
	// {"apiVersion":"garage.rajsingh.info/v1beta2","kind":"GarageCluster","spec":{"gateway":{"replicas":2}}} <nil>
}
