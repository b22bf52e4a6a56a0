package route

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// webUIFeature is among the build features of a Garage that has the web interface.
const webUIFeature = "webadmin"

// nodeFacts are what a node has told the adapter about its build.
type nodeFacts struct {
	Cluster           kube.Ref
	Answers, HasWebUI bool
}

func nodeFactsOf(node *v1beta1.GarageNode) nodeFacts {
	return nodeFacts{
		Cluster: node.Cluster(),
		// An external node is not behind the cluster's Service.
		Answers:  node.Status.Connected && node.Spec.External == nil,
		HasWebUI: slices.Contains(node.Status.GarageFeatures, webUIFeature),
	}
}

// reportedBuild stands in for the nodes of an edge, which has no GarageNodes. One of its Pods has reported the build.
func reportedBuild(c *v1beta2.GarageCluster) nodeFacts {
	answers := func(node v1beta2.NodeStatus) bool { return node.Connected && node.PodName != "" }
	return nodeFacts{
		Answers:  c.Status.BuildInfo != nil && slices.ContainsFunc(c.Status.Nodes, answers),
		HasWebUI: slices.Contains(optional.OrZero(c.Status.BuildInfo).Features, webUIFeature),
	}
}

// availability returns the condition WebUIAvailable.
func (h *handler) availability(c *v1beta2.GarageCluster) metav1.Condition {
	var nodes []nodeFacts
	for _, entry := range h.nodes.Get(kube.RefOf(c)) {
		nodes = append(nodes, entry.Facts)
	}
	return availabilityOf(c, nodes)
}

func availabilityOf(c *v1beta2.GarageCluster, nodes []nodeFacts) metav1.Condition {
	if len(nodes) == 0 {
		nodes = []nodeFacts{reportedBuild(c)}
	}
	condition := metav1.Condition{Type: core.ConditionWebUIAvailable, ObservedGeneration: c.Generation}
	switch {
	case slices.ContainsFunc(nodes, func(n nodeFacts) bool { return n.Answers && !n.HasWebUI }):
		condition.Status, condition.Reason = metav1.ConditionFalse, reason.FeatureNotPresent
		condition.Message = "a node runs a Garage without the web interface; it comes with Garage 2.6.0"
	case slices.ContainsFunc(nodes, func(n nodeFacts) bool { return n.Answers }):
		condition.Status, condition.Reason = metav1.ConditionTrue, reason.FeaturePresent
		condition.Message = "every node that answers has the web interface"
	default:
		condition.Status, condition.Reason = metav1.ConditionUnknown, reason.NoNodeAnswers
		condition.Message = "no node has said whether it has the web interface"
	}
	return condition
}

func webUITrouble(available metav1.Condition) error {
	switch available.Status {
	case metav1.ConditionTrue:
		return nil
	case metav1.ConditionFalse:
		return notReady("the route leads only to the Admin API: %s", available.Message)
	}
	return unproven{notReady("%s", available.Message)}
}

func webUIEndpoints(c *v1beta2.GarageCluster, clusterDomain string, exposed bool) *v1beta2.WebUIEndpoints {
	endpoints := &v1beta2.WebUIEndpoints{
		InCluster: fmt.Sprintf("http://%s.%s.svc.%s:%d/ui/", c.Name, c.Namespace, clusterDomain, c.AdminPort()),
	}
	ui := optional.OrZero(c.Spec.Admin).WebUI
	if ui == nil || !exposed {
		return endpoints
	}
	scheme := "http"
	if ui.Scheme != "" {
		scheme = ui.Scheme
	} else if optional.OrZero(ui.Ingress).TLSSecretName != "" {
		scheme = "https"
	}
	endpoints.External = scheme + "://" + strings.ToLower(ui.Hostname) + "/ui/"
	return endpoints
}
