package query

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/admission/grant"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
)

func TestAGrantIsNotDeniedBecauseItsListOfUsersIsFull(t *testing.T) {
	key := v1beta1.GrantUser{Kind: core.KindKey, Namespace: "team", Name: "app"}
	full := slices.Repeat([]v1beta1.GrantUser{{Kind: core.KindBucket, Namespace: "others"}}, grant.MostUsers)
	named := func(namespace string) v1beta1.GrantFrom {
		return v1beta1.GrantFrom{Kind: core.KindKey, Namespace: namespace}
	}
	selected := func(kind string) v1beta1.GrantFrom {
		selector := &metav1.LabelSelector{MatchLabels: map[string]string{"a": "b"}}
		return v1beta1.GrantFrom{Kind: kind, NamespaceSelector: selector}
	}
	for name, tc := range map[string]struct {
		from  v1beta1.GrantFrom
		users []v1beta1.GrantUser
		want  bool
	}{
		"its namespace is named":            {named("team"), full, true},
		"another is":                        {named("others"), full, false},
		"a selector lists it":               {selected(core.KindKey), []v1beta1.GrantUser{key}, true},
		"a selector does not":               {selected(core.KindKey), full[:1], false},
		"a selector has no room to":         {selected(core.KindKey), full, true},
		"that selector is for another kind": {selected(core.KindBucket), full, false},
	} {
		var g v1beta1.GarageReferenceGrant
		g.Spec.From, g.Status.InUseBy = []v1beta1.GrantFrom{tc.from}, tc.users
		grants := access.Grants{In: map[string][]access.Grant{"shared": {withoutSelectors(&g)}}}
		permission := grants.Permit(access.Reference{
			FromKind: key.Kind, FromNamespace: key.Namespace,
			ToKind: core.KindCluster, To: access.Name{Namespace: "shared", Name: "garage"},
		})
		assert.Equal(t, tc.want, permission.Allowed, name)
	}
}
