package cluster

import (
	"context"
	"fmt"
	"slices"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/layout"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// remote is another site that shares the layout.
type remote struct {
	spec   v1beta2.RemoteCluster
	client *garage.Client
	status *garage.Status
	layout *garage.Layout
	// err says why the site cannot be asked, or may not be joined.
	err error
}

func (r *remote) owns(role *garage.Role) bool { return role.Zone == r.spec.Zone }

// observeRemotes reads every other site. An entry in our own zone is this site, so that all can carry the same list.
func (p *pass) observeRemotes(ctx context.Context) {
	for _, spec := range p.cluster.Spec.RemoteClusters {
		if spec.Zone == p.cluster.Zone() {
			continue
		}
		r := &remote{spec: spec}
		r.client, r.err = p.clients.Remote(ctx, p.cluster, spec.Connection)
		p.remotes = append(p.remotes, r)
	}
	each(p.remotes, func(r *remote) {
		ctx, cancel := context.WithTimeout(ctx, probeTimeout)
		defer cancel()
		if r.err == nil {
			r.status, r.err = r.client.Status(ctx)
		}
		if r.err == nil {
			r.layout, r.err = r.client.Layout(ctx)
		}
	})
}

// behindRemote says so if another site has a newer layout, on which ours must build.
func (p *pass) behindRemote() *fault.Fault {
	for _, r := range p.remotes {
		if fault.Is(r.err, reason.FactorMismatch) && p.layout.Version == 0 {
			return fault.Of(r.err)
		}
		if r.err == nil && r.layout.Version > p.layout.Version {
			return fault.Waiting(reason.LayoutPending, fmt.Sprintf("waiting for layout version %d to arrive from site %s", r.layout.Version, r.spec.Name),
				"if this lasts, check that the sites share an RPC secret and reach each other's RPC addresses")
		}
	}
	return nil
}

// firstSite reports whether this site makes the layout changes that belong to no one site. Nothing locks across
// sites, so that falls to the one whose zone sorts first. A site that does not answer counts only if asked to.
func (p *pass) firstSite(countSilent bool) bool {
	return !slices.ContainsFunc(p.remotes, func(r *remote) bool { return (r.err == nil || countSilent) && r.spec.Zone < p.cluster.Zone() })
}

// imports returns the roles of other sites' live nodes that our layout lacks. That happens when sites made their first
// layouts apart: Garage passes a layout on only to a node with an older one.
func (p *pass) imports() []layout.Member {
	var members []layout.Member
	for _, r := range p.remotes {
		if r.err != nil || r.layout.Version != p.layout.Version || !p.firstSite(false) {
			continue
		}
		for _, role := range r.layout.Roles {
			if r.owns(&role) && p.layout.Role(role.ID) == nil && p.status.Node(role.ID).IsUp && p.member(role.ID) == nil {
				members = append(members, layout.Member{Role: role, Intent: layout.Serve})
			}
		}
	}
	return members
}

// offered returns the roles that other sites have staged for the first layout, since none may have enough nodes alone.
func (p *pass) offered() layout.Change {
	var change layout.Change
	for _, staged := range p.layout.StagedRoles {
		if p.layout.Version == 0 && !staged.Remove && slices.ContainsFunc(p.remotes, func(r *remote) bool { return r.owns(&staged.Role) }) {
			change.Roles = append(change.Roles, staged)
		}
	}
	return change
}

// remoteStatus counts a site's nodes in the shared layout, and those of them that we are connected to.
func (p *pass) remoteStatus(r *remote) (status v1beta2.RemoteClusterStatus, trouble string) {
	status = v1beta2.RemoteClusterStatus{Name: r.spec.Name, Zone: r.spec.Zone}
	for _, role := range p.layout.Roles {
		if r.owns(&role) {
			status.Nodes++
			if p.status.Node(role.ID).IsUp {
				status.HealthyNodes++
			}
		}
	}
	status.Connected = status.HealthyNodes > 0
	switch {
	case r.err != nil:
		trouble = fmt.Sprintf("site %s: %v", r.spec.Name, r.err)
	case status.Nodes == 0:
		trouble = fmt.Sprintf("site %s has no node in zone %q of the layout", r.spec.Name, r.spec.Zone)
	case status.HealthyNodes < status.Nodes:
		trouble = fmt.Sprintf("%d of the %d nodes of site %s are connected", status.HealthyNodes, status.Nodes, r.spec.Name)
	}
	return status, trouble
}
