package hostname

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// Use is what a route publishes. Where two want one name, the lower value has it.
type Use int

// The uses of a route.
const (
	S3 Use = iota
	WebUI
	Website
)

func (u Use) String() string { return [...]string{"S3 API", "web UI", "website"}[u] }

// Object is a GarageCluster or a GarageBucket.
type Object struct {
	types.NamespacedName
	// Created is its creation time, in Unix seconds.
	Created int64
}

// compare puts the older object first.
func (o Object) compare(other Object) int {
	return cmp.Or(cmp.Compare(o.Created, other.Created), cmp.Compare(o.String(), other.String()))
}

// Cluster is what a GarageCluster says about names. All but WebRoot are in lower case.
type Cluster struct {
	Object
	// S3 and WebUI are the names that it asks to have published.
	S3, WebUI []string
	// WebRoot and S3Root are its root domains, or empty if they are not known.
	WebRoot, S3Root string
	// Endpoints are the hosts of the URLs in its spec. Routes that are written by hand may serve them.
	Endpoints []string
}

// ClusterOf returns what a cluster says about names.
func ClusterOf(c *v1beta2.GarageCluster) Cluster {
	s3, connectTo := optional.OrZero(c.Spec.S3API), optional.OrZero(c.Spec.ConnectTo)
	cluster := Cluster{
		Object:  Object{types.NamespacedName{Namespace: c.Namespace, Name: c.Name}, c.CreationTimestamp.Unix()},
		S3:      lowerCase(optional.OrZero(s3.Exposure).Hostnames),
		WebRoot: c.WebRootDomain(),
		S3Root:  apex(s3.RootDomain),
	}
	if ui := optional.OrZero(c.Spec.Admin).WebUI; ui != nil {
		cluster.WebUI = []string{strings.ToLower(ui.Hostname)}
	}
	if c.Shape() == v1beta2.ShapeHandle { // Our default says nothing about a Garage that we do not run.
		cluster.WebRoot = optional.OrZero(c.Spec.WebAPI).RootDomain
	}
	for _, address := range []string{
		s3.PublicEndpoint, optional.OrZero(c.Spec.K2VAPI).PublicEndpoint, connectTo.S3Endpoint, connectTo.AdminAPIEndpoint,
	} {
		if parsed, err := url.Parse(address); err == nil && parsed.Hostname() != "" {
			cluster.Endpoints = append(cluster.Endpoints, strings.ToLower(parsed.Hostname()))
		}
	}
	return cluster
}

// Site is what a GarageBucket says about names.
type Site struct {
	Object
	Cluster types.NamespacedName
	// Exposed says that the bucket asks for a route.
	Exposed bool
	// Alias is the global alias that Garage has given the bucket, or empty.
	Alias string
	// Hostnames are those in the spec, in lower case.
	Hostnames []string
	// OwnBackend says that the route is to lead somewhere outside the cluster's namespace.
	OwnBackend bool
}

// SiteOf returns what a bucket says about names. A bucket that is being deleted asks for none.
func SiteOf(b *v1beta1.GarageBucket) Site {
	exposure := b.Spec.WebsiteExposure
	if exposure == nil || b.DeletionTimestamp != nil {
		return Site{}
	}
	site := Site{
		Object:    Object{types.NamespacedName{Namespace: b.Namespace, Name: b.Name}, b.CreationTimestamp.Unix()},
		Cluster:   b.Cluster(),
		Exposed:   true,
		Hostnames: lowerCase(exposure.Hostnames),
	}
	// The alias in the spec is only a wish, and may be another bucket's.
	if b.Status.BucketID != "" {
		site.Alias = b.Status.GlobalAlias
	}
	if ref := exposure.BackendRef; ref != nil {
		site.OwnBackend = cmp.Or(ref.Namespace, b.Namespace) != site.Cluster.Namespace
	}
	return site
}

func lowerCase(names []string) []string {
	lower := slices.Clone(names)
	for i, name := range lower {
		lower[i] = strings.ToLower(name)
	}
	return lower
}

// Claim is the names that one route asks for.
type Claim struct {
	Object
	Use   Use
	Names []string
	// borrows is the name that a website may have from its cluster's namespace, and lender is that cluster.
	borrows string
	lender  Cluster
	// namedBy is the namespace whose root domain made the name, if the spec lists none.
	namedBy string
}

// Claim returns the cluster's claim for S3 or for the web UI.
func (c Cluster) Claim(use Use) Claim {
	if use == WebUI {
		return Claim{Object: c.Object, Use: use, Names: c.WebUI}
	}
	return Claim{Object: c.Object, Use: use, Names: c.S3}
}

// Claim returns the claim of a website, given its cluster.
func (s Site) Claim(cluster Cluster) Claim {
	claim := Claim{Object: s.Object, Use: Website, Names: s.Hostnames}
	if s.Alias == "" || cluster.WebRoot == "" {
		return claim
	}
	canonical := Canonical(s.Alias, cluster.WebRoot)
	if len(claim.Names) == 0 {
		claim.Names, claim.namedBy = []string{canonical}, cluster.Namespace
	}
	if !s.OwnBackend {
		claim.borrows, claim.lender = canonical, cluster
	}
	return claim
}

func (c Claim) outranks(other Claim) bool {
	return cmp.Or(cmp.Compare(c.Use, other.Use), c.compare(other.Object)) < 0
}
