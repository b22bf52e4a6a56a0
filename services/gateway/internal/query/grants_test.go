package query

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/admission/grant"
)

func TestAGrantIsNotDeniedBecauseItsListOfUsersIsFull(t *testing.T) {
	key := &pb.Reference{Kind: core.KindKey, Namespace: "team", Name: "app"}
	full := slices.Repeat([]*pb.Reference{{Kind: core.KindBucket, Namespace: "others"}}, grant.MostUsers)
	named := func(namespace string) *pb.GrantSource {
		return &pb.GrantSource{Kind: core.KindKey, Namespaces: &pb.GrantSource_Namespace{Namespace: namespace}}
	}
	selected := func(kind string) *pb.GrantSource {
		return &pb.GrantSource{Kind: kind, Namespaces: &pb.GrantSource_NamespaceSelector{NamespaceSelector: "a=b"}}
	}
	for name, tc := range map[string]struct {
		from  *pb.GrantSource
		users []*pb.Reference
		want  bool
	}{
		"its namespace is named":            {named("team"), full, true},
		"another is":                        {named("others"), full, false},
		"a selector lists it":               {selected(core.KindKey), []*pb.Reference{key}, true},
		"a selector does not":               {selected(core.KindKey), full[:1], false},
		"a selector has no room to":         {selected(core.KindKey), full, true},
		"that selector is for another kind": {selected(core.KindBucket), full, false},
	} {
		offered := grants{"shared": {indexGrant(&pb.ReferenceGrant{From: []*pb.GrantSource{tc.from}, InUseBy: tc.users})}}
		_, allowed := offered.allowing(key, &pb.Reference{Kind: core.KindCluster, Namespace: "shared", Name: "garage"})
		assert.Equal(t, tc.want, allowed, name)
	}
}
