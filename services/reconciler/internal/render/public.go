package render

import (
	"cmp"
	"fmt"
	"net"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// Exposure is a Service that opens the RPC port to other sites.
type Exposure struct {
	Service *corev1.Service
	// For names the GarageNode or edge Pod behind it, or the cluster if it is shared.
	For string
	// host is a NodePort's external address.
	host string
}

// Address returns where the Service, as the API server has it, is reached. It is empty until that is known.
func (e Exposure) Address(have *corev1.Service) string {
	host, port := e.host, have.Spec.Ports[0].NodePort
	if ingress := have.Status.LoadBalancer.Ingress; have.Spec.Type == corev1.ServiceTypeLoadBalancer && len(ingress) > 0 {
		host, port = cmp.Or(ingress[0].IP, ingress[0].Hostname), have.Spec.Ports[0].Port
	}
	if host == "" || port == 0 {
		return ""
	}
	return net.JoinHostPort(host, strconv.Itoa(int(port)))
}

// Exposures returns the Services that the cluster's and its nodes' publicEndpoint ask for.
func (c Cluster) Exposures(nodes []*v1beta1.GarageNode) []Exposure {
	exposures := c.clusterExposures(nodes)
	for _, node := range nodes {
		if endpoint := node.Spec.PublicEndpoint; endpoint != nil && len(Volumes(node)) > 0 {
			meta := c.nodeMeta(node, topology.DNSLabel(node.Name+"-rpc", 63))
			exposures = append(exposures, c.exposure(endpoint, meta, nodeSelector(node), node.Name, 0))
		}
	}
	return exposures
}

func (c Cluster) clusterExposures(nodes []*v1beta1.GarageNode) []Exposure {
	endpoint := c.Spec.PublicEndpoint
	if endpoint == nil {
		return nil
	}
	var exposures []Exposure
	taken := map[int]bool{}
	one := func(name, label string, ordinal int) {
		if !taken[ordinal] {
			taken[ordinal] = true
			meta := c.Meta(topology.DNSLabel(fmt.Sprintf("%s-%d-rpc", c.Name, ordinal), 63))
			exposures = append(exposures,
				c.exposure(endpoint, meta, map[string]string{core.LabelCluster: c.Name, label: name}, name, ordinal))
		}
	}

	edge := c.Shape() == v1beta2.ShapeEdge
	perNode := endpoint.Type == core.EndpointNodePort || optional.OrZero(endpoint.LoadBalancer).PerNode
	switch {
	case perNode && edge && c.GatewayPolicy() == v1beta2.LayoutAuto:
		for ordinal := range int(c.AutoGatewayReplicas()) {
			one(topology.SlotName(c.Name, core.TierGateway, ordinal), appsv1.StatefulSetPodNameLabel, ordinal)
		}
	case perNode && !edge && c.StoragePolicy() == v1beta2.LayoutAuto:
		for _, node := range nodes {
			if ordinal, slotted := topology.Ordinal(node.Labels[core.LabelAutoNodeSlot]); slotted && !node.Spec.Gateway {
				one(node.Name, core.LabelNode, ordinal)
			}
		}
	default:
		selector := map[string]string{core.LabelCluster: c.Name, core.LabelTier: c.mainTier()}
		if !edge {
			selector[core.LabelStorageGroup] = "default"
		}
		exposures = append(exposures, c.exposure(endpoint, c.Meta(c.Name+"-rpc"), selector, c.Name, 0))
	}
	return exposures
}

func (c Cluster) exposure(
	endpoint *core.PublicEndpoint, meta metav1.ObjectMeta, selector map[string]string, name string, ordinal int,
) Exposure {
	ports := c.servicePorts()[:1]
	if endpoint.Type != core.EndpointNodePort {
		return Exposure{
			For: name, Service: c.service(meta, optional.OrZero(endpoint.LoadBalancer).ServiceMeta,
				corev1.ServiceTypeLoadBalancer, selector, ports),
		}
	}
	spec, exposure := optional.OrZero(endpoint.NodePort), Exposure{For: name}
	if spec.BasePort != 0 {
		ports[0].NodePort = spec.BasePort + int32(ordinal) //nolint:gosec // A tier has at most 50 replicas.
	}
	if len(spec.ExternalAddresses) > 0 {
		exposure.host = spec.ExternalAddresses[ordinal%len(spec.ExternalAddresses)]
	}
	exposure.Service = c.service(meta, spec.ServiceMeta, corev1.ServiceTypeNodePort, selector, ports)
	return exposure
}

// PublicAddresses returns status.publicAddresses: the address of each node or edge Pod that has one of its own, and
// under the cluster's name the one that the rest of its main tier shares. exposed is Exposure.Address by Exposure.For.
func (c Cluster) PublicAddresses(nodes []*v1beta1.GarageNode, exposed map[string]string) map[string]string {
	addresses := map[string]string{}
	set := func(name string, choices ...string) {
		if address := cmp.Or(choices...); address != "" {
			addresses[name] = address
		}
	}
	shared := cmp.Or(optional.OrZero(c.Spec.Network).RPCPublicAddr, exposed[c.Name])
	if c.Shape() == v1beta2.ShapeEdge {
		stated, template := c.Spec.Gateway.RPCPublicAddr, ""
		if strings.Contains(stated, "{ordinal}") {
			stated, template = "", stated
		}
		shared = cmp.Or(stated, shared)
		for ordinal := range int(c.AutoGatewayReplicas()) {
			pod := topology.SlotName(c.Name, core.TierGateway, ordinal)
			set(pod, topology.FillOrdinal(template, ordinal), exposed[pod])
		}
	}
	set(c.Name, shared)

	templates := map[string]string{}
	for _, pool := range c.Pools() {
		templates[pool.Name] = optional.OrZero(pool.Network).RPCPublicAddrTemplate
	}
	for _, node := range nodes {
		stated := optional.OrZero(node.Spec.Network).RPCPublicAddr
		switch template, pooled := templates[node.Spec.NodeLocalPoolName]; {
		case pooled:
			set(node.Name, strings.ReplaceAll(template, "{nodeName}", node.Spec.KubernetesNodeName))
		case node.Backing() == v1beta1.BackingNodeLocalPool:
			set(node.Name, c.Status.PublicAddresses[node.Name]) // Its pool is dropped, and it is still draining.
		case node.Spec.PublicEndpoint != nil:
			set(node.Name, stated, exposed[node.Name])
		default:
			set(node.Name, exposed[node.Name], stated)
		}
	}
	return merged(addresses)
}
