// Package cluster is the reconciler's side of clusters and nodes. It makes everything that they need in Kubernetes,
// claims their long operations, stops and replaces their Pods, and says whether they are Ready.
//
// It never calls Garage. What it knows of Garage is what the adapter has written in status, and every pass reads that
// live, so nothing is taken away on the word of the feed.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/problem"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/render"
)

const (
	// recheck is for obstacles whose end sends no event, such as a Service that is not ours.
	recheck = 10 * time.Second
	// resync bounds how long drift lasts in what is not watched whole, such as a Pod template.
	resync = 5 * time.Minute
)

// Settings are the reconciler's flags.
type Settings struct {
	// ClusterDomain is the DNS suffix of Services.
	ClusterDomain string
	// DefaultImage runs where a spec names no image.
	DefaultImage string
	// Kubelet is whether Pods can run at all.
	Kubelet bool
}

type handler struct {
	Settings
	env   *service.Env
	queue *work.Queue
}

// pass is one look at a cluster and everything that belongs to it.
type pass struct {
	*handler
	live *kube.Live[v1beta2.GarageCluster]
	c    render.Cluster

	nodes        objects[v1beta1.GarageNode]
	pods         objects[corev1.Pod]
	statefulSets objects[appsv1.StatefulSet]
	daemonSets   objects[appsv1.DaemonSet]
	claims       objects[corev1.PersistentVolumeClaim]
	services     objects[corev1.Service]
	budgets      objects[policyv1.PodDisruptionBudget]
	configMaps   objects[corev1.ConfigMap]
	secrets      objects[corev1.Secret]
	hosts        objects[corev1.Node]

	// wanted holds each node's StatefulSet as its spec renders. It is nil until that is known.
	wanted map[string]*appsv1.StatefulSet
	// configs names the revisions of garage.toml that are wanted.
	configs []string
	// modes holds the consistency mode of each revision that has been parsed.
	modes map[render.Config]string
	findings
}

// findings are what a pass has come across that holds up one part of the cluster and not the rest.
type findings struct {
	obstacles    []error
	nodeTroubles map[string]error
	cycles       map[string]*fault.Fault
	surplus      []*v1beta1.GarageNode
	// Each of these is nil while its subject is in order.
	scaleDown, drain, rollout, pools, endpoint, monitor *fault.Fault
}

func (h *handler) skeleton() reconcile.Handler[v1beta2.GarageCluster, *pass] {
	return reconcile.Handler[v1beta2.GarageCluster, *pass]{
		Client: h.env.Kube, Resource: catalog.Cluster, Missing: h.missing, Converge: h.converge, Report: h.report,
	}
}

func (h *handler) newPass(ctx context.Context, cluster kube.Ref) (*pass, error) {
	nodes, err := list(ctx, h.env.Kube, catalog.Node, cluster.Namespace, "")
	if err != nil {
		return nil, err
	}
	nodes.keep(func(node *v1beta1.GarageNode) bool { return node.Cluster() == cluster })
	found := findings{nodeTroubles: map[string]error{}, cycles: map[string]*fault.Fault{}}
	return &pass{handler: h, nodes: nodes, modes: map[render.Config]string{}, findings: found}, nil
}

func (h *handler) missing(ctx context.Context, cluster kube.Ref) error {
	p, err := h.newPass(ctx, cluster)
	if err != nil {
		return err
	}
	return p.reportOrphans(ctx, cluster)
}

// converge returns no pass if there is nothing to report: the cluster could not be read, is held back, or is gone.
func (h *handler) converge(ctx context.Context, live *kube.Live[v1beta2.GarageCluster]) (*pass, error) {
	p, err := h.newPass(ctx, live.Ref())
	if err != nil {
		return nil, err
	}
	p.live = live
	if operation := topology.UnfinishedOperation(live.Object); operation != "" && !live.Deleting() {
		return nil, p.holdBack(ctx, operation)
	}
	p.c = render.Cluster{GarageCluster: live.Object, DefaultImage: h.DefaultImage, Addresses: live.Object.Status.PublicAddresses}
	if err := p.load(ctx); err != nil {
		return nil, err
	}
	if !live.Deleting() || topology.DrainsSite(live.Object) && !p.siteDrained() {
		return p, p.converge(ctx)
	}
	if err := p.destroy(ctx); err != nil {
		return p, err
	}
	return nil, nil
}

func (h *handler) report(ctx context.Context, live *kube.Live[v1beta2.GarageCluster], p *pass, outcome error) error {
	if p == nil {
		return nil
	}
	if err := p.report(ctx, outcome); err != nil {
		return err
	}
	if outcome == nil || fault.Of(outcome).Class != fault.ClassTerminal {
		h.queue.After(live.Ref(), resync)
	}
	failures := slices.AppendSeq(append([]error{outcome}, p.obstacles...), maps.Values(p.nodeTroubles))
	if p.monitor != nil {
		failures = append(failures, p.monitor)
	}
	return soonest(failures)
}

// holdBack writes the standard conditions and nothing else, since the rest of the status is garage-operator's record of its work.
func (p *pass) holdBack(ctx context.Context, operation string) error {
	blocked := fault.Waiting(reason.TakeoverBlocked, "garage-operator was in the middle of "+operation, "start it again and let it finish")
	return cmp.Or[error](p.live.PatchStatus(ctx, func(c *v1beta2.GarageCluster) {
		problem.Conclude(&c.Status.Conditions, &c.Status.Problems, c.Generation, blocked, "", "")
	}), blocked)
}

// soonest returns the failure that the work queue would try again first, or nil if there is none.
func soonest(failures []error) error {
	var found error
	for _, failure := range failures {
		if apierrors.HasStatusCause(failure, corev1.NamespaceTerminatingCause) { // The cluster is about to go too.
			failure = fault.Waiting(reason.Deleting, failure.Error(), "")
		}
		if failure != nil && (found == nil || fault.Sooner(failure, found)) {
			found = failure
		}
	}
	return found
}

func (p *pass) load(ctx context.Context) error {
	if p.c.Shape() == v1beta2.ShapeHandle {
		return nil
	}
	client, namespace, selector := p.env.Kube, p.c.Namespace, topology.ClusterLabels(p.c.Name).String()
	var errs [9]error
	p.pods, errs[0] = list(ctx, client, kube.Pod, namespace, selector)
	p.statefulSets, errs[1] = list(ctx, client, kube.StatefulSet, namespace, selector)
	p.daemonSets, errs[2] = list(ctx, client, kube.DaemonSet, namespace, selector)
	p.claims, errs[3] = list(ctx, client, kube.Claim, namespace, selector)
	p.services, errs[4] = list(ctx, client, kube.Service, namespace, selector)
	p.budgets, errs[5] = list(ctx, client, kube.DisruptionBudget, namespace, selector)
	p.configMaps, errs[6] = list(ctx, client, kube.ConfigMap, namespace, selector)
	p.secrets, errs[7] = list(ctx, client, kube.Secret, namespace, selector)
	if len(p.c.Pools()) > 0 || len(p.daemonSets) > 0 {
		p.hosts, errs[8] = list(ctx, client, kube.Node, "", "")
	}
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	return p.loadExistingClaims(ctx)
}

// converge runs the steps in order. Those that let a node go come first: they need no Secret, and no valid spec.
func (p *pass) converge(ctx context.Context) error {
	steps := []func(context.Context) error{p.guardNodes, p.claimDrain, p.finalizeNodes}
	if p.c.Shape() != v1beta2.ShapeHandle {
		steps = append(steps, p.admit, p.guardEngine, p.loadCredentials, p.fillSlots, p.fillPools, p.cycleNodes, p.retireNodes,
			p.ensureServices, p.ensureBudgets, p.ensureMonitor, p.ensureWorkloads, p.steerTraffic, p.prune)
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// admit says why nothing should be made or changed for the cluster as it stands.
func (p *pass) admit(ctx context.Context) error {
	if err := fault.Invalid(validate.Cluster(p.live.Object)); err != nil {
		return err
	}
	if !p.Kubelet {
		return fault.Terminal(reason.NoKubelet, "this cluster needs Pods, and this Kubernetes has no kubelet to run them",
			"reach a running Garage with spec.connectTo, or install Pitcrew in a real cluster")
	}
	if set := p.statefulSets[p.c.Name]; set != nil && p.nodes[p.c.Name] == nil {
		return fault.Waiting(reason.LegacyStatefulSet, "StatefulSet "+p.c.Name+" runs all nodes of this cluster, as early releases of garage-operator did",
			"let garage-operator 0.7 migrate it to GarageNodes first").After(recheck)
	}
	if p.c.Suspended() && !p.live.Deleting() {
		return fault.Waiting(reason.Suspended, "spec.maintenance.suspended is true, so nothing is changed", "")
	}
	if err := p.settleReplication(ctx); err != nil || p.live.Deleting() {
		return err
	}
	return p.live.AddFinalizer(ctx, core.FinalizerCluster)
}

func (p *pass) podOf(node *v1beta1.GarageNode) *corev1.Pod { return topology.PodOf(node, p.pods.all()) }

// note files a failure that concerns one part only, unless it is one that ends the pass.
func (p *pass) note(err error) error {
	if err != nil && status.Reportable(err) {
		p.obstacles = append(p.obstacles, err)
		return nil
	}
	return err
}

// noteFor is note for a failure that concerns one node.
func (p *pass) noteFor(node *v1beta1.GarageNode, err error) error {
	if err != nil && status.Reportable(err) {
		p.nodeTroubles[node.Name] = err
		return nil
	}
	return err
}
