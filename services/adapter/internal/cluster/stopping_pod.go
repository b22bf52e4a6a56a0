package cluster

import (
	"context"
	"net"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

const (
	// longestStop outlasts a Pod's preStop delay, and the 10 s for which a stopping Garage waits for open connections.
	longestStop = 15 * time.Second
	pokeTimeout = time.Second
	pokeEvery   = 200 * time.Millisecond
)

// stopping reports whether a Pod has been told to stop, and Garage still runs in it.
func stopping(pod *corev1.Pod) bool {
	return pod != nil && pod.DeletionTimestamp != nil && pod.Status.PodIP != "" &&
		topology.GarageStatus(pod).State.Running != nil
}

// announceStop makes sure that the other nodes notice when a Pod stops. It has a queue of its own, since it has two
// seconds to begin and a pass over the cluster may take longer.
//
// Garage 2.2 finds that a peer has closed a connection only when a write to it is refused. If the Pod's address is
// gone before that, nothing refuses: for about 100 s the peer counts as up, calls to it hang, and its successor is not
// dialled. So an open connection keeps the stopping Garage, and with it the address, while the others are made to
// write to it. Those that we cannot ask write within the 10 s by themselves.
func (h *handler) announceStop(ctx context.Context, ref kube.Ref) error {
	live, err := kube.Pod.Get(ctx, h.env.Kube, ref)
	if err != nil || live == nil || !stopping(live.Object) {
		return err
	}
	pod := live.Object
	cluster := kube.Ref{Namespace: pod.Namespace, Name: pod.Labels[core.LabelAppInstance]}
	defer h.queue.Add(ctx, cluster)
	defer h.connections.HTTP.CloseIdleConnections() // They would keep it too.
	ctx, cancel := context.WithTimeout(ctx, longestStop)
	defer cancel()
	dial := func() (net.Conn, error) {
		return (&net.Dialer{Timeout: pokeTimeout}).DialContext(ctx, "tcp",
			topology.HostPort(pod.Status.PodIP, topology.PodPort(pod, "admin")))
	}
	if held, err := dial(); err == nil {
		defer held.Close()
	}

	peers, err := h.peersOfPod(ctx, cluster, pod)
	if err != nil || len(peers.clients) == 0 && !peers.strangers {
		return err
	}
	// Garage stops listening when it closes its connections to its peers.
	for conn, err := dial(); err == nil; conn, err = dial() {
		_ = conn.Close()
		service.Sleep(ctx, pokeEvery)
	}
	each(peers.clients, func(peer *garage.Client) { poke(ctx, peer, peers.leaver) })
	if peers.strangers {
		<-ctx.Done()
	}
	return nil
}

// peers are the nodes that must notice that leaver has gone. strangers says that there are more, which we cannot ask.
type peers struct {
	leaver    string
	clients   []*garage.Client
	strangers bool
}

func (h *handler) peersOfPod(ctx context.Context, ref kube.Ref, leaver *corev1.Pod) (found peers, err error) {
	live, err := catalog.Cluster.Get(ctx, h.env.Kube, ref)
	if live == nil {
		return found, err
	}
	nodes := live.Object.Status.Nodes
	i := slices.IndexFunc(nodes, func(n v1beta2.NodeStatus) bool { return n.PodName == leaver.Name })
	if i < 0 {
		return found, nil // It has no role, so no request waits for it.
	}
	found.leaver = nodes[i].NodeID
	found.strangers = slices.ContainsFunc(nodes,
		func(n v1beta2.NodeStatus) bool { return n.Connected && n.PodName == "" })

	clients := h.connections.ForNodes(ref.Namespace)
	pods, err := clients.Pods(ctx, live.Object)
	if err != nil {
		return found, err
	}
	for _, pod := range slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return !topology.Running(pod) }) {
		if client, err := clients.Pod(ctx, pod); err == nil {
			found.clients = append(found.clients, client)
		} else {
			found.strangers = true
		}
	}
	if upstream, _ := clients.Upstream(ctx, live.Object); upstream != nil { // Otherwise its nodes are strangers.
		found.clients = append(found.clients, upstream)
	}
	return found, nil
}

// poke has a node write to a peer until it knows that the peer is down, or cannot be asked itself.
func poke(ctx context.Context, node *garage.Client, id string) {
	for {
		brief, cancel := context.WithTimeout(ctx, pokeTimeout)
		_, _ = node.NodeInfo(brief, id) // It is the failure that is wanted.
		cancel()
		if sees, err := node.Status(ctx); err != nil || !sees.Node(id).IsUp || !service.Sleep(ctx, pokeEvery) {
			return
		}
	}
}
