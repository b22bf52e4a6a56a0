package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/plan"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/render"
)

// activationGate is on the Pods of a DaemonSet that garage-operator made.
const activationGate = core.Group + "/node-local-pool-activation"

func (p *pass) daemonSetOf(pool string) *appsv1.DaemonSet {
	for _, set := range p.daemonSets.all() {
		if set.Labels[core.LabelNodeLocalPool] == pool || set.Spec.Selector.MatchLabels[core.LabelNodeLocalPool] == pool {
			return set
		}
	}
	return nil
}

func (p *pass) activation(pool string) render.Activation {
	return p.c.Activation(pool, p.daemonSetOf(pool))
}

func (p *pass) memberOn(pool, host string) *v1beta1.GarageNode {
	for _, node := range p.nodes.all() {
		if node.Spec.NodeLocalPoolName == pool && node.Spec.KubernetesNodeName == host {
			return node
		}
	}
	return nil
}

// fillPools runs each pool on the Nodes that it selects, and finds the members on those that it no longer does.
func (p *pass) fillPools(ctx context.Context) error {
	wanted := map[string]bool{}
	for _, pool := range p.c.Pools() {
		wanted[pool.Name] = true
		if err := p.note(p.fillPool(ctx, pool)); err != nil {
			return err
		}
	}
	for _, set := range p.daemonSets.all() {
		if pool := set.Spec.Selector.MatchLabels[core.LabelNodeLocalPool]; !wanted[pool] {
			if err := p.releaseHosts(ctx, pool, nil); err != nil {
				return err
			}
		}
	}
	for _, node := range p.nodes.all() {
		if node.Backing() == v1beta1.BackingNodeLocalPool && !wanted[node.Spec.NodeLocalPoolName] {
			p.surplus = append(p.surplus, node)
		}
	}
	return discard(ctx, p, p.daemonSets, func(set *appsv1.DaemonSet) bool {
		pool := set.Spec.Selector.MatchLabels[core.LabelNodeLocalPool]
		// While it has Pods, their directories are still to be released.
		return !wanted[pool] && !p.occupies(pool, "") && !slices.ContainsFunc(p.nodes.all(), func(n *v1beta1.GarageNode) bool { return n.Spec.NodeLocalPoolName == pool })
	})
}

func (p *pass) fillPool(ctx context.Context, pool v1beta2.NodeLocalPool) error {
	selector, err := metav1.LabelSelectorAsSelector(&pool.Selector)
	if err != nil {
		return err
	}
	// Before the DaemonSet changes, since its Pods would mount a new directory wherever they run.
	if held, err := p.renewClaims(ctx, pool); held || err != nil {
		return err
	}
	want, config := p.c.PoolDaemonSet(pool, p.activation(pool.Name))
	if err := p.ensureConfig(ctx, config); err != nil {
		return err
	}
	stamp(&want.ObjectMeta, &want.Spec.Template)
	err = ensure(ctx, p.env.Kube, kube.DaemonSet, p.daemonSets, want, func(have *appsv1.DaemonSet) {
		have.Spec.UpdateStrategy = want.Spec.UpdateStrategy
		advance(&have.ObjectMeta, &have.Spec.Template, &want.ObjectMeta, &want.Spec.Template, true)
	})
	if err != nil {
		return err
	}

	selected := slices.DeleteFunc(p.hosts.all(), func(host *corev1.Node) bool { return !selector.Matches(labels.Set(host.Labels)) })
	if len(selected) == 0 {
		// More likely a mistake in a label than a wish to drain the whole pool, which dropping it expresses.
		p.pools = cmp.Or(p.pools, fault.Waiting(reason.PoolSelectsNothing, fmt.Sprintf("the selector of pool %s matches no Node", pool.Name), "label a Node, or drop the pool"))
		return nil
	}
	for _, host := range selected {
		if err := p.enlist(ctx, pool, host); err != nil {
			return err
		}
	}
	for _, node := range p.nodes.all() {
		if node.Spec.NodeLocalPoolName == pool.Name && !slices.Contains(selected, p.hosts.get(node.Spec.KubernetesNodeName)) {
			p.surplus = append(p.surplus, node)
		}
	}
	return p.releaseHosts(ctx, pool.Name, selected)
}

// releaseHosts stops a pool on the Nodes that it does not select and that have no member to drain.
func (p *pass) releaseHosts(ctx context.Context, pool string, selected []*corev1.Node) error {
	for _, host := range p.hosts.all() {
		if !slices.Contains(selected, host) && p.memberOn(pool, host.Name) == nil {
			if err := p.deactivate(ctx, pool, host.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

// enlist starts a pool's Pod on a Node, and makes its GarageNode once the Pod is scheduled.
func (p *pass) enlist(ctx context.Context, pool v1beta2.NodeLocalPool, host *corev1.Node) error {
	member, want := p.memberOn(pool.Name, host.Name), p.c.PoolNode(pool, host.Name)
	if member != nil && p.stopping(member) || member == nil && topology.DrainsSite(p.live.Object) {
		return nil
	}
	claim := p.claimOf(pool)
	if member == nil {
		if conflict := p.obstacleToJoining(claim, host); conflict != "" {
			p.reportConflict(pool.Name, host.Name, conflict, "change one of them")
			return nil
		}
	}
	activation := p.activation(pool.Name)
	err := p.hosts[host.Name].Patch(ctx, func(host *corev1.Node) {
		setKey(&host.Labels, activation.Label, activation.Value)
		setKey(&host.Annotations, p.hostClaimKey(pool.Name), claim.String())
	})
	if err != nil {
		return err
	}

	pod := p.podOf(want)
	if err := p.admitPod(ctx, pod, host.Name); err != nil {
		return err
	}
	if member != nil {
		want.Name = member.Name
	} else if pod == nil || pod.Spec.NodeName == "" || pod.DeletionTimestamp != nil {
		p.pools = cmp.Or(p.pools, plan.Diagnose(fmt.Sprintf("DaemonSet %s, on Node %s,", p.daemonSetOf(pool.Name).Name, host.Name), pod, nil))
		if pod != nil && !current(pod, &p.daemonSetOf(pool.Name).Spec.Template) {
			return p.pods[pod.Name].Delete(ctx)
		}
		return nil
	}
	return p.ensureNode(ctx, want)
}

// admitPod labels a pool's Pod, if there is one, and lets it be scheduled.
func (p *pass) admitPod(ctx context.Context, pod *corev1.Pod, host string) error {
	if pod == nil {
		return nil
	}
	return p.pods[pod.Name].Patch(ctx, func(pod *corev1.Pod) {
		setKey(&pod.Labels, core.LabelKubernetesNode, render.HostLabel(host))
		pod.Spec.SchedulingGates = slices.DeleteFunc(pod.Spec.SchedulingGates, func(g corev1.PodSchedulingGate) bool { return g.Name == activationGate })
	})
}

// occupies reports whether a pool's Garage may still be running on a Node, or on any if host is empty.
// A Pod that is long past its time to stop is on a Node that is dead.
func (p *pass) occupies(pool, host string) bool {
	return slices.ContainsFunc(p.pods.all(), func(pod *corev1.Pod) bool {
		overdue := pod.DeletionTimestamp != nil && time.Since(pod.DeletionTimestamp.Time) > time.Minute
		return pod.Labels[core.LabelNodeLocalPool] == pool && (host == "" || topology.HostOf(pod) == host) && !overdue
	})
}

// deactivate stops a pool's Pod on a Node, and releases its directories once that has gone. Their content stays as it is.
func (p *pass) deactivate(ctx context.Context, pool, host string) error {
	live := p.hosts[host]
	if live == nil {
		return nil
	}
	return live.Patch(ctx, func(host *corev1.Node) {
		if delete(host.Labels, p.activation(pool).Label); !p.occupies(pool, host.Name) {
			delete(host.Annotations, p.hostClaimKey(pool))
		}
	})
}

// closePools stops every pool of a cluster that is being deleted, and waits until their directories are released.
func (p *pass) closePools(ctx context.Context) error {
	pools := sets.New[string]()
	for _, pool := range p.c.Pools() { // Deletion in the foreground takes the DaemonSets first.
		pools.Insert(pool.Name)
	}
	for _, set := range p.daemonSets.all() {
		pools.Insert(set.Spec.Selector.MatchLabels[core.LabelNodeLocalPool])
	}
	var waiting error
	for _, pool := range sets.List(pools) {
		for _, host := range p.hosts.all() {
			if err := p.deactivate(ctx, pool, host.Name); err != nil {
				return err
			}
		}
		if p.occupies(pool, "") {
			waiting = fault.Waiting(reason.Deleting, fmt.Sprintf("waiting for the Pods of pool %s to stop", pool), "").After(recheck)
		}
	}
	return waiting
}
