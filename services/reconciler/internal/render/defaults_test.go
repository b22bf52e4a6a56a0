package render

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
)

func TestWhichDefaultsAClusterHas(t *testing.T) {
	type objects = []metav1.Object
	record := func(value string) map[string]string { return map[string]string{core.AnnotationDefaults: value} }
	old, marked := &metav1.ObjectMeta{}, &metav1.ObjectMeta{Annotations: record("1")}
	going := &metav1.ObjectMeta{DeletionTimestamp: &metav1.Time{}}
	brought := []*v1beta1.GarageNode{{Spec: v1beta1.GarageNodeSpec{
		Storage: &v1beta1.NodeStorage{Data: &v1beta1.NodeVolume{ExistingClaim: "mine"}},
	}}}
	for name, tc := range map[string]struct {
		chosen            map[string]string
		nodes             []*v1beta1.GarageNode
		workloads, claims objects
		want              int
	}{
		"a new cluster has the latest":               {want: 1},
		"a running old one has none":                 {workloads: objects{old}, claims: objects{old}},
		"nor has one on its old claims":              {claims: objects{old}},
		"nor one on a claim that may come later":     {nodes: brought},
		"marked claims give them back":               {claims: objects{marked}, want: 1},
		"claims that are being deleted do not count": {claims: objects{going}, want: 1},
		"a claim that is brought later changes none": {
			nodes: brought, workloads: objects{marked}, claims: objects{old}, want: 1,
		},
		"workloads say more than claims": {workloads: objects{old}, claims: objects{marked}},
		"an old cluster may choose them": {chosen: record("1"), workloads: objects{old}, want: 1},
		"a new cluster may refuse them":  {chosen: record("0"), workloads: objects{marked}},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := &v1beta2.GarageCluster{ObjectMeta: metav1.ObjectMeta{Annotations: tc.chosen}}
			assert.Equal(t, tc.want, DefaultsOf(cluster, tc.nodes, tc.workloads, tc.claims))
		})
	}
}

// withDefaults returns a new cluster whose spec also has the given YAML fields.
func withDefaults(t *testing.T, spec string) Cluster {
	cluster, _ := read(t, "defaults")
	require.NoError(t, yaml.UnmarshalStrict([]byte("{"+spec+"}"), &cluster.Spec))
	return given(cluster)
}

func storagePodOf(c Cluster) corev1.PodSpec {
	set, _ := c.NodeStatefulSet(c.SlotNode(core.TierStorage, 0, "n"), nil)
	return set.Spec.Template.Spec
}

func TestWhatTheUserStatesWinsOverADefault(t *testing.T) {
	pod := func(storage string) corev1.PodSpec { return storagePodOf(withDefaults(t, "storage: {"+storage+"}")) }

	assert.Empty(t, pod(`resources: {}`).Containers[0].Resources)
	assert.Nil(t, pod(`topologySpreadConstraints: [{maxSkew: 1}]`).Affinity)
	assert.Equal(t, &corev1.PodAntiAffinity{}, pod(`affinity: {podAntiAffinity: {}}`).Affinity.PodAntiAffinity)
	both := pod(`affinity: {nodeAffinity: {}}`).Affinity
	assert.True(t, both.NodeAffinity != nil && both.PodAntiAffinity != nil, "choosing Nodes does not end the spreading")

	assert.Nil(t, pod(`containerSecurityContext: {runAsUser: 0}`).SecurityContext)
	assert.Nil(t, pod(`securityContext: {runAsUser: 0}`).Containers[0].SecurityContext)
	own := pod(`securityContext: {runAsUser: 1000}`)
	assert.Equal(t, &corev1.PodSecurityContext{RunAsUser: new(int64(1000))}, own.SecurityContext)
	assert.NotNil(t, own.Containers[0].SecurityContext.Capabilities)

	c := withDefaults(t, `storage: {metadataAutoSnapshotInterval: 1d, podDisruptionBudget: {enabled: false}}`)
	assert.Equal(t, "1d", c.storageSettings().snapshotInterval)
	require.Len(t, c.Budgets(), 1)
	assert.Equal(t, "garage-gateway", c.Budgets()[0].Name)
}

func TestANonRootGarageMayListenOnALowPort(t *testing.T) {
	assert.Empty(t, storagePodOf(withDefaults(t, "")).SecurityContext.Sysctls)
	assert.NotEmpty(t, storagePodOf(withDefaults(t, `webApi: {bindPort: 80}`)).SecurityContext.Sysctls)
}

func TestAPoolGetsOnlyTheDefaultsThatSuitAHostPath(t *testing.T) {
	c := withDefaults(t,
		`gateway: null, storage: {nodeLocalPools: [{name: p, metadata: {hostPath: /m}, data: {hostPath: /d}}]}`)
	set, config := c.PoolDaemonSet(c.Pools()[0], Activation{})
	assert.Nil(t, set.Spec.Template.Spec.SecurityContext)
	assert.NotEmpty(t, set.Spec.Template.Spec.Containers[0].Resources.Requests)
	assert.Contains(t, config.text(), "metadata_auto_snapshot_interval")
	assert.Equal(t, "1", set.Annotations[core.AnnotationDefaults])
	assert.Empty(t, c.Budgets())
}
