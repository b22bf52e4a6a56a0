package route

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/layout"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// unproven is the outcome for a route that may well work, though nothing shows it. Its condition is Unknown.
type unproven struct{ error }

func (u unproven) Unwrap() error { return u.error }

func isUnproven(err error) bool {
	_, found := errors.AsType[unproven](err)
	return found
}

func notReady(format string, args ...any) error {
	return fault.Waiting(reason.NotReady, fmt.Sprintf(format, args...), "")
}

// evidence returns nil if every link from the controller to Garage is known to work.
// A link that is known to be broken is named ahead of one of which nothing is known.
func (s snapshot) evidence() error {
	var doubt error
	for _, finding := range []error{s.controllerEvidence(), s.certificateEvidence(), s.backendEvidence(), s.garage} {
		if finding != nil && !isUnproven(finding) {
			return finding
		}
		doubt = cmp.Or(doubt, finding)
	}
	return doubt
}

func (s snapshot) controllerEvidence() error {
	if s.route.Ingress != nil {
		if s.ingress != nil && len(s.ingress.Status.LoadBalancer.Ingress) > 0 {
			return nil
		}
		return unproven{fault.Waiting(reason.NotReady,
			fmt.Sprintf("no controller has given Ingress %s an address", s.name.Name),
			"check its class, and that the controller publishes its address")}
	}
	var doubt error
	for _, parent := range s.route.Gateway.ParentRefs {
		switch report, answered := s.parentStatus(parent); {
		case !answered:
			doubt = unproven{fault.Waiting(reason.NotReady,
				fmt.Sprintf("Gateway %s has not answered HTTPRoute %s", report.Parent, s.name.Name),
				"if this lasts, check that the Gateway exists and that its controller runs")}
		case !report.Ready:
			return notReady("Gateway %s does not serve HTTPRoute %s: %s", report.Parent, s.name.Name, report.Message)
		}
	}
	return doubt
}

// longestParentMessage keeps the status small even with 32 parents.
const longestParentMessage = 512

// parentStatus returns what a Gateway says of the HTTPRoute's current generation, and whether it has said anything.
func (s snapshot) parentStatus(parent core.ParentReference) (report v1beta1.RouteParentStatus, answered bool) {
	report.Parent = cmp.Or(parent.Namespace, s.name.Namespace) + "/" + parent.Name
	if s.httpRoute == nil {
		return report, false
	}
	var conditions []metav1.Condition
	for _, entry := range s.httpRoute.Status.Parents {
		if s.parentKey(entry.ParentRef) == s.parentKey(renderParent(parent)) {
			conditions = append(conditions, entry.Conditions...)
		}
	}
	conditions = slices.DeleteFunc(conditions, func(c metav1.Condition) bool {
		return c.ObservedGeneration != s.httpRoute.Generation
	})
	accepted, resolved := string(gatewayv1.RouteConditionAccepted), string(gatewayv1.RouteConditionResolvedRefs)
	report.Accepted = meta.IsStatusConditionTrue(conditions, accepted)
	report.ResolvedRefs = meta.IsStatusConditionTrue(conditions, resolved)
	report.Ready = report.Accepted && report.ResolvedRefs
	for _, kind := range []string{accepted, resolved} {
		if c := meta.FindStatusCondition(conditions, kind); c != nil && c.Status == metav1.ConditionFalse {
			report.Message = status.Clip(cmp.Or(c.Message, c.Reason), longestParentMessage)
			return report, true
		}
	}
	return report, report.Ready
}

// parentKey identifies a parent, whichever defaults a controller has spelt out.
func (s snapshot) parentKey(ref gatewayv1.ParentReference) string {
	return fmt.Sprintf("%s/%s/%s/%s/%d", ptr.Deref(ref.Kind, "Gateway"),
		ptr.Deref(ref.Namespace, gatewayv1.Namespace(s.name.Namespace)), ref.Name,
		ptr.Deref(ref.SectionName, ""), ptr.Deref(ref.Port, 0))
}

func (s snapshot) certificateEvidence() error {
	if !s.certificateMissing {
		return nil
	}
	return fault.Waiting(reason.NotReady, fmt.Sprintf("Secret %s does not exist", s.route.Ingress.TLSSecretName),
		"create it with the certificate, or wait for its issuer")
}

func (s snapshot) backendEvidence() error {
	port, found := s.servicePort()
	switch {
	case !s.backend.isService():
		return unproven{notReady("Pitcrew cannot tell whether %s %s has endpoints", s.backend.kind, s.backend.Ref)}
	case s.service == nil:
		return notReady("Service %s does not exist", s.backend.Ref)
	case !found:
		return fault.Waiting(reason.NotReady,
			fmt.Sprintf("Service %s has no port called %s", s.backend.Ref, s.backend.portName), "add one")
	case s.service.Spec.Type == corev1.ServiceTypeExternalName:
		return unproven{notReady("Pitcrew cannot tell whether the external name of Service %s answers", s.backend.Ref)}
	}
	for _, slice := range s.endpoints {
		hasPort := slices.ContainsFunc(slice.Ports, func(p discoveryv1.EndpointPort) bool {
			return ptr.Deref(p.Name, "") == port.Name
		})
		if hasPort && slices.ContainsFunc(slice.Endpoints, serving) {
			return nil
		}
	}
	return notReady("Service %s has no endpoint that is ready", s.backend.Ref)
}

// serving does not go by ready alone, which is always true where a Service publishes Pods that are not ready.
func serving(endpoint discoveryv1.Endpoint) bool {
	return ptr.Deref(endpoint.Conditions.Ready, true) && ptr.Deref(endpoint.Conditions.Serving, true)
}

func unavailable(c *v1beta2.GarageCluster) bool {
	return optional.OrZero(c.Status.Health).Status == layout.Unavailable ||
		meta.IsStatusConditionFalse(c.Status.Conditions, core.ConditionManagementHandleReady)
}

func clusterTrouble(c *v1beta2.GarageCluster) error {
	if unavailable(c) {
		return notReady("the Garage of GarageCluster %s/%s is unavailable", c.Namespace, c.Name)
	}
	return nil
}

func websiteTrouble(b *v1beta1.GarageBucket, c *v1beta2.GarageCluster) error {
	if !b.Status.WebsiteEnabled {
		return notReady("Garage does not serve the bucket as a website yet")
	}
	return clusterTrouble(c)
}
