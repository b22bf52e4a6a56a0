package cluster

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/layout"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// look is a pass over a cluster whose one node, "n", had the id "old" and is down, while its Pod runs as "new".
func look() (*pass, *member) {
	cluster := &v1beta2.GarageCluster{}
	cluster.Name, cluster.Namespace, cluster.UID, cluster.Status.LayoutVersion = "c", "ns", "uid", 1
	m := &member{
		name: "n", id: "old", zone: "z", node: &v1beta1.GarageNode{}, pod: &corev1.Pod{},
		client: garage.New(garage.Config{}), info: garage.NodeInfo{NodeID: "new"}, sees: &garage.Status{},
	}
	m.pod.Name, m.node.Status.NodeID, m.node.Annotations = "n-0", "old", map[string]string{}
	return &pass{
		memory: &memory{}, cluster: cluster, members: []*member{m}, status: &garage.Status{},
		layout: &garage.Layout{Version: 1, Roles: []garage.Role{{ID: "old", Zone: "z", Capacity: new(int64(1024)), Tags: []string{"cluster:c/ns", "n-0"}}}},
	}, m
}

func TestADrainHasNotBegunUntilGarageShowsIt(t *testing.T) {
	change := layout.Change{Roles: []garage.RoleChange{{Role: garage.Role{ID: "old"}}}}
	for name, tc := range map[string]struct {
		recorded int64
		stores   bool
		want     bool
	}{
		"the first attempt":            {0, true, true},
		"after one that was cut short": {2, true, true},
		"after one that was applied":   {1, false, false},
	} {
		p, _ := look()
		p.cluster.Status.StorageDrain = &v1beta2.StorageDrain{LayoutVersion: tc.recorded, RoleRemovalNodeIDs: []string{"old"}, RemovedStorageNodeIDs: []string{"old"}}
		if !tc.stores {
			p.layout.Roles[0].Capacity = nil
		}
		assert.Equal(t, tc.want, p.beginsDrain(change), name)
	}
}

func TestANewNodeDoesNotWaitForALostOneToSync(t *testing.T) {
	p, dead := look()
	fresh := &member{id: "fresh", node: &v1beta1.GarageNode{}}
	assert.False(t, p.standsIn(fresh), "one that is only down may be back")
	dead.node.Annotations[core.AnnotationAcknowledgeLostSource] = "old"
	assert.True(t, p.standsIn(fresh))
	fresh.node.Spec.Gateway = true
	assert.False(t, p.standsIn(fresh))
}

func TestNodesMadeTogetherJoinInOneVersionUnlessOneIsLate(t *testing.T) {
	p, _ := look()
	early, late := &member{id: "early", node: &v1beta1.GarageNode{}}, &member{node: &v1beta1.GarageNode{}}
	p.members, p.status.Nodes = append(p.members, early, late), []garage.Node{{ID: "early", IsUp: true}}
	p.live = &kube.Live[v1beta2.GarageCluster]{Object: p.cluster}
	p.now = late.node.CreationTimestamp.Add(29 * time.Second)
	assert.Equal(t, layout.Hold, p.fateOf(early))
	p.now = p.now.Add(time.Second)
	assert.Equal(t, layout.Serve, p.fateOf(early))
	p.layout.Version = 0
	assert.Equal(t, layout.Hold, p.fateOf(early), "the first layout waits for every storage node")
}

func TestIdentity(t *testing.T) {
	restored := func(_ *pass, m *member) { m.id, m.node.Status.NodeID = "", "" }
	acknowledge := func(m *member, id string) { m.node.Annotations[core.AnnotationAcknowledgeLostSource] = id }
	for name, tc := range map[string]struct {
		arrange              func(*pass, *member)
		id, replaces, reason string
	}{
		"the same id is accepted":             {func(_ *pass, m *member) { m.info.NodeID = "old" }, "old", "", ""},
		"a new id is refused":                 {func(*pass, *member) {}, "old", "", reason.IdentityChanged},
		"also when the status was lost":       {restored, "old", "", reason.IdentityChanged},
		"another site's namesake is not ours": {func(p *pass, m *member) { restored(p, m); p.layout.Roles[0].Zone = "far" }, "new", "", ""},
		"an acknowledgement accepts it":       {func(_ *pass, m *member) { acknowledge(m, " OLD ") }, "new", "old", ""},
		"but not one for an earlier id":       {func(_ *pass, m *member) { acknowledge(m, "older") }, "old", "", reason.IdentityChanged},
		"nor against spec.nodeId":             {func(_ *pass, m *member) { acknowledge(m, "old"); m.node.Spec.NodeID = "old" }, "old", "", reason.IdentityChanged},
		"a gateway's is swapped":              {func(_ *pass, m *member) { m.node.Spec.Gateway = true }, "new", "old", ""},
		"a disk from another Garage is kept out": {func(p *pass, m *member) {
			restored(p, m)
			p.layout.Roles, m.sees = nil, &garage.Status{LayoutVersion: 9, Nodes: []garage.Node{{ID: "new", Role: &garage.Role{}}}}
		}, "", "", reason.ForeignLayout},
		"a disk that was retained is not": {func(p *pass, m *member) {
			restored(p, m)
			p.layout.Roles = []garage.Role{{ID: "peer"}}
			m.sees = &garage.Status{LayoutVersion: 1, Nodes: []garage.Node{{ID: "new", Role: &garage.Role{}}, {ID: "peer", Role: &garage.Role{}}}}
		}, "new", "", ""},
		"a copy of another node's disk is kept out": {func(p *pass, m *member) {
			restored(p, m)
			other := &member{name: "other", id: "old", node: &v1beta1.GarageNode{Status: v1beta1.GarageNodeStatus{NodeID: "old"}}}
			m.info.NodeID, p.members = "old", append(p.members, other)
		}, "", "", reason.DuplicateIdentity},
	} {
		t.Run(name, func(t *testing.T) {
			p, m := look()
			tc.arrange(p, m)
			p.judgeIdentities()
			assert.Equal(t, []string{tc.id, tc.replaces, tc.reason}, []string{m.id, m.replaces, optional.OrZero(m.refusal).Reason})
		})
	}
}

func TestAddressesAreTriedInOrder(t *testing.T) {
	p, m := look()
	status := &garage.Status{Nodes: []garage.Node{{ID: "s", IsUp: true, Addr: "10.0.0.1:3901"}, {ID: "g", IsUp: true}, {ID: "down"}}}
	have := &garage.Layout{Roles: []garage.Role{
		{ID: "s", Capacity: new(int64(1)), Tags: []string{"rpc-address:tagged:1", "far-storage-12-cycle-0"}}, {ID: "g", Tags: []string{"far-gateway-3"}},
	}}
	templates := v1beta2.RemoteConnection{StorageRPCEndpointTemplate: "s-{ordinal}:1", GatewayRPCEndpointTemplate: "g-{ordinal}:1"}
	assert.Equal(t, []peer{
		{"s", []string{"s-12:1", "tagged:1", "10.0.0.1:3901", "[fd00::9]:3901"}},
		{"g", []string{"g-3:1", "[fd00::9]:3901"}},
	}, p.peersOf(garage.New(garage.Config{Endpoint: "http://[fd00::9]:3903"}), status, have, templates, func(*garage.Role) bool { return true }))

	m.pod.Status.PodIP = "fd00::1"
	m.pod.Spec.Containers = []corev1.Container{{Name: topology.Container, Ports: []corev1.ContainerPort{{Name: "rpc", ContainerPort: 4901}}}}
	assert.Equal(t, "[fd00::1]:4901", m.address())
	m.node.Spec.External = &v1beta1.ExternalNode{Address: "[fd00::2]", Port: 5901}
	assert.Equal(t, "[fd00::2]:5901", m.address())
}

func TestNoPeerIsDialledWhileItsFactorCouldStillBeLearnt(t *testing.T) {
	answering := func(code, factor int) *garage.Client {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(code)
			fmt.Fprintln(w, "garage_replication_factor", factor)
		}))
		t.Cleanup(server.Close)
		return garage.New(garage.Config{Endpoint: server.URL})
	}
	for code, want := range map[int]string{200: reason.FactorMismatch, 503: reason.GarageUnreachable, 403: "", 404: ""} {
		p, m := look()
		m.client, m.id = answering(200, 3), m.info.NodeID
		err := p.checkFactor(t.Context(), answering(code, 1), []peer{{id: "far"}}, "the other")
		assert.True(t, err == nil && want == "" || fault.Is(err, want), "%d: %v", code, err)
	}
}

func TestSitesThatStartedApartAreMergedByOneOfThem(t *testing.T) {
	p, _ := look()
	theirs := garage.Role{ID: "t", Zone: "west", Capacity: new(int64(1024))}
	other := &remote{spec: v1beta2.RemoteCluster{Zone: "west"}, layout: &garage.Layout{Version: 1, Roles: []garage.Role{theirs, {ID: "dead", Zone: "west"}}}}
	p.cluster.Spec.Zone, p.remotes, p.status.Nodes = "east", []*remote{other}, []garage.Node{{ID: "t", IsUp: true}}
	if imports := p.imports(); assert.Len(t, imports, 1) {
		assert.Equal(t, theirs, imports[0].Role)
	}
	p.cluster.Spec.Zone = "zurich"
	assert.Empty(t, p.imports(), "the site whose zone sorts first does it")
	p.cluster.Spec.Zone, p.layout.Version = "east", 2
	assert.Empty(t, p.imports(), "an older layout may hold a role that has since been drained")
}

func TestAGatewaysRoleIsStaleAfterTenMinutes(t *testing.T) {
	p, _ := look()
	role := &garage.Role{ID: "g", Zone: v1beta2.DefaultZone, Tags: []string{"cluster:c/ns"}}
	p.now, p.downSince = time.Unix(599, 0), map[string]time.Time{"g": time.Unix(0, 0)}
	assert.False(t, p.isTombstone(role))
	p.now = time.Unix(600, 0)
	assert.True(t, p.isTombstone(role))
	role.Capacity = new(int64(1024))
	assert.False(t, p.isTombstone(role), "a storage role never is")
}

func TestANamesakesRoleStaysUntilItsNodeIsLongDown(t *testing.T) {
	p, _ := look()
	role := &garage.Role{ID: "g", Zone: v1beta2.DefaultZone, Tags: []string{"cluster:c/ns", "cluster-uid:other"}}
	assert.False(t, p.mayRemove(role))
	p.now, p.downSince = time.Unix(600, 0), map[string]time.Time{"g": time.Unix(0, 0)}
	assert.True(t, p.mayRemove(role))
	p.downSince, role.Tags[1] = nil, "cluster-uid:uid"
	assert.True(t, p.mayRemove(role))
}

func TestWorkerSettings(t *testing.T) {
	p, _ := look()
	p.cluster.Spec.Workers = &v1beta2.Workers{ResyncTranquility: new(int32(0)), ScrubTranquility: new(int32(8))}
	assert.Equal(t, map[string]string{"resync-tranquility": "0", "scrub-tranquility": "8"}, p.wantedVariables())
}

func TestFreeSpaceIsSteady(t *testing.T) {
	was := resource.NewQuantity(500, resource.BinarySI)
	assert.Same(t, was, steady(was, garage.Space{Available: 491, Total: 1000}))
	assert.EqualValues(t, 490, steady(was, garage.Space{Available: 490, Total: 1000}).Value())
}

func TestSettingsThatAnOlderGarageIgnoresAreNamed(t *testing.T) {
	cluster := &v1beta2.GarageCluster{Spec: v1beta2.GarageClusterSpec{Blocks: &v1beta2.Blocks{MaxConcurrentReads: new(1), MaxConcurrentWritesPerRequest: new(1)}}}
	assert.Equal(t, "spec.blocks.maxConcurrentWritesPerRequest needs Garage 2.2.0, and v2.1.0 is running; change the image, or remove the setting",
		ignoredSettings(cluster, v1beta2.BuildInfo{Version: "v2.1.0"}))
	assert.Empty(t, ignoredSettings(cluster, v1beta2.BuildInfo{Version: "v2.3.0"}))
	assert.Empty(t, ignoredSettings(cluster, v1beta2.BuildInfo{Version: "git:23647ad-modified"}))

	cluster = &v1beta2.GarageCluster{Spec: v1beta2.GarageClusterSpec{Admin: &v1beta2.Admin{TraceSink: "http://collector:4317"}}}
	assert.Contains(t, ignoredSettings(cluster, v1beta2.BuildInfo{Features: []string{"k2v"}}), "spec.admin.traceSink needs a build with telemetry-otlp")
	assert.Empty(t, ignoredSettings(cluster, v1beta2.BuildInfo{Features: []string{"k2v", "telemetry-otlp"}}))
	assert.Empty(t, ignoredSettings(cluster, v1beta2.BuildInfo{}))
}

func TestGoodNewsIsTakenBackWhileNoNodeAnswers(t *testing.T) {
	s := v1beta2.GarageClusterStatus{
		Health:       &v1beta2.Health{Status: "healthy", Healthy: true, Available: true, StorageNodes: 3, StorageNodesOK: 3, Partitions: 256, PartitionsAllOK: 256},
		StorageStats: &v1beta2.StorageStats{TotalPartitions: 256, HealthyPartitions: 256},
		Nodes:        []v1beta2.NodeStatus{{NodeID: "n", Connected: true}},
	}
	status.Set(&s.Conditions, 1, core.ConditionQuorumAtRisk, false, reason.AllPartitionsQuorate, "")
	describeSilence(&s, 1)
	assert.True(t, meta.IsStatusConditionTrue(s.Conditions, core.ConditionQuorumAtRisk))
	s.Conditions = nil
	assert.Equal(t, v1beta2.GarageClusterStatus{
		Health:       &v1beta2.Health{Status: garage.Unavailable, StorageNodes: 3, Partitions: 256},
		StorageStats: &v1beta2.StorageStats{TotalPartitions: 256},
		Nodes:        []v1beta2.NodeStatus{{NodeID: "n"}},
	}, s)
}
