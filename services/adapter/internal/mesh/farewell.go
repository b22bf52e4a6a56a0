package mesh

import (
	"context"
	"net"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/topology"
)

const (
	// longestFarewell outlasts the 10 s for which a stopping Garage waits for open connections.
	longestFarewell = 15 * time.Second
	pokeTimeout     = time.Second
)

// stopping reports whether a member's Pod has been told to stop, and Garage still runs in it.
func (m *member) stopping() bool {
	return m.pod != nil && m.pod.DeletionTimestamp != nil && m.pod.Status.PodIP != "" && topology.GarageStatus(m.pod).State.Running != nil
}

// seeOff makes sure that the other nodes notice when a Pod stops.
//
// Garage 2.2 finds that a peer has closed a connection only when a write to it is refused. If the Pod's address is
// gone before that, nothing refuses: for about 100 s the peer counts as up, calls to it hang, and its successor is not
// dialled. So an open connection keeps the stopping Garage, and with it the address, while the others are made to
// write to it. Those that we cannot ask write within the 10 s by themselves.
func (p *pass) seeOff(ctx context.Context) {
	held := map[types.UID]net.Conn{}
	for _, m := range p.members {
		if !m.stopping() {
			continue
		}
		conn, known := p.farewells[m.pod.UID]
		if !known {
			if conn, _ = (&net.Dialer{Timeout: pokeTimeout}).DialContext(ctx, "tcp", hostPort(m.pod.Status.PodIP, podPort(m.pod, "admin"))); conn != nil {
				time.AfterFunc(longestFarewell, func() { _ = conn.Close() })
			}
		}
		held[m.pod.UID] = conn
		if p.noticed(ctx, m) {
			if conn != nil {
				_ = conn.Close()
			}
			p.http.CloseIdleConnections()
		}
	}
	p.farewells = held
}

// noticed reports whether every other node knows that a member is down, and prompts those that do not.
func (p *pass) noticed(ctx context.Context, leaver *member) bool {
	id, roles := leaver.id, p.cluster.Status.Nodes
	if i := slices.IndexFunc(roles, func(n v1beta2.NodeStatus) bool { return n.PodName == leaver.pod.Name }); i >= 0 {
		id = roles[i].NodeID
	}
	unaware := slices.DeleteFunc(p.answering(), func(m *member) bool { return !m.sees.Node(id).IsUp })
	if p.lead != nil && p.leadIsUpstream() && p.status.Node(id).IsUp {
		unaware = append(unaware, &member{client: p.lead})
	}
	each(unaware, func(m *member) {
		ctx, cancel := context.WithTimeout(ctx, pokeTimeout)
		defer cancel()
		_, _ = m.client.NodeInfo(ctx, id) // It is the failure that is wanted.
	})
	strangers := slices.ContainsFunc(roles, func(n v1beta2.NodeStatus) bool { return n.Connected && n.PodName == "" })
	return len(unaware) == 0 && !strangers
}
