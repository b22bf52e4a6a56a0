package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

const (
	// mostPoolMembers leaves each member at least one of Garage's 256 partitions.
	mostPoolMembers = 255
	hostClaimSuffix = "-hostpath-claim"
)

// hostClaim is an annotation on a Kubernetes Node that tells other pools, of any cluster, which directories are taken.
// Two Garages in one directory would ruin it.
type hostClaim struct {
	Version          int      `json:"version"`
	ClusterNamespace string   `json:"clusterNamespace"`
	ClusterName      string   `json:"clusterName"`
	Pool             string   `json:"nodeLocalPoolName"`
	HostPaths        []string `json:"hostPaths"`
}

func (c hostClaim) String() string {
	text, _ := json.Marshal(c) // Strings always encode.
	return string(text)
}

func (p *pass) hostClaimKey(pool string) string {
	return fmt.Sprintf("%s/gc-%s-node-local-%s%s", core.Group, topology.Digest(p.c.Namespace+"/"+p.c.Name, 16), topology.Digest(pool, 16), hostClaimSuffix)
}

func (p *pass) claimOf(pool v1beta2.NodeLocalPool) hostClaim {
	paths := []string{pool.Metadata.HostPath}
	if pool.Data != nil {
		paths = append(paths, pool.Data.HostPath)
	}
	for _, path := range pool.DataPaths {
		paths = append(paths, path.HostPath)
	}
	return hostClaim{1, p.c.Namespace, p.c.Name, pool.Name, paths}
}

// claimsOn returns the pool's own claim on a Node, if it has one, and everyone else's.
func (p *pass) claimsOn(host *corev1.Node, pool string) (own *hostClaim, others []hostClaim) {
	for _, key := range slices.Sorted(maps.Keys(host.Annotations)) {
		var claim hostClaim
		switch {
		case !strings.HasPrefix(key, core.Group+"/") || !strings.HasSuffix(key, hostClaimSuffix) || json.Unmarshal([]byte(host.Annotations[key]), &claim) != nil:
		case key == p.hostClaimKey(pool):
			own = &claim
		default:
			others = append(others, claim)
		}
	}
	return own, others
}

// overlap names a directory of c that is another's, or lies inside or around one.
func (c hostClaim) overlap(others []hostClaim) string {
	for _, other := range others {
		for _, theirs := range other.HostPaths {
			if slices.ContainsFunc(c.HostPaths, func(ours string) bool {
				return strings.HasPrefix(ours+"/", theirs+"/") || strings.HasPrefix(theirs+"/", ours+"/")
			}) {
				return fmt.Sprintf("where %s is taken by pool %s of %s/%s", theirs, other.Pool, other.ClusterNamespace, other.ClusterName)
			}
		}
	}
	return ""
}

// obstacleToJoining says why a pool may not start on a Node.
func (p *pass) obstacleToJoining(want hostClaim, host *corev1.Node) string {
	members := slices.DeleteFunc(p.nodes.all(), func(n *v1beta1.GarageNode) bool { return n.Backing() != v1beta1.BackingNodeLocalPool })
	if len(members) >= mostPoolMembers {
		return fmt.Sprintf("and the pools have %d members already, which is the limit", mostPoolMembers)
	}
	_, others := p.claimsOn(host, want.Pool)
	for _, other := range others {
		if other.ClusterNamespace == want.ClusterNamespace && other.ClusterName == want.ClusterName {
			return "which is still in pool " + other.Pool
		}
	}
	return want.overlap(others)
}

// renewClaims claims a pool's directories on each Node that it already runs on. It claims nothing, and reports that the
// pool must be held as it is, if one of them is taken or one with a member's files has been left out.
func (p *pass) renewClaims(ctx context.Context, pool v1beta2.NodeLocalPool) (held bool, err error) {
	want := p.claimOf(pool)
	var claimed []string
	for _, host := range p.hosts.all() {
		own, others := p.claimsOn(host, pool.Name)
		if own == nil {
			continue
		}
		if conflict := want.overlap(others); conflict != "" {
			p.reportConflict(pool.Name, host.Name, conflict, "take that path out of the pool")
			return true, nil
		}
		dropped := slices.IndexFunc(own.HostPaths, func(path string) bool { return !slices.Contains(want.HostPaths, path) })
		if dropped >= 0 && p.memberOn(pool.Name, host.Name) != nil {
			p.reportConflict(pool.Name, host.Name, "where its member has files in "+own.HostPaths[dropped], "put that path back in the pool")
			return true, nil
		}
		claimed = append(claimed, host.Name)
	}
	for _, name := range claimed {
		if err := p.hosts[name].Patch(ctx, func(host *corev1.Node) { host.Annotations[p.hostClaimKey(pool.Name)] = want.String() }); err != nil {
			return false, err
		}
	}
	return false, nil
}

// reportConflict displaces any other trouble, since admission looks for this one before it lets a path be taken out.
func (p *pass) reportConflict(pool, host, conflict, remedy string) {
	p.pools = fault.Waiting(core.ReasonPoolConflict, fmt.Sprintf("pool %s selects Node %s, %s", pool, host, conflict), remedy)
}
