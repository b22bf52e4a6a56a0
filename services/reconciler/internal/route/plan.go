package route

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pitcrew/pitcrew/services/internal/model/hostname"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
)

type step string

const (
	// writeRoute applies the route that the snapshot renders.
	writeRoute      step = "write the route"
	deleteIngress   step = "delete the Ingress"
	deleteHTTPRoute step = "delete the HTTPRoute"
)

// plan returns the steps to take now. With none left, its error says why the route is not known to work.
func plan(s snapshot, done reconcile.Done[step], _ time.Time) ([]step, error) {
	have, other := s.existingRoutes()
	if steps := s.remove(other); len(steps) > 0 {
		return steps, nil
	}
	if s.route == nil {
		return s.remove(have), nil
	}
	if err := s.blocked(); err != nil {
		return s.remove(have), err
	}
	hosts, refusal := s.hosts()
	if len(hosts) == 0 {
		return s.remove(have), refusal
	}
	if have != nil && (!s.owns(have) || have.GetDeletionTimestamp() != nil) {
		return nil, s.inTheWay(have)
	}

	written, tried := reconcile.Find[step](done, func(taken step) bool { return taken == writeRoute })
	hindrance := cmp.Or(s.annotationRefusal(), written.Refusal)
	// A webhook may change what we write, so one write in a pass has to do.
	if hindrance == nil && !tried && !s.upToDate() {
		if !s.paused {
			return []step{writeRoute}, nil
		}
		hindrance = fault.Waiting(reason.Suspended, "the cluster is suspended or being deleted, so its route is not written", "")
	}
	switch {
	case hindrance == nil:
		return nil, cmp.Or(refusal, s.evidence())
	case have != nil && !s.mayStay(have, hosts):
		return s.remove(have), hindrance
	}
	return nil, hindrance
}

// remove returns the step that deletes a route, if it is ours and is not going already.
func (s snapshot) remove(route *existing) []step {
	if route == nil || !s.owns(route) || route.GetDeletionTimestamp() != nil {
		return nil
	}
	return []step{route.delete}
}

// blocked says why the route that is asked for cannot exist, whatever its names.
func (s snapshot) blocked() error {
	ingress, gateway := s.route.Ingress != nil, s.route.Gateway != nil
	switch {
	case ingress && !s.Ingress:
		return fault.Waiting(reason.IngressDisabled, "Pitcrew may not make Ingresses",
			"set the chart's routes.ingress, or start the reconciler with --enable-ingress")
	case gateway && !s.GatewayAPI:
		return fault.Waiting(reason.GatewayAPIUnavailable, "Pitcrew may not make HTTPRoutes",
			"set the chart's routes.gatewayAPI, or start the reconciler with --enable-gateway-api")
	case gateway && s.noGatewayAPI:
		return fault.Waiting(reason.GatewayAPIUnavailable, "Kubernetes does not serve HTTPRoutes of version v1",
			"install the Gateway API's CRDs")
	}
	return s.obstacle
}

// hosts returns the names that the route is to serve, and why the first of the others is left out.
// One name that is refused does not take the rest off the air.
func (s snapshot) hosts() (hosts []string, refusal error) {
	if len(s.verdict.Refused) > 0 {
		refusal = s.verdict.Refused[0].Fault
	}
	for _, host := range s.verdict.Granted {
		if s.route.Ingress == nil || !s.misleads(host) {
			hosts = append(hosts, host)
		} else if refusal == nil {
			refusal = fault.Waiting(reason.HostnameMismatch,
				fmt.Sprintf("for the host name %s Garage serves the bucket %q, and this one is %q",
					host, hostname.AliasOf(host, s.rootDomain), s.alias),
				fmt.Sprintf("use the name %s, or use gateway, which can serve any name", hostname.Reaching(s.alias, s.rootDomain)))
		}
	}
	return hosts, refusal
}

func (s snapshot) inTheWay(have *existing) error {
	if s.owns(have) {
		return notReady("%s %s is being deleted, and will be made again", have.kind, have.GetName())
	}
	return fault.Waiting(reason.NameTaken,
		fmt.Sprintf("%s %s exists and belongs to something else", have.kind, have.GetName()), "delete it")
}

func (s snapshot) refusedAnnotations() []string {
	_, annotations := s.metadata()
	return s.Policy.RefusedAnnotations(s.name.Namespace, annotations)
}

// annotationRefusal holds back the whole route, because an annotation that was left off might be its password check.
func (s snapshot) annotationRefusal() error {
	refused := s.refusedAnnotations()
	if len(refused) == 0 {
		return nil
	}
	return fault.Waiting(reason.AnnotationNotAllowed,
		"these annotations are not known to leave other namespaces' host names alone: "+strings.Join(refused, ", "),
		"remove them, or have an administrator add them to the reconciler's --route-annotations")
}

// mayStay reports whether a route that cannot be brought up to date is still within its rights.
// Otherwise a tenant could keep a name by making every write fail.
func (s snapshot) mayStay(have *existing, hosts []string) bool {
	for _, host := range have.hosts {
		if !slices.Contains(hosts, host) || s.misleads(cmp.Or(have.rewrite, host)) {
			return false
		}
	}
	return !slices.ContainsFunc(s.refusedAnnotations(), func(key string) bool {
		_, found := have.GetAnnotations()[key]
		return found
	})
}
