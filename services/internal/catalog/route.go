package catalog

import (
	networkingv1 "k8s.io/api/networking/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// LabelRoute is on each route that Pitcrew makes. Its value is website, s3 or webui.
const LabelRoute = "pitcrew.dev/route"

// The kinds of route.
var (
	Ingress   = kube.Namespaced[networkingv1.Ingress](networkingv1.GroupName, "v1", "Ingress", "ingresses")
	HTTPRoute = kube.Namespaced[gatewayv1.HTTPRoute](gatewayv1.GroupName, "v1", "HTTPRoute", "httproutes")
)

// routeDescriptor publishes only that a route has changed. The watcher may list routes only where they are turned on.
func routeDescriptor(t kube.Type) Descriptor {
	return Descriptor{
		Type: t, Selector: LabelRoute, MetadataOnly: true, Keep: []string{}, EveryVersion: true, Optional: true,
	}
}
