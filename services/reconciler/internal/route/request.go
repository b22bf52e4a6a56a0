package route

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
	"github.com/pitcrew/pitcrew/services/internal/model/hostname"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// suffixes end the name of each use's route, and are the values of its label.
var suffixes = map[hostname.Use]string{hostname.S3: "s3", hostname.WebUI: "webui", hostname.Website: "website"}

// request is the route that one object asks for.
type request struct {
	use hostname.Use
	// name is the route's.
	name  kube.Ref
	owner metav1.OwnerReference
	// route is nil if none is asked for. The fields below are then empty.
	route *core.Route
	// obstacle says why there can be no route at all.
	obstacle error
	// paused says that a route may be removed, but not made or changed.
	paused  bool
	claim   hostname.Claim
	backend backend
	// alias and rootDomain are set for a website.
	alias, rootDomain string
}

// backend is what a route leads to.
type backend struct {
	kube.Ref
	// group and kind are empty for a Service.
	group, kind string
	portName    string
	// port is the number in the cluster's spec. It counts only if the Service has no port called portName.
	port int32
	// custom says that a backendRef names it.
	custom bool
}

func (b backend) isService() bool { return b.group == "" && cmp.Or(b.kind, "Service") == "Service" }

func newRequest(use hostname.Use, kind kube.Type, owner metav1.Object) request {
	return request{use: use, name: routeName(use, kube.RefOf(owner)), owner: kind.OwnerReference(owner)}
}

func routeName(use hostname.Use, owner kube.Ref) kube.Ref {
	return kube.Ref{Namespace: owner.Namespace, Name: owner.Name + "-" + suffixes[use]}
}

// clusterRequest returns what a cluster asks for S3 or for its web UI.
func clusterRequest(use hostname.Use, c *v1beta2.GarageCluster) request {
	r := newRequest(use, catalog.Cluster.Type, c)
	s3, ui := optional.OrZero(c.Spec.S3API).Exposure, optional.OrZero(c.Spec.Admin).WebUI
	switch {
	case use == hostname.S3 && s3 != nil:
		r.route, r.obstacle = &s3.Route, invalidUnder("spec.s3Api.exposure", validate.Cluster(c))
		r.backend = backend{Ref: clientService(c), portName: "s3", port: c.S3Port()}
	case use == hostname.WebUI && ui != nil:
		r.route, r.obstacle = &ui.Route, invalidUnder("spec.admin.webUI", validate.Cluster(c))
		r.backend = backend{Ref: kube.RefOf(c), portName: "admin", port: c.AdminPort()}
	default:
		return r
	}
	r.claim = hostname.ClusterOf(c).Claim(use)
	// A cluster serves its clients while it drains, so its routes stay until it is gone.
	r.paused = c.Suspended() || c.DeletionTimestamp != nil
	return r
}

// websiteRequest returns what a bucket asks for. The cluster is nil if it does not exist.
func websiteRequest(b *v1beta1.GarageBucket, c *v1beta2.GarageCluster, grants access.Grants) request {
	r := newRequest(hostname.Website, catalog.Bucket.Type, b)
	// The route of a bucket that is being deleted goes at once, because anyone may take the alias afterwards.
	if !hostname.SiteOf(b).Exposed {
		return r
	}
	if obstacle := websiteObstacle(b, c, grants); obstacle != nil {
		r.route, r.obstacle = &b.Spec.WebsiteExposure.Route, obstacle
		return r
	}
	return siteRequest(b, c)
}

// siteRequest returns the request of a website that has no obstacle.
func siteRequest(b *v1beta1.GarageBucket, c *v1beta2.GarageCluster) request {
	exposure, site, cluster := b.Spec.WebsiteExposure, hostname.SiteOf(b), hostname.ClusterOf(c)
	r := newRequest(hostname.Website, catalog.Bucket.Type, b)
	r.route = &exposure.Route
	r.claim, r.alias, r.rootDomain = site.Claim(cluster), site.Alias, cluster.WebRoot
	r.backend = backend{Ref: clientService(c), portName: "web", port: c.WebPort()}
	if ref := exposure.BackendRef; ref != nil {
		r.backend.Ref = kube.Ref{Namespace: cmp.Or(ref.Namespace, b.Namespace), Name: ref.Name}
		r.backend.group, r.backend.kind, r.backend.custom = ref.Group, ref.Kind, true
	}
	return r
}

func websiteObstacle(b *v1beta1.GarageBucket, c *v1beta2.GarageCluster, grants access.Grants) error {
	if err := invalidUnder("spec.websiteExposure", validate.Bucket(b)); err != nil {
		return err
	}
	if refusal := grants.Check("spec.clusterRef", clusterReference(b)); refusal != nil {
		return refusal
	}
	cluster := "GarageCluster " + b.Cluster().String()
	switch {
	case c == nil:
		return fault.Waiting(reason.ClusterNotFound, cluster+" does not exist", "create it, or correct spec.clusterRef")
	case !c.WebEnabled():
		return fault.Waiting(reason.NoBackend, cluster+" serves no websites", "set its spec.webApi.enabled to true")
	case c.Shape() == v1beta2.ShapeHandle && b.Spec.WebsiteExposure.BackendRef == nil:
		return fault.Waiting(reason.NoBackend, cluster+" is a handle, which has no Service",
			"name one that leads to Garage's web port in spec.websiteExposure.backendRef")
	case hostname.ClusterOf(c).WebRoot == "":
		return fault.Waiting(reason.NoBackend, cluster+" does not say how its Garage finds a bucket from a host name",
			"set its spec.webApi.rootDomain to the root_domain of Garage's s3_web")
	case hostname.SiteOf(b).Alias == "":
		return fault.Waiting(reason.WaitingForAlias, "waiting for Garage to give the bucket its name", "")
	}
	return nil
}

func clusterReference(b *v1beta1.GarageBucket) access.Reference {
	return access.BucketOf(b).Reference(core.KindCluster, b.Cluster())
}

// invalidUnder keeps the faults of one field, so that a mistake elsewhere in the spec takes no route away.
func invalidUnder(path string, faults field.ErrorList) error {
	return fault.Invalid(slices.DeleteFunc(faults, func(f *field.Error) bool { return !strings.HasPrefix(f.Field, path) }))
}

// clientService returns the Service for a cluster's clients, which is that of its gateways if it has both tiers.
func clientService(c *v1beta2.GarageCluster) kube.Ref {
	service := kube.RefOf(c)
	if c.Shape() == v1beta2.ShapeUnified && (c.AutoGatewayReplicas() > 0 || c.Status.GatewayReplicas > 0) {
		service.Name += "-gateway"
	}
	return service
}

// misleads reports whether Garage would answer a request for a host from another bucket than the website's.
func (r request) misleads(host string) bool {
	return r.use == hostname.Website && hostname.AliasOf(host, r.rootDomain) != r.alias
}

// metadata returns the labels and annotations that the spec wants on the route.
func (r request) metadata() (labels, annotations map[string]string) {
	if ingress := r.route.Ingress; ingress != nil {
		return ingress.Labels, ingress.Annotations
	}
	return r.route.Gateway.Labels, r.route.Gateway.Annotations
}

// owns reports whether a route is the request's. One that was restored from a backup has only our label.
func (r request) owns(route metav1.Object) bool {
	if controller := metav1.GetControllerOfNoCopy(route); controller != nil {
		return controller.UID == r.owner.UID
	}
	return route.GetLabels()[catalog.LabelRoute] == suffixes[r.use]
}
