package hostname

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// World is everything that may want a name.
type World struct {
	Clusters []Cluster
	Sites    []Site
}

// Verdict divides the names of a claim.
type Verdict struct {
	Granted []string
	Refused []Refusal
}

// Refusal says why a route may not serve a name.
type Refusal struct {
	Fault *fault.Fault
	// Cluster or Site is the object that has the name. Both are empty if the policy alone refuses it.
	Cluster, Site types.NamespacedName
}

// Decide says which names of a claim its route may serve.
//
// A namespace has the names that the policy gives it. Among such claims S3 goes first, then the web UI, and then the
// oldest website. A guest may also borrow its bucket's canonical name from the namespace of its cluster, for as long
// as that namespace has no use for the name. The caller checks that the guest may use the cluster at all.
func (p Policy) Decide(claim Claim, world World) Verdict {
	var verdict Verdict
	others := world.claims()
	for _, name := range claim.Names {
		var refusal *Refusal
		switch {
		case p.entitles(claim, name):
			refusal = p.takenBy(others, claim, name, func(other Claim) bool { return other.outranks(claim) })
		case name == claim.borrows && p.Gives(claim.lender.Namespace, name):
			refusal = reservedBy(world.Clusters, claim.lender, name)
			if refusal == nil {
				refusal = p.takenBy(others, claim, name, func(Claim) bool { return true })
			}
		case p.Gives(claim.Namespace, name):
			refusal = &Refusal{Fault: fault.Waiting(reason.HostnameNotAllowed,
				fmt.Sprintf("the host name %s is this namespace's, but another namespace's root domain chose it", name),
				"if you want it, list it in spec.websiteExposure.hostnames")}
		default:
			refusal = &Refusal{Fault: fault.Waiting(reason.HostnameNotAllowed,
				fmt.Sprintf("the host name %s has not been given to namespace %q", name, claim.Namespace),
				"choose another, or have an administrator add it to the reconciler's --route-hostnames")}
		}
		if refusal == nil {
			verdict.Granted = append(verdict.Granted, name)
		} else {
			verdict.Refused = append(verdict.Refused, *refusal)
		}
	}
	return verdict
}

// entitles reports whether a name is the claim's in its own right.
// By changing its root domain, a cluster could otherwise steer a guest's website onto another of the guest's names.
func (p Policy) entitles(claim Claim, name string) bool {
	return p.Gives(claim.Namespace, name) && (claim.namedBy == "" || p.Gives(claim.namedBy, name))
}

func (w World) claims() []Claim {
	var claims []Claim
	clusters := map[types.NamespacedName]Cluster{}
	for _, cluster := range w.Clusters {
		clusters[cluster.NamespacedName] = cluster
		claims = append(claims, cluster.Claim(S3), cluster.Claim(WebUI))
	}
	for _, site := range w.Sites {
		claims = append(claims, site.Claim(clusters[site.Cluster]))
	}
	return claims
}

// takenBy finds a claim that has a better right to a name. Asking for a name that is not one's own blocks nobody.
func (p Policy) takenBy(others []Claim, claim Claim, name string, wins func(Claim) bool) *Refusal {
	for _, other := range others {
		contests := func(theirs string) bool { return overlap(theirs, name) && p.entitles(other, theirs) }
		if !slices.ContainsFunc(other.Names, contests) || !wins(other) {
			continue
		}
		holder := fmt.Sprintf("the %s of %s", other.Use, other.Name)
		if other.Namespace != claim.Namespace {
			holder = "another namespace"
		}
		if other.Use == Website {
			return &Refusal{Fault: taken(name, holder), Site: other.NamespacedName}
		}
		return &Refusal{Fault: taken(name, holder), Cluster: other.NamespacedName}
	}
	return nil
}

// reservedBy finds a cluster in the lender's namespace that keeps a name from being lent.
func reservedBy(clusters []Cluster, lender Cluster, name string) *Refusal {
	for _, cluster := range clusters {
		if cluster.Namespace == lender.Namespace && cluster.reserves(name, lender) {
			return &Refusal{Fault: taken(name, "GarageCluster "+cluster.String()), Cluster: cluster.NamespacedName}
		}
	}
	return nil
}

// reserves reports whether a name is one of the cluster's addresses, or is under one of its root domains that fits
// the name better than the lender's. Of two clusters with one web root domain, only the older lends names: each
// Garage keeps only its own aliases unique.
func (c Cluster) reserves(name string, lender Cluster) bool {
	lent, webRoot := apex(lender.WebRoot), apex(c.WebRoot)
	switch {
	case slices.Contains(c.Endpoints, name), name == c.S3Root:
		return true
	case Covers("*."+c.S3Root, name) && len(c.S3Root) >= len(lent):
		return true
	case webRoot == lent:
		return c.compare(lender.Object) < 0
	}
	return Covers("*."+webRoot, name) && len(webRoot) > len(lent)
}

func taken(name, holder string) *fault.Fault {
	return fault.Waiting(reason.HostnameTaken, fmt.Sprintf("the host name %s is in use by %s", name, holder),
		"choose another name")
}
