package query

import (
	"slices"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/admission/grant"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
)

// grants holds the GarageReferenceGrants of each namespace.
type grants map[string][]indexedGrant

// indexedGrant is one grant. The gateway sees no namespace's labels,
// so it learns which namespaces a selector matches from the grant's status.inUseBy.
type indexedGrant struct {
	*pb.ReferenceGrant
	targets []v1beta1.GrantTo
	users   map[source]bool
}

type source struct{ kind, namespace string }

func (s *Service) grants() grants {
	all := grants{}
	for _, e := range s.tables[catalog.Grant.Type].All() {
		all[e.Namespace] = append(all[e.Namespace], indexGrant(e.Facts.change.GetSummary().GetReferenceGrant()))
	}
	return all
}

func indexGrant(g *pb.ReferenceGrant) indexedGrant {
	o := indexedGrant{ReferenceGrant: g, users: map[source]bool{}}
	for _, t := range g.GetTo() {
		o.targets = append(o.targets, v1beta1.GrantTo{Kind: t.GetKind(), Name: t.GetName()})
	}
	for _, user := range g.GetInUseBy() {
		o.users[source{user.GetKind(), user.GetNamespace()}] = true
	}
	return o
}

func (o indexedGrant) admits(from source) bool {
	return o.users[from] || slices.ContainsFunc(o.GetFrom(), func(entry *pb.GrantSource) bool {
		_, selects := entry.GetNamespaces().(*pb.GrantSource_NamespaceSelector)
		// A list that was cut short cannot show that anyone is not on it.
		return entry.GetKind() == from.kind &&
			(entry.GetNamespace() == from.namespace || selects && len(o.GetInUseBy()) >= grant.MostUsers)
	})
}

// allowing returns the grants by which one object may refer to another, and whether it may.
func (g grants) allowing(from, to *pb.Reference) (used []*pb.Reference, allowed bool) {
	if to == nil || from.GetNamespace() == to.GetNamespace() {
		return nil, true
	}
	for _, o := range g[to.GetNamespace()] {
		if o.admits(source{from.GetKind(), from.GetNamespace()}) && grant.Covers(o.targets, to.GetKind(), to.GetName()) {
			used = append(used, referenceTo(o.GetMetadata()))
		}
	}
	return used, len(used) > 0
}
