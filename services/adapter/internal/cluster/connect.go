package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// peer is a node to be connected to, with the addresses to try in order.
type peer struct {
	id        string
	addresses []string
}

// dialer is a node that we can tell to connect.
type dialer struct {
	client *garage.Client
	sees   *garage.Status
	peers  []peer
}

// connect has every node dial those that it does not see. Garage finds a peer that has moved only if another one has
// stayed, so after all Pods get new addresses nothing else would heal the mesh.
func (p *pass) connect(ctx context.Context) error {
	var local []peer
	for _, m := range p.members {
		if address := m.address(); address != "" && m.id != "" && m.refusal == nil {
			local = append(local, peer{m.id, []string{address}})
		}
	}
	distant, err := p.distantPeers(ctx)
	if err != nil {
		return err
	}
	var dialers []dialer
	for _, m := range p.answering() {
		dialers = append(dialers, dialer{m.client, m.sees, slices.Concat(local, distant)})
	}
	if p.leadIsUpstream() {
		dialers = append(dialers, dialer{p.lead, p.status, p.advertised(local)})
	}

	var joined atomic.Bool
	each(dialers, func(d dialer) {
		if p.dial(ctx, d) {
			joined.Store(true)
		}
	})
	if !joined.Load() {
		return nil
	}
	each(p.answering(), func(m *member) {
		if sees, err := m.client.Status(ctx); err == nil {
			m.sees = sees
		}
	})
	return connection.ExplainForNodes(p.readCluster(ctx))
}

func (p *pass) leadIsUpstream() bool {
	return !slices.ContainsFunc(p.members, func(m *member) bool { return m.client == p.lead })
}

// advertised puts each member's public address before its Pod's.
func (p *pass) advertised(local []peer) []peer {
	peers := slices.Clone(local)
	for i, to := range peers {
		public := p.cluster.Status.PublicAddresses
		peers[i].addresses = distinct(append([]string{public[p.member(to.id).name], public[p.cluster.Name]}, to.addresses...)...)
	}
	return peers
}

// dial reports whether it made a connection.
func (p *pass) dial(ctx context.Context, d dialer) (joined bool) {
	missing := slices.DeleteFunc(slices.Clone(d.peers), func(to peer) bool { return d.sees.Node(to.id).IsUp })
	for round := 0; len(missing) > 0; round++ {
		missing = slices.DeleteFunc(missing, func(to peer) bool { return round >= len(to.addresses) })
		var targets []string
		for _, to := range missing {
			if target := to.id + "@" + to.addresses[round]; !p.pauses.holds(d.client.Endpoint() + target) {
				targets = append(targets, target)
			}
		}
		if len(targets) == 0 {
			continue
		}
		began := time.Now()
		failures, err := d.client.Connect(ctx, targets...)
		for i, target := range targets {
			if err == nil && failures[i] == nil {
				joined = true
				missing = slices.DeleteFunc(missing, func(to peer) bool { return to.id+"@"+to.addresses[round] == target })
			} else {
				// An address that drops packets takes 10 s to fail, and must not slow every pass.
				p.pauses.start(d.client.Endpoint()+target, max(time.Second, 3*time.Since(began)))
			}
		}
	}
	return joined
}

// distantPeers returns the nodes of the Garage that an edge serves, and of the other sites.
func (p *pass) distantPeers(ctx context.Context) ([]peer, error) {
	var peers []peer
	if p.cluster.Shape() == v1beta2.ShapeEdge && p.leadIsUpstream() {
		peers = p.peersOf(p.lead, p.status, p.layout, v1beta2.RemoteConnection{}, func(role *garage.Role) bool { return role != nil })
		if err := p.checkFactor(ctx, p.lead, peers, "the Garage behind spec.connectTo"); err != nil {
			return nil, err
		}
	}
	for _, r := range p.remotes {
		if r.err != nil {
			continue
		}
		theirs := p.peersOf(r.client, r.status, r.layout, r.spec.Connection, func(role *garage.Role) bool { return role == nil || r.owns(role) })
		if r.err = p.checkFactor(ctx, r.client, theirs, "site "+r.spec.Name); r.err == nil {
			peers = append(peers, theirs...)
		}
	}
	return peers, nil
}

// peersOf lists the live nodes that another Garage knows, whose role, staged or current, passes keep.
func (p *pass) peersOf(client *garage.Client, status *garage.Status, have *garage.Layout, templates v1beta2.RemoteConnection, keep func(*garage.Role) bool) []peer {
	var peers []peer
	for _, node := range status.Nodes {
		role := have.Role(node.ID)
		if i := slices.IndexFunc(have.StagedRoles, func(c garage.RoleChange) bool { return c.ID == node.ID && !c.Remove }); role == nil && i >= 0 {
			role = &have.StagedRoles[i].Role
		}
		if !node.IsUp || p.member(node.ID) != nil || !keep(role) {
			continue
		}
		filled, template := "", templates.GatewayRPCEndpointTemplate
		if role.Stores() {
			template = templates.StorageRPCEndpointTemplate
		}
		if ordinal, numbered := ordinalOf(role); numbered {
			filled = topology.FillOrdinal(template, ordinal)
		}
		addresses := []string{filled, tagValue(role, topology.TagRPCAddress), node.Addr}
		if endpoint, err := url.Parse(client.Endpoint()); err == nil {
			addresses = append(addresses, hostPort(endpoint.Hostname(), p.cluster.RPCPort()))
		}
		peers = append(peers, peer{node.ID, distinct(addresses...)})
	}
	return peers
}

// checkFactor keeps apart nodes of different replication factors: those with the lower one exit when they meet.
// Garage tells its factor only in /metrics, so nothing can be checked where that is hidden or needs a token that we lack.
func (p *pass) checkFactor(ctx context.Context, other *garage.Client, peers []peer, what string) error {
	for _, m := range p.answering() {
		if !slices.ContainsFunc(peers, func(to peer) bool { return !m.sees.Node(to.id).IsUp }) {
			continue
		}
		theirs, theirErr := other.ReplicationFactor(ctx)
		ours, ourErr := m.client.ReplicationFactor(ctx)
		if err := errors.Join(theirErr, ourErr); errors.Is(err, garage.ErrUnreachable) || errors.Is(err, garage.ErrUnavailable) {
			return fault.Transient(reason.GarageUnreachable, fmt.Errorf("compare the replication factor with that of %s: %w", what, err))
		}
		if theirErr == nil && ourErr == nil && theirs != ours {
			return fault.Waiting(reason.FactorMismatch, fmt.Sprintf("%s has replication factor %d, and Pod %s has %d", what, theirs, m.pod.Name, ours),
				fmt.Sprintf("set spec.replication.factor to %d", theirs))
		}
	}
	return nil
}

// distinct drops the empty and the repeated.
func distinct(values ...string) []string {
	var kept []string
	for _, value := range values {
		if value != "" && !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}
