//go:build cluster

package cluster

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/e2e/nodes"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func (s *site) enforceRestricted() {
	s.kubectl("label", "namespace", s.Name, "pod-security.kubernetes.io/enforce=restricted").OK(s.T)
}

// says waits until a cluster is not Ready for a reason, with a message that holds the words.
func (s *site) says(cluster, reason, words string) {
	s.T.Helper()
	rig.Condition(s.Space, catalog.Cluster, cluster, core.ConditionReady, func(c metav1.Condition) bool {
		return c.Reason == reason && strings.Contains(c.Message, words)
	})
}

func TestANewClusterIsSafeByDefault(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.enforceRestricted()
	s.create("garage", 3, 3, "", "gateway: {replicas: 1, pvcRetentionPolicy: {whenScaled: Delete}}")
	s.annotate(catalog.Cluster.Type, "garage", core.AnnotationProtect, "true")
	defer s.annotate(catalog.Cluster.Type, "garage", core.AnnotationProtect, "false")
	cluster := s.ready("garage")
	s.fill("garage", 3).verify()
	assert.Zero(t, cluster.Spec.Storage.PodSettings, "no default is written into the spec")

	hosts := map[string]bool{}
	for _, pod := range s.pods("garage") {
		if pod.Labels[core.LabelStorageGroup] != "" {
			hosts[pod.Spec.NodeName] = true
		}
		assert.Equal(t, corev1.PodQOSBurstable, pod.Status.QOSClass)
	}
	assert.Len(t, hosts, len(nodes.Names))
	assert.Contains(t, because(s, catalog.Cluster, "garage", core.ConditionCopiesShareMachine, "SharedMachine"), "Node node-")
	rig.Await(s.Space, kube.DisruptionBudget, "garage", func(c *assert.CollectT, budget *policyv1.PodDisruptionBudget) {
		assert.EqualValues(c, 1, budget.Status.DisruptionsAllowed)
	})
	var workers struct {
		Success map[string][]struct{ Name string }
	}
	s.admin(t, "garage-storage-0-0", "ListWorkers?node=self", "{}", &workers)
	assert.Contains(t, fmt.Sprint(workers), "snapshot")

	s.step("the gauges behind the alerts")
	rig.Eventually(t, func(c *assert.CollectT) {
		gauge := func(name string) float64 { return s.world.Metric(c, "reconciler", "pitcrew_garage_"+name, s.Name) }
		assert.Equal(c, []float64{4, 1, 0}, []float64{gauge("node_up"), gauge("quorum"), gauge("redundancy_unproven")})
		assert.Positive(c, gauge("disk_used_ratio"))
	})

	s.step("its claims are protected, except from a scale-down")
	rig.Eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, s.kubectl("delete", "--dry-run=server", "pvc", "data-garage-storage-0-0").Stderr, "protected")
	})
	s.Patch(catalog.Cluster.Type, "garage", `{spec: {gateway: {replicas: 0}}}`)
	s.Gone(kube.Claim.Type, "metadata-garage-gateway-0-0")
}

func TestAClusterOnOldClaimsKeepsWhatItHad(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	// Without defaults, the objects are those that the first release made.
	s.Apply(`{kind: GarageCluster, metadata: {name: garage, annotations: {pitcrew.dev/defaults: "0"}},
		spec: {replication: {factor: 1}, storage: {replicas: 1, %s}}}`, volumes)
	s.ready("garage")
	st := s.fill("garage", 3)
	// A backup tool may restore a claim without its labels.
	s.destroy("garage")
	for _, claim := range []string{"metadata-garage-storage-0-0", "data-garage-storage-0-0"} {
		s.Patch(kube.Claim.Type, claim, `{metadata: {labels: null}}`)
	}

	s.create("garage", 1, 1, "", "")
	assert.Len(t, s.ready("garage").Status.ExistingClaims, 2)
	assert.Empty(t, s.pods("garage")[0].Spec.SecurityContext)
	assert.Empty(t, s.kubectl("get", "poddisruptionbudgets", "-o", "name").OK(t))
	st.via(s, "garage").verify()

	s.step("it takes up the defaults, on files that are root's")
	s.annotate(catalog.Cluster.Type, "garage", core.AnnotationDefaults, "1")
	s.says("garage", "VolumeNotWritable", "user 65532")
	for _, claim := range []string{"metadata-garage-storage-0-0", "data-garage-storage-0-0"} {
		dir := s.world.VolumeDir(rig.Get(s.Space, kube.Claim, claim))
		rig.Run(t, exec.Command("chown", "-R", "65532", dir), "").OK(t)
	}
	s.Delete(kube.Pod.Type, "garage-storage-0-0") // This only cuts the kubelet's back-off short.
	s.ready("garage")
	st.via(s, "garage").verify()
}

func TestKubernetesReasonIsShown(t *testing.T) {
	t.Parallel()
	const pool = `storage: {replicas: 0, nodeLocalPools: [{name: p, capacity: 1Gi,
		selector: {matchLabels: {kubernetes.io/hostname: node-a}},
		metadata: {hostPath: /run/disks/$NS/m}, data: {hostPath: /run/disks/$NS/d}}]}`

	restricted := newSite(t)
	restricted.enforceRestricted()
	restricted.create("root", 1, 1, "securityContext: {runAsUser: 0}", "")
	restricted.Apply(`{kind: GarageCluster, metadata: {name: pool}, spec: {replication: {factor: 1}, ` + pool + `}}`)
	restricted.Apply(`{kind: GarageCluster, metadata: {name: edge},
		spec: {connectTo: {clusterRef: {name: root}}, gateway: {replicas: 1, securityContext: {runAsUser: 0}}}}`)

	s := newSite(t)
	s.create("image", 1, 1, "", "image: local.test/absent:1, imagePullPolicy: Never")
	s.create("nonroot", 1, 1, "securityContext: {runAsNonRoot: true}", "")
	s.Apply(`{kind: GarageCluster, metadata: {name: mount}, spec: {replication: {factor: 1}, ` +
		strings.ReplaceAll(pool, "node-a", "node-b") + `}}`)
	s.Apply(`{kind: GarageCluster, metadata: {name: class}, spec: {replication: {factor: 1},
		storage: {replicas: 1, metadata: {size: 1Gi}, data: {size: 1Gi, storageClassName: misspelt}}}}`)

	full := newSite(t)
	full.Apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: small}, spec: {hard: {requests.storage: 500Mi}}}`)
	rig.Eventually(t, func(c *assert.CollectT) {
		assert.NotEmpty(c, full.kubectl("get", "resourcequota/small", "-o", "jsonpath={.status.used}").Stdout)
	})
	full.create("garage", 1, 1, "", "")

	for _, cluster := range []string{"root", "pool", "edge"} {
		restricted.says(cluster, "PodRefused", `violates PodSecurity "restricted:latest"`)
	}
	s.says("image", "ImagePullFailed", "local.test/absent:1")
	s.says("nonroot", "PodMisconfigured", "image will run as root")
	s.says("mount", "VolumeNotMounted", "hostPath type check failed")
	s.says("class", "ClaimUnbound", `"misspelt" not found`)
	full.says("garage", "PodRefused", "exceeded quota: small")

	restricted.Patch(catalog.Cluster.Type, "root", `{spec: {storage: {securityContext: null}}}`)
	restricted.ready("root")
}
