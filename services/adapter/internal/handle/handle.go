// Package handle reports on the Garage behind each management handle.
package handle

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/layout"
	"github.com/pitcrew/pitcrew/services/internal/model/problem"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

const probeEvery = 30 * time.Second

type liveCluster = kube.Live[v1beta2.GarageCluster]

type handler struct {
	env         *service.Env
	connections *connection.Registry
	queue       *work.Queue
}

// Loop returns the loop that writes ManagementHandleReady and the Garage side of a handle's status.
func Loop(env *service.Env, connections *connection.Registry, changes *connection.Changes) work.Loop {
	h := handler{env, connections, work.NewQueue("Handle")}
	changes.OnChange(h.queue.Add)
	pass := reconcile.Handler[v1beta2.GarageCluster, findings]{
		Client:   env.Kube,
		Resource: catalog.Cluster,
		Skip:     func(c *v1beta2.GarageCluster) bool { return c.Shape() != v1beta2.ShapeHandle },
		Converge: h.probe,
		Report:   h.report,
	}
	return connection.ClusterLoop(h.queue, pass.Handle)
}

// findings is what a probe has found.
type findings struct {
	// conn is nil if Garage did not answer, or is not the handle's.
	conn *connection.Connection
	// scope is nil if Garage was not asked about the token, or did not answer.
	scope *tokenScope
}

func (h handler) probe(ctx context.Context, live *liveCluster) (findings, error) {
	conn, err := h.connections.Probe(ctx, live.Ref())
	found := findings{conn: conn}
	if err == nil {
		found.scope = h.readScope(ctx, live.Ref().Namespace, conn)
	}
	return found, err
}

func (h handler) report(ctx context.Context, live *liveCluster, found findings, outcome error) error {
	if fault.Is(outcome, reason.ReconcileFailed) || ctx.Err() != nil {
		return nil // Trouble with Kubernetes, or a shutdown, says nothing about Garage.
	}
	before := live.Object.Status.Conditions
	err := live.MergeStatus(ctx, func(c *v1beta2.GarageCluster) {
		describe(c, found.conn, outcome)
		describeScope(c, found.scope, outcome)
	})
	if err != nil {
		return err
	}
	after := live.Object.Status.Conditions
	h.env.WarnOnChange(ctx, live, before, after, core.ConditionManagementHandleReady, metav1.ConditionFalse)
	h.env.WarnOnChange(ctx, live, before, after, conditionTokenScopeComplete, metav1.ConditionFalse)
	if outcome == nil {
		h.queue.After(live.Ref(), probeEvery)
	}
	return nil
}

func describe(c *v1beta2.GarageCluster, found *connection.Connection, outcome error) {
	s := &c.Status
	if outcome == nil {
		status.Set(&s.Conditions, c.Generation, core.ConditionManagementHandleReady, true, reason.Connected,
			"Garage answers at "+found.AdminURL)
	} else {
		status.Set(&s.Conditions, c.Generation, core.ConditionManagementHandleReady, false, fault.Of(outcome).Reason,
			outcome.Error())
	}
	problem.Record(&s.Problems, core.ConditionManagementHandleReady, outcome)
	if found == nil {
		s.Health = nil
		return
	}
	s.Health = found.Health.Reported()
	s.Endpoints = &v1beta2.Endpoints{Admin: found.AdminURL, S3: found.S3.Public}
	s.S3Region, s.LayoutVersion, s.TotalNodes = found.S3.Region, found.Status.LayoutVersion, len(found.Status.Nodes)
	if found.Status.Node(s.GarageID).ID == "" { // Any node's id will do, so it changes only when that node leaves.
		s.GarageID = found.Status.Nodes[0].ID
	}
	s.Nodes = nil
	var version string
	for _, n := range found.Status.Nodes {
		s.Nodes = append(s.Nodes, nodeStatus(n))
		if n.GarageVersion != "" && connection.CheckVersion(version) == nil { // One that is too new must show.
			version = n.GarageVersion
			s.BuildInfo = &v1beta2.BuildInfo{Version: version}
		}
	}
}

// nodeStatus leaves out free space, which would make the status change at rest.
func nodeStatus(n layout.Node) v1beta2.NodeStatus {
	node := v1beta2.NodeStatus{NodeID: n.ID, Connected: n.IsUp, Version: n.GarageVersion}
	if n.Role != nil {
		node.Zone, node.Gateway, node.Tier = n.Role.Zone, true, core.TierGateway
	}
	if n.Role.Stores() {
		node.Gateway, node.Tier, node.Capacity = false, core.TierStorage,
			resource.NewQuantity(*n.Role.Capacity, resource.BinarySI)
	}
	return node
}
