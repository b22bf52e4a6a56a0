package node

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/layout"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// joinedSite is a survey of one node whose role has other tags than its spec asks for, as a Writer would give it.
func joinedSite() (*Survey, *Member) {
	s, m := renewed()
	m.Info.NodeID = m.ID
	s.Cluster.Spec.Storage = &v1beta2.StorageTier{}
	s.Cluster.Spec.Replication = &v1beta2.Replication{Factor: 1}
	s.Status.Nodes, s.History = []layout.Node{{ID: m.ID, IsUp: true}}, &layout.History{}
	return s, m
}

func TestAFollowerTakesNoStepOnTheLayoutAndSaysWhatItNeeds(t *testing.T) {
	for want, arrange := range map[string]func(*Survey, *Member){
		"":                        func(*Survey, *Member) {},
		reason.NodesWithoutRole:   func(s *Survey, _ *Member) { s.Layout.Roles = nil },
		reason.PendingRoleRemoval: func(_ *Survey, m *Member) { m.Node.Annotations[core.AnnotationDrain] = "true" },
		reason.ReplicationChange: func(s *Survey, _ *Member) {
			s.Cluster.Spec.Replication.ZoneRedundancyMode = v1beta2.ZoneRedundancyAtLeast
			s.Cluster.Spec.Replication.ZoneRedundancyMinZones = new(1)
		},
	} {
		for _, follow := range []func(*Survey){
			func(s *Survey) {
				s.Cluster.Spec.LayoutManagement = &v1beta2.LayoutManagement{SiteRole: v1beta2.SiteFollower}
			},
			func(s *Survey) { s.Upstream = &Upstream{Follows: true} },
		} {
			s, m := joinedSite()
			arrange(s, m)
			s.Cluster.Status.OwnStagedChanges = []string{"left from its time as a Writer"}
			dialled := []Taken{{Step: Connect{}}}
			steps, _ := s.membershipSteps(dialled)
			assert.NotEmpty(t, steps, "a Writer has something to do")
			assert.Nil(t, s.AwaitedFromWriter())

			follow(s)
			steps, unwritten := s.membershipSteps(dialled)
			assert.Empty(t, steps, want)
			assert.Equal(t, want, optional.OrZero(s.AwaitedFromWriter()).Reason)
			assert.Equal(t, want != "" && want != reason.ReplicationChange, unwritten != nil, "only roles hold up Ready")
		}
	}
}

func TestAFollowersNodeRunsUntilTheWriterHasRemovedItsRole(t *testing.T) {
	w := newFleet(3)
	w.Spec.LayoutManagement = &v1beta2.LayoutManagement{SiteRole: v1beta2.SiteFollower}
	node := w.nodes[2]
	node.DeletionTimestamp, node.Status.Drained = &metav1.Time{}, &v1beta1.DrainEvidence{NodeID: "2"}
	assert.False(t, Stopping(w.GarageCluster, node))
	node.Status.InLayout = false
	assert.True(t, Stopping(w.GarageCluster, node))
}

func TestNothingIsChangedOnceANodeReportsGarage3(t *testing.T) {
	for name, report := range map[string]func(*Survey, *Member){
		"a Pod":               func(_ *Survey, m *Member) { m.Info.GarageVersion = "v3.0.0-beta1" },
		"another site's node": func(s *Survey, _ *Member) { s.Status.Nodes[0].GarageVersion = "cargo:3.0.0" },
	} {
		s, m := joinedSite()
		s.Cluster.DeletionTimestamp = &metav1.Time{} // Nothing else stops a cluster that is being deleted.
		assert.True(t, s.MayAct())
		report(s, m)
		decision := Plan(s, nil)
		assert.False(t, s.MayAct(), name)
		assert.Empty(t, decision.Steps, name)
		assert.True(t, fault.Is(decision.Outcome, reason.UnsupportedGarageVersion), name)
	}
}
