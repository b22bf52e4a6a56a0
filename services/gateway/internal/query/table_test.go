package query

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/labels"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func TestTheIndexHidesNothingThatPassesAFilter(t *testing.T) {
	var objects []*entry
	for _, namespace := range []string{"east", "west"} {
		for _, set := range []map[string]string{nil, {"a": ""}, {"a": "1"}, {"a": "2", "b": "1"}} {
			for _, ready := range []bool{true, false} {
				objects = append(objects, &entry{
					Ref:   kube.Ref{Namespace: namespace},
					Facts: item{&pb.Change{Summary: &pb.Summary{}}, set, &pb.State{Ready: ready}},
				})
			}
		}
	}
	for _, text := range []string{"", "a", "!a", "a=", "a=1", "a==1", "a!=1", "a in (1,2)", "a notin (1)", "a>1",
		"a,b=1", "a!=1,b in (1)"} {
		selector, err := labels.Parse(text)
		require.NoError(t, err)
		for _, namespace := range []string{"", "west"} {
			for readiness := range pb.Readiness_name {
				f := filter{namespace, selector, pb.Readiness(readiness)}
				require.True(t, slices.ContainsFunc(objects, f.passes), f)
				for _, e := range objects {
					indexed := f.terms() == nil || slices.ContainsFunc(termsOf(e), func(has term) bool {
						return slices.Contains(f.terms(), has)
					})
					assert.True(t, indexed || !f.passes(e), "%v hides %v", f, e)
				}
			}
		}
	}
}
