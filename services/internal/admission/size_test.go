package admission

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
)

type members = map[string]any

func TestTheLimitsOnASpec(t *testing.T) {
	fits, long := strings.Repeat("x", longestText), strings.Repeat("x", longestText+1)
	list := func(n int, item any) []any { return slices.Repeat([]any{item}, n) }
	wideMap := members{}
	for i := range mostEntries + 1 {
		wideMap[fmt.Sprint(i)] = ""
	}
	for name, tc := range map[string]struct {
		old, next members
		want      []string
	}{
		"all is at its limit": {next: members{"a": fits, "b": list(mostEntries, 1)}},
		"a text": {
			next: members{"a": []any{"", members{"b": long}}},
			want: []string{"spec.a[1].b: Too long: it has 16385 bytes, and the limit is 16384; make it smaller"},
		},
		"a list": {
			next: members{"a": list(mostEntries+1, 1)},
			want: []string{"spec.a: Too long: it has 1001 entries, and the limit is 1000; make it smaller"},
		},
		"a map": {
			next: members{"a": wideMap},
			want: []string{"spec.a: Too long: it has 1001 entries, and the limit is 1000; make it smaller"},
		},
		"a key, which is not repeated": {
			next: members{"a": members{long: long}},
			want: []string{"spec.a: Too long: it has 16385 bytes in a key, and the limit is 16384; make it smaller"},
		},
		"the whole": {
			next: members{"a": list(32, fits)},
			want: []string{"spec: Too long: it has 524391 bytes as JSON, and the limit is 524288; make it smaller"},
		},
		"a stored field may stay, move and change": {
			old: members{"a": []any{"", long}}, next: members{"a": []any{long + "x"}, "b": "Retain"},
		},
		"a stored spec may grow": {old: members{"a": list(32, fits)}, next: members{"a": list(32, fits), "b": "Retain"}},
		"a stored field does not excuse another": {
			old: members{"a": long}, next: members{"a": long, "b": long},
			want: []string{"spec.b: Too long: it has 16385 bytes, and the limit is 16384; make it smaller"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var have []string
			for _, fault := range oversized(members{"spec": tc.old}, members{"spec": tc.next}, NoClusters) {
				have = append(have, fault.Error())
			}
			assert.Equal(t, tc.want, have)
		})
	}
}

func TestAClusterThatIsStoredOverALimitStillGetsNodes(t *testing.T) {
	long := strings.Repeat("x", longestText+1)
	node := members{"kind": core.KindNode, "spec": members{"clusterRef": members{"name": "c"}, "tags": []any{long}}}
	for tag, faults := range map[string]int{long: 0, "short": 1} {
		var cluster v1beta2.GarageCluster
		cluster.Spec.DefaultNodeTags = []string{tag}
		clusters := func(types.NamespacedName) (*v1beta2.GarageCluster, error) { return &cluster, nil }
		assert.Len(t, oversized(nil, node, clusters), faults)
	}
}
