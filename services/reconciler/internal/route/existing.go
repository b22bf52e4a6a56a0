package route

import (
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/pitcrew/pitcrew/services/internal/catalog"
)

// existing is a route of either kind that has the wanted name.
type existing struct {
	metav1.Object
	kind  string
	hosts []string
	// rewrite is the host that Garage is told in place of the client's, if any.
	rewrite string
	delete  step
}

// existingRoutes returns the route of the kind that is asked for, and that of the other kind. Either may be nil.
func (s snapshot) existingRoutes() (wanted, other *existing) {
	var ingress, httpRoute *existing
	if s.ingress != nil {
		ingress = existingIngress(s.ingress)
	}
	if s.httpRoute != nil {
		httpRoute = existingHTTPRoute(s.httpRoute)
	}
	if s.route != nil && s.route.Ingress != nil {
		return ingress, httpRoute
	}
	return httpRoute, ingress
}

func existingIngress(ingress *networkingv1.Ingress) *existing {
	route := &existing{Object: ingress, kind: catalog.Ingress.Kind, delete: deleteIngress}
	for _, rule := range ingress.Spec.Rules {
		route.hosts = append(route.hosts, rule.Host)
	}
	return route
}

func existingHTTPRoute(httpRoute *gatewayv1.HTTPRoute) *existing {
	route := &existing{Object: httpRoute, kind: catalog.HTTPRoute.Kind, delete: deleteHTTPRoute}
	for _, host := range httpRoute.Spec.Hostnames {
		route.hosts = append(route.hosts, string(host))
	}
	for _, rule := range httpRoute.Spec.Rules {
		for _, filter := range rule.Filters {
			if filter.URLRewrite != nil && filter.URLRewrite.Hostname != nil {
				route.rewrite = string(*filter.URLRewrite.Hostname)
			}
		}
	}
	return route
}
