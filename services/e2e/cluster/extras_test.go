//go:build cluster

package cluster

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/e2e/nodes"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/local/programs"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func TestExtraContainersRunAndClaimsGetTheirOptions(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	busybox, err := exec.LookPath("busybox")
	require.NoError(t, err)
	s.world.Load(t, "local.test/busybox:1", nodes.Image{Program: busybox, Name: "busybox"})
	const shell = `image: "local.test/busybox:1", volumeMounts: [{name: notes, mountPath: /notes}]`
	prepare := func(script string) string {
		return `initContainers: [{name: prepare, ` + shell + `, args: [sh, -c, "` + script + `"]}]`
	}
	s.create("garage", 1, 1, prepare("exit 1")+`, extraVolumes: [{name: notes, emptyDir: {}}], extraContainers: [
		{name: serve, `+shell+`, args: [httpd, -f, -p, "8080", -h, /notes], ports: [{containerPort: 8080}],
		 readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}}]`,
		`network: {service: {ipFamilyPolicy: PreferDualStack, ipFamilies: [IPv4]}}`)
	assert.Contains(t, rig.Because(s.Space, catalog.Cluster, "garage", "ContainerFailing"), "container prepare of Pod")

	s.step("the init container writes what the sidecar serves, and neither is forced to be Garage's user")
	s.Patch(catalog.Cluster.Type, "garage", `{spec: {storage: {`+prepare("/busybox id -u >/notes/user")+`}}}`)
	cluster := s.ready("garage")
	assert.True(t, holds(cluster, core.ConditionPodExtrasValid))
	assert.True(t, holds(cluster, core.ConditionOperatorAdminTokenReady))
	pods := s.podUIDs("garage")
	_, user := rig.Fetch(t, "http://"+s.pods("garage")[0].Status.PodIP+":8080/user")
	assert.Equal(t, "0\n", user)
	s.fill("garage", 3).via(s, "garage-ready").verify()
	for _, name := range []string{"garage", "garage-ready", "garage-headless"} {
		assert.EqualValues(t, "PreferDualStack", *rig.Get(s.Space, kube.Service, name).Spec.IPFamilyPolicy, name)
	}
	assert.Contains(t, s.kubectl("get", "garage").OK(t), "garagecluster.garage.rajsingh.info/garage")

	s.step("a misspelt field is refused")
	assert.Contains(t, s.kubectl("patch", "gc", "garage", "--type=merge", "-p",
		`{"spec": {"storage": {"extraContainers": [{"name": "x", "image": "i", "comand": []}]}}}`).Stderr, `unknown field "comand"`)

	s.step("a claim gets its attributes class while the Pod runs")
	s.Patch(catalog.Cluster.Type, "garage", `{spec: {storage: {data: {volumeAttributesClassName: fast}}}}`)
	const claim = "data-garage-storage-0-0"
	because(s, catalog.Node, "garage-storage-0", core.ConditionVolumeAttributesClassApplied, "ModifyInProgress")
	assert.Equal(t, new("fast"), rig.Get(s.Space, kube.Claim, claim).Spec.VolumeAttributesClassName)
	// There is no CSI driver here, so the test says what one would.
	s.kubectl("patch", "pvc", claim, "--subresource=status", "--type=merge", "-p",
		`{"status": {"currentVolumeAttributesClassName": "fast"}}`).OK(t)
	because(s, catalog.Cluster, "garage", core.ConditionStorageVolumeAttributesReady, "Applied")
	s.ready("garage")
	assert.Equal(t, pods, s.podUIDs("garage"))

	s.step("a restored cluster's claims name their source")
	const source = `dataSourceRef: {apiGroup: backup.example.test, kind: Restore, name: night, namespace: $NS}`
	s.Apply(`{kind: GarageCluster, metadata: {name: restored}, spec: {replication: {factor: 1}, storage: {replicas: 1,
		nodeSelector: {no: node}, metadata: {size: 1Gi, ` + source + `}, data: {size: 1Gi, ` + source + `}}}}`)
	rig.Await(s.Space, kube.Claim, "metadata-restored-storage-0-0", func(c *assert.CollectT, claim *corev1.PersistentVolumeClaim) {
		assert.Equal(c, &corev1.TypedObjectReference{APIGroup: new("backup.example.test"), Kind: "Restore", Name: "night"},
			claim.Spec.DataSourceRef)
	})
}

// Every tag holds the one Garage that can be had, so this shows what Pitcrew does and not what those versions do.
func TestAClusterDoesNotGoBackToAnEarlierVersion(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const older, newer = "local.test/garage:v2.3.0", "local.test/garage:v2.4.1"
	for _, tag := range []string{older, newer} {
		s.world.Load(t, tag, nodes.Image{Program: s.world.Programs[programs.Garage], Name: "garage"})
	}
	runs := func(image, advice string) {
		s.awaitCluster("garage", func(c *assert.CollectT, status v1beta2.GarageClusterStatus) {
			assert.Equal(c, image, status.Image)
		})
		assert.Contains(t, because(s, catalog.Cluster, "garage", core.ConditionUpgradeAdvised, advice), "dxflrs/garage:v2.6.0@")
	}
	s.create("garage", 1, 1, "", `image: "`+newer+`"`)
	runs(newer, "NewerVersion")
	pods := s.podUIDs("garage")

	goBack := []string{"patch", "gc", "garage", "--type=merge", "-p", `{"spec": {"image": "` + older + `"}}`}
	assert.Contains(t, s.kubectl(goBack...).Stderr, core.AnnotationAcceptGarageVersion+"=2.3.0")
	s.annotate(catalog.Cluster.Type, "garage", core.AnnotationAcceptGarageVersion, "2.3.0")
	s.kubectl(goBack...).OK(t)
	s.replaced("garage", pods)
	runs(older, "KnownFaults")
}
