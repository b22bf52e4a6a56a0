package cluster

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	nodemodel "github.com/pitcrew/pitcrew/services/internal/model/node"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// edgeGrace is how long the deletion of an edge waits for its roles to be removed from a Garage that may be gone.
const edgeGrace = 2 * time.Minute

// destroy takes a deleted cluster apart. It leaves buckets, keys and, but for an edge's roles, the layout alone.
func (p *planner) destroy() ([]step, error) {
	c := p.cluster
	finish := do(finalizerRemoval[v1beta2.GarageCluster]{catalog.Cluster, c.Name, core.FinalizerCluster})
	headless := p.services.get(c.Name + "-headless")
	orphaned := headless != nil && metav1.GetControllerOf(headless) == nil
	if orphaned || slices.Contains(c.Finalizers, metav1.FinalizerOrphanDependents) {
		return finish, nil // With --cascade=orphan, everything is to keep running.
	}
	if c.Spec.Storage != nil && c.Federated() && c.Spec.DeletionPolicy == "" {
		return nil, fault.Terminal(reason.DeletionPolicyRequired,
			"other sites share this one's layout, and spec.deletionPolicy is not set",
			"set it to Drain to move the data to them first, or to Destroy")
	}
	if err := p.awaitWriter(); err != nil {
		return nil, err
	}
	steps, err := p.awaitEdgeRoles()
	if err != nil {
		return nil, err
	}
	for _, node := range p.nodes {
		steps = slices.Concat(steps, p.release(nodemodel.ReleaseWithCluster(c, node)), remove(catalog.Node, node))
	}
	closing, err := p.closePools()
	if err != nil {
		return append(steps, closing...), err
	}
	return slices.Concat(steps, closing, finish), nil
}

// awaitWriter keeps a Follower's Pods running for as long as the Writer counts on them.
func (p *planner) awaitWriter() error {
	for _, u := range p.units {
		if p.cluster.Follows() && u.Node.Status.InLayout && topology.Running(u.Pod) {
			return fault.Waiting(reason.PendingRoleRemoval, "the layout still has a role for "+u.Node.Name,
				"drain it at the Writer; unless spec.deletionPolicy is Drain, its Pod stops as that drain begins, "+
					"which loses what only it holds; if the Writer is gone, set spec.layoutManagement.siteRole to Writer").After(recheck)
		}
	}
	return nil
}

func (p *planner) awaitEdgeRoles() ([]step, error) {
	c := p.cluster
	layout := optional.OrZero(meta.FindStatusCondition(c.Status.Conditions, topology.ConditionLayoutReady))
	switch {
	case c.Shape() != v1beta2.ShapeEdge || c.Status.LayoutVersion == 0 || layout.Reason == reason.RolesRemoved:
		return nil, nil
	case targetName(c) != "" && (p.target == nil || p.target.DeletionTimestamp != nil):
		return nil, nil
	case p.now.Sub(c.DeletionTimestamp.Time) < edgeGrace:
		return nil, fault.Waiting(reason.Deleting, "waiting for the gateways' roles to be removed from the layout", "").
			After(recheck)
	}
	return do(warning{reason.RolesLeftBehind, fmt.Sprintf(
		"the roles tagged %s may still be in the layout (%s); remove them with `garage layout remove`",
		topology.ClusterTag(c.Namespace, c.Name), layout.Message)}), nil
}

// closePools stops every pool, and waits until their directories are released.
func (p *planner) closePools() (steps []step, waiting error) {
	pools := sets.New[string]()
	for _, pool := range p.cluster.Pools() { // Deletion in the foreground takes the DaemonSets first.
		pools.Insert(pool.Name)
	}
	for _, set := range p.daemonSets {
		pools.Insert(poolOf(set))
	}
	for _, pool := range sets.List(pools) {
		for _, host := range p.hosts {
			steps = append(steps, p.deactivate(pool, host.Name)...)
		}
		if p.occupies(pool, "") {
			cause := fmt.Sprintf("waiting for the Pods of pool %s to stop", pool)
			waiting = fault.Waiting(reason.Deleting, cause, "").After(recheck)
		}
	}
	return steps, waiting
}
