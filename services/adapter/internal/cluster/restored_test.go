package cluster

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/layout"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

func TestAnEarlierClustersLayoutIsNotChangedUntilEveryStorageNodeHasAnswered(t *testing.T) {
	p, _ := look()
	late := &member{name: "late", node: &v1beta1.GarageNode{}}
	p.members = append(p.members, late)
	assert.Contains(t, optional.OrZero(p.mayChange(layout.Change{})).Cause, "late may hold a newer one")

	late.node.Annotations = map[string]string{core.AnnotationDrain: "true"}
	assert.Nil(t, p.mayChange(layout.Change{}), "one that is leaving need not")
	late.node.Annotations, p.layout.Roles[0].Tags = nil, []string{"cluster:c/ns", "cluster-uid:uid"}
	assert.Nil(t, p.mayChange(layout.Change{}), "nor any, once the layout is this cluster's")
}

func TestANewUIDAloneMakesNoVersionWhileAStorageNodeIsDown(t *testing.T) {
	p, m := look()
	p.live, m.node.Spec.Capacity = &kube.Live[v1beta2.GarageCluster]{Object: p.cluster}, resource.NewQuantity(1024, resource.BinarySI)
	p.layout.Roles[0].Tags = []string{"cluster:c/ns", "cluster-uid:earlier", "tier:storage"}
	p.layout.Roles = append(p.layout.Roles, garage.Role{ID: "absent", Capacity: new(int64(1))})
	p.status.Nodes = []garage.Node{{ID: "old", IsUp: true}, {ID: "absent"}}
	assert.Equal(t, layout.Hold, p.fateOf(m))

	m.zone = "elsewhere"
	assert.Equal(t, layout.Serve, p.fateOf(m), "a change that was asked for does")
	m.zone, p.status.Nodes[1].IsUp = "z", true
	assert.Equal(t, layout.Serve, p.fateOf(m))
}

func TestTheSourceOfAForgottenDrainIsMissedAndNeverRemoved(t *testing.T) {
	p, _ := look()
	source := garage.Role{ID: "source", Zone: v1beta2.DefaultZone, Tags: []string{"cluster:c/ns", "tier:storage"}}
	p.layout.Roles = append(p.layout.Roles, source)
	p.now, p.downSince = time.Unix(600, 0), map[string]time.Time{"source": time.Unix(0, 0)}
	assert.Equal(t, reason.UnclaimedRole, optional.OrZero(p.deadStorage()).Reason)
	assert.False(t, p.isTombstone(&source))
}
