package route

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	"sigs.k8s.io/yaml"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
	"github.com/pitcrew/pitcrew/services/internal/model/hostname"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
)

const (
	byIngress = "ingress: {}"
	byGateway = "gateway: {parentRefs: [{name: web}]}"
)

func decode[T any](t *testing.T, format string, args ...any) *T {
	object := new(T)
	require.NoError(t, yaml.UnmarshalStrict(fmt.Appendf(nil, format, args...), object))
	return object
}

func clusterWith(t *testing.T, spec string) *v1beta2.GarageCluster {
	return decode[v1beta2.GarageCluster](t, "{metadata: {namespace: storage, name: garage, uid: c}, "+
		"spec: {storage: {}, webApi: {rootDomain: .web.test}, %s}}", spec)
}

func bucketWith(t *testing.T, exposure string) *v1beta1.GarageBucket {
	return decode[v1beta1.GarageBucket](t, "{metadata: {namespace: storage, name: blog, uid: b}, "+
		"spec: {clusterRef: {name: garage}, website: {enabled: true}, websiteExposure: {%s}}, "+
		"status: {bucketId: id, globalAlias: blog}}", exposure)
}

// observed returns a snapshot in which the backend works, nobody else wants a name, and there is no route yet.
func observed(t *testing.T, r request) snapshot {
	policy, err := hostname.NewPolicy([]string{"*.test=storage"}, nil)
	require.NoError(t, err)
	return snapshot{
		Settings: Settings{Ingress: true, GatewayAPI: true, Policy: policy},
		request:  r,
		verdict:  policy.Decide(r.claim, hostname.World{}),
		service: decode[corev1.Service](t,
			"spec: {ports: [{name: s3, port: 3900}, {name: admin, port: 3903}, {name: web, port: 3902}]}"),
		endpoints: []*discoveryv1.EndpointSlice{
			decode[discoveryv1.EndpointSlice](t, "{ports: [{name: s3}, {name: admin}, {name: web}], endpoints: [{}]}"),
		},
	}
}

func website(t *testing.T, exposure string) snapshot {
	return observed(t, websiteRequest(bucketWith(t, exposure), clusterWith(t, ""), access.Grants{}))
}

// served returns the snapshot after its route has been written, and a controller has taken it.
func served(s snapshot) snapshot {
	if s.route.Ingress != nil {
		s.ingress = s.renderIngress()
		s.ingress.Status.LoadBalancer.Ingress = []networkingv1.IngressLoadBalancerIngress{{IP: "192.0.2.1"}}
		return s
	}
	s.httpRoute = s.renderHTTPRoute()
	s.httpRoute.Status.Parents = []gatewayv1.RouteParentStatus{{
		ParentRef: gatewayv1.ParentReference{Name: "web"},
		Conditions: []metav1.Condition{
			{Type: "Accepted", Status: metav1.ConditionTrue}, {Type: "ResolvedRefs", Status: metav1.ConditionTrue},
		},
	}}
	return s
}

// after returns the snapshot with the routes that an earlier spec had.
func (s snapshot) after(earlier snapshot) snapshot {
	earlier = served(earlier)
	s.ingress, s.httpRoute = earlier.ingress, earlier.httpRoute
	return s
}

// next returns the first step of the plan, or else the condition that would be reported.
func next(s snapshot, done ...reconcile.Result[step]) string {
	steps, outcome := plan(s, done, time.Time{})
	if len(steps) > 0 {
		return string(steps[0])
	}
	var conditions []metav1.Condition
	s.conclude(&conditions, "Exposed", 1, outcome)
	if len(conditions) == 0 {
		return "nothing"
	}
	return string(conditions[0].Status) + " " + conditions[0].Reason
}

var refusedWrite = reconcile.Result[step]{Step: writeRoute, Refusal: fault.Waiting(fault.ReasonReconcileFailed, "no", "")}
