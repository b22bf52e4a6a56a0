// Package handle reports on the Garage behind each management handle.
package handle

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

const probeEvery = 30 * time.Second

type handler struct {
	env   *service.Env
	sites *connection.Registry
	queue *work.Queue
}

// Loop returns the loop that writes ManagementHandleReady and the Garage side of a handle's status.
func Loop(env *service.Env, sites *connection.Registry, changes *connection.Changes) work.Loop {
	h := handler{env, sites, work.NewQueue("Handle")}
	changes.OnChange(h.queue.Add)
	return work.Loop{Queue: h.queue, Workers: 4, Handle: h.handle}
}

func (h handler) handle(ctx context.Context, ref kube.Ref) error {
	cluster, err := catalog.Cluster.Get(ctx, h.env.Kube, ref)
	if err != nil || cluster == nil || cluster.Object.Shape() != v1beta2.ShapeHandle {
		return err
	}
	found, outcome := h.sites.Probe(ctx, ref)
	if fault.Is(outcome, fault.ReasonReconcileFailed) || ctx.Err() != nil {
		return outcome
	}
	before := cluster.Object.Status.Conditions
	if err := cluster.MergeStatus(ctx, func(c *v1beta2.GarageCluster) { report(c, found, outcome) }); err != nil {
		return err
	}
	h.env.WarnOnChange(ctx, cluster, before, cluster.Object.Status.Conditions, core.ConditionManagementHandleReady, metav1.ConditionFalse)
	h.queue.After(ref, probeEvery)
	return outcome
}

func report(c *v1beta2.GarageCluster, found *connection.Site, outcome error) {
	s := &c.Status
	if outcome == nil {
		status.Set(&s.Conditions, c.Generation, core.ConditionManagementHandleReady, true, reason.Connected, "Garage answers at "+found.AdminURL)
	} else {
		status.Set(&s.Conditions, c.Generation, core.ConditionManagementHandleReady, false, fault.Of(outcome).Reason, outcome.Error())
	}
	if found == nil {
		s.Health = nil
		return
	}
	s.Health = found.Health.Reported()
	s.Endpoints = &v1beta2.Endpoints{Admin: found.AdminURL, S3: found.S3.Public}
	s.S3Region, s.LayoutVersion, s.TotalNodes = found.S3.Region, found.Status.LayoutVersion, len(found.Status.Nodes)
	if found.Status.Node(s.GarageID).ID == "" { // Any member will do, so keep the one we have.
		s.GarageID = found.Status.Nodes[0].ID
	}
	s.Nodes = nil
	for _, n := range found.Status.Nodes {
		s.Nodes = append(s.Nodes, nodeStatus(n))
		if n.GarageVersion != "" {
			s.BuildInfo = &v1beta2.BuildInfo{Version: n.GarageVersion}
		}
	}
}

// nodeStatus leaves out free space, which would make the status change at rest.
func nodeStatus(n garage.Node) v1beta2.NodeStatus {
	node := v1beta2.NodeStatus{NodeID: n.ID, Connected: n.IsUp, Version: n.GarageVersion}
	if n.Role != nil {
		node.Zone, node.Gateway, node.Tier = n.Role.Zone, true, core.TierGateway
	}
	if n.Role.Stores() {
		node.Gateway, node.Tier, node.Capacity = false, core.TierStorage, resource.NewQuantity(*n.Role.Capacity, resource.BinarySI)
	}
	return node
}
