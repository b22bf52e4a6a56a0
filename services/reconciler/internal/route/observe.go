package route

import (
	"context"
	"errors"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/admission/grant"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/hostname"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

var endpointSlices = kube.Namespaced[discoveryv1.EndpointSlice](
	discoveryv1.GroupName, "v1", "EndpointSlice", "endpointslices")

// snapshot is what a pass has read about one route.
type snapshot struct {
	Settings
	request
	// verdict is package hostname's answer to the request's claim.
	verdict hostname.Verdict

	// ingress and httpRoute have the route's name, and may be someone else's. Each is nil if there is none.
	ingress   *networkingv1.Ingress
	httpRoute *gatewayv1.HTTPRoute
	// noGatewayAPI says that the API server does not know HTTPRoutes.
	noGatewayAPI bool

	// service is the backend, or nil if that is missing or of another kind.
	service   *corev1.Service
	endpoints []*discoveryv1.EndpointSlice
	// certificateMissing says that the Secret which an Ingress names does not exist.
	certificateMissing bool
	// garage says why Garage would not answer the route's requests. It is nil if nothing suggests so.
	garage error
}

func (h *handler) observeWebsite(ctx context.Context, live *liveBucket) (snapshot, error) {
	b := live.Object
	if !hostname.SiteOf(b).Exposed {
		return h.observe(ctx, newRequest(hostname.Website, catalog.Bucket.Type, b))
	}
	grants, err := grant.Read(ctx, h.env.Kube, clusterReference(b))
	if err != nil {
		return snapshot{}, err
	}
	var cluster *v1beta2.GarageCluster
	if grants.Permit(clusterReference(b)).Allowed {
		cluster, err = get(ctx, h.env.Kube, catalog.Cluster, b.Cluster())
		if err != nil {
			return snapshot{}, err
		}
	}
	s, err := h.observe(ctx, websiteRequest(b, cluster, grants))
	if cluster != nil {
		s.garage = websiteTrouble(b, cluster)
	}
	return s, err
}

func (h *handler) observeCluster(ctx context.Context, live *liveCluster, use hostname.Use) (snapshot, error) {
	c := live.Object
	s, err := h.observe(ctx, clusterRequest(use, c))
	s.garage = clusterTrouble(c)
	if use == hostname.WebUI && s.garage == nil {
		s.garage = webUITrouble(h.availability(c))
	}
	return s, err
}

func (h *handler) observe(ctx context.Context, r request) (snapshot, error) {
	s := snapshot{Settings: h.Settings, request: r}
	if err := h.readRoutes(ctx, &s); err != nil || r.route == nil || s.blocked() != nil {
		return s, err
	}
	var err error
	s.verdict, err = h.decide(ctx, r.claim)
	if err != nil {
		return s, err
	}
	if name := optional.OrZero(r.route.Ingress).TLSSecretName; name != "" {
		secret, err := kube.Secret.Get(ctx, h.env.Kube, kube.Ref{Namespace: r.name.Namespace, Name: name})
		if err != nil {
			return s, err
		}
		s.certificateMissing = secret == nil
	}
	err = h.readBackend(ctx, &s)
	return s, err
}

// readRoutes reads the kinds that are enabled, since we have no rights on the others.
func (h *handler) readRoutes(ctx context.Context, s *snapshot) (err error) {
	if h.Ingress {
		s.ingress, err = get(ctx, h.env.Kube, catalog.Ingress, s.name)
	}
	if err != nil || !h.GatewayAPI {
		return err
	}
	// Unlike a get, a list tells a missing CRD from a missing object.
	query := kube.Query{Namespace: s.name.Namespace, Fields: "metadata.name=" + s.name.Name}
	routes, err := catalog.HTTPRoute.Find(ctx, h.env.Kube, query)
	if apierrors.IsNotFound(err) {
		s.noGatewayAPI = true
		return nil
	}
	if len(routes) > 0 {
		s.httpRoute = routes[0].Object
	}
	return err
}

func (h *handler) readBackend(ctx context.Context, s *snapshot) (err error) {
	if !s.backend.isService() {
		return nil
	}
	s.service, err = get(ctx, h.env.Kube, kube.Service, s.backend.Ref)
	if s.service == nil {
		return err
	}
	found, err := endpointSlices.List(ctx, h.env.Kube, s.backend.Namespace, discoveryv1.LabelServiceName+"="+s.backend.Name)
	for _, slice := range found {
		s.endpoints = append(s.endpoints, slice.Object)
	}
	return err
}

// decide asks for a claim's names. The rivals come from the feed, so each one that takes a name away is read live.
func (h *handler) decide(ctx context.Context, claim hostname.Claim) (hostname.Verdict, error) {
	var world hostname.World
	sites, clusters := map[kube.Ref]hostname.Site{}, map[kube.Ref]hostname.Cluster{}
	for _, entry := range h.clusters.All() {
		world.Clusters, clusters[entry.Ref] = append(world.Clusters, entry.Facts.Names), entry.Facts.Names
	}
	for _, entry := range h.sites.Get(true) {
		world.Sites, sites[entry.Ref] = append(world.Sites, entry.Facts.Site), entry.Facts.Site
	}
	verdict := h.Policy.Decide(claim, world)
	for _, refusal := range verdict.Refused {
		if err := confirm(ctx, h.env.Kube, catalog.Cluster, refusal.Cluster, hostname.ClusterOf, clusters); err != nil {
			return verdict, err
		}
		if err := confirm(ctx, h.env.Kube, catalog.Bucket, refusal.Site, hostname.SiteOf, sites); err != nil {
			return verdict, err
		}
	}
	return verdict, nil
}

// confirm fails with a conflict, which has the pass tried again, unless the feed is right about an object.
func confirm[T, Facts any](
	ctx context.Context, client *kube.Client, kind kube.Resource[T], name kube.Ref,
	factsOf func(*T) Facts, fromFeed map[kube.Ref]Facts,
) error {
	if name.Name == "" {
		return nil
	}
	object, err := get(ctx, client, kind, name)
	if err != nil || object != nil && reflect.DeepEqual(factsOf(object), fromFeed[name]) {
		return err
	}
	resource := schema.GroupResource{Group: kind.Group, Resource: kind.Plural}
	return apierrors.NewConflict(resource, name.Name, errors.New("the feed has not caught up with it"))
}

// get returns nil if the object does not exist.
func get[T any](ctx context.Context, client *kube.Client, kind kube.Resource[T], name kube.Ref) (*T, error) {
	live, err := kind.Get(ctx, client, name)
	if live == nil {
		return nil, err
	}
	return live.Object, nil
}
