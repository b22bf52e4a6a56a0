// Package cluster is the adapter's side of clusters and nodes. It learns each Pod's identity, connects the nodes, is the
// one writer of the layout, proves drains, runs the operation annotations, and reports what Garage says.
//
// It makes nothing in Kubernetes and stops no Pod: the reconciler does, on the evidence written here.
package cluster

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/layout"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

const (
	// Garage sends no events, so it is polled: quickly while something moves, and less often the longer that takes.
	quickestPoll = 500 * time.Millisecond
	slowestPoll  = 5 * time.Second
	restingPoll  = 20 * time.Second

	// probeTimeout is for calls that a pass can do without.
	probeTimeout = 5 * time.Second
)

// handler makes one pass over a cluster and all its nodes.
type handler struct {
	env         *service.Env
	queue       *work.Queue
	connections *connection.Registry

	mu       sync.Mutex
	memories map[kube.Ref]*memory
}

// pass is what one look at a cluster has found so far.
type pass struct {
	*handler
	*memory
	now     time.Time
	live    *kube.Live[v1beta2.GarageCluster]
	cluster *v1beta2.GarageCluster
	nodes   []*v1beta1.GarageNode
	members []*member
	remotes []*remote
	clients *connection.Resolver
	// recalled means that what the members see is from a pass a few seconds ago.
	recalled bool

	// lead is the node that is asked about the whole cluster, and takes all layout writes.
	lead    *garage.Client
	status  *garage.Status
	layout  *garage.Layout
	history *garage.History
	health  *garage.Health
	workers map[string][]garage.Worker

	// drain says what the drain in flight waits for.
	drain *fault.Fault
}

func (h *handler) skeleton() reconcile.Handler[v1beta2.GarageCluster, *pass] {
	return reconcile.Handler[v1beta2.GarageCluster, *pass]{
		Client:   h.env.Kube,
		Resource: catalog.Cluster,
		Missing: func(_ context.Context, ref kube.Ref) error {
			h.forget(ref)
			return nil
		},
		Skip:     func(c *v1beta2.GarageCluster) bool { return topology.UnfinishedOperation(c) != "" },
		Converge: h.converge,
		Report:   h.report,
	}
}

// converge brings a cluster's Garage one step closer to its spec. It returns no pass if it has not looked at Garage.
func (h *handler) converge(ctx context.Context, live *kube.Live[v1beta2.GarageCluster]) (*pass, error) {
	p := &pass{
		handler: h, memory: h.recall(live.Ref(), live.Object.UID), now: time.Now(),
		live: live, cluster: live.Object, clients: h.connections.ForNodes(live.Object.Namespace),
	}
	if err := p.loadMembers(ctx); err != nil || p.idle() {
		return nil, err
	}
	return p, p.converge(ctx)
}

// report writes the statuses, and then serves the operation annotations, whose results it must not overwrite.
func (h *handler) report(ctx context.Context, live *kube.Live[v1beta2.GarageCluster], p *pass, outcome error) error {
	if p == nil {
		return nil
	}
	if err := p.report(ctx, outcome); err != nil {
		return err
	}
	if p.mayAct() {
		if err := errors.Join(p.setWorkers(ctx), p.runOperations(ctx)); err != nil {
			h.queue.After(live.Ref(), p.nextPoll(outcome)) // A drain must not wait for an operation that keeps failing.
			return err
		}
	}
	if outcome != nil && fault.Of(outcome).Class == fault.ClassWaiting {
		return fault.Of(outcome).After(p.nextPoll(outcome))
	}
	// Garage sends no events, so its health is polled even while the queue backs off from a failure.
	if outcome == nil || fault.Of(outcome).Class == fault.ClassTransient {
		h.queue.After(live.Ref(), p.nextPoll(outcome))
	}
	return nil
}

// idle reports whether there is nothing to look at: a handle with no nodes and no request, or no Pod ever.
func (p *pass) idle() bool {
	asked := slices.ContainsFunc(operationAnnotations, func(name string) bool { return p.cluster.Annotations[name] != "" })
	return len(p.members) == 0 && !asked && (p.cluster.Shape() == v1beta2.ShapeHandle || p.cluster.Status.Health == nil)
}

// converge returns nil once all members see one another and have synced the layout that they should have.
func (p *pass) converge(ctx context.Context) error {
	if err := p.observe(ctx); err != nil {
		return err
	}
	if err := p.identify(ctx); err != nil {
		return err
	}
	p.observeRemotes(ctx)
	if !p.mayAct() {
		return p.unfinished()
	}
	if err := p.connect(ctx); err != nil {
		return err
	}
	unwritten := p.writeLayout(ctx)
	if !status.Reportable(unwritten) {
		return unwritten
	}
	if err := p.advanceDrain(ctx, unwritten); err != nil {
		return err
	}
	if unwritten != nil {
		return unwritten
	}
	return p.unfinished()
}

// mayAct reports whether this pass may write to Garage. Suspension never holds up a deletion.
func (p *pass) mayAct() bool {
	deleting := p.live.Deleting()
	for _, node := range p.nodes {
		deleting = deleting || node.DeletionTimestamp != nil
	}
	return p.lead != nil && (p.live.Deleting() || len(validate.Cluster(p.cluster)) == 0) && (deleting || !p.cluster.Suspended())
}

func (p *pass) settled() bool { return len(layout.Unsettled(p.history, p.status)) == 0 }

func (p *pass) nextPoll(outcome error) time.Duration {
	situation := ""
	for _, err := range []error{outcome, asError(p.drain)} {
		if err != nil {
			situation += err.Error()
		}
	}
	for _, m := range p.members {
		if m.starting() {
			situation += m.name
		}
	}
	if situation != p.situation {
		p.situation, p.situationSince = situation, p.now
	}
	if situation == "" {
		return restingPoll
	}
	return min(max(quickestPoll, p.now.Sub(p.situationSince)/5), slowestPoll)
}

// asError keeps a nil fault from becoming an error that is not nil.
func asError(f *fault.Fault) error {
	if f == nil {
		return nil
	}
	return f
}

// each runs do on all items at once, so that one node that hangs costs one timeout.
func each[T any](items []T, do func(T)) {
	var running sync.WaitGroup
	for _, item := range items {
		running.Go(func() { do(item) })
	}
	running.Wait()
}
