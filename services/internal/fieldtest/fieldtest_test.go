package fieldtest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
)

func TestAnIgnoredFieldIsFound(t *testing.T) {
	type bucket = v1beta1.GarageBucket
	ignoringMaxSize := func(b *bucket) any { return []any{b.Spec.Quotas.MaxObjects, b.Spec.Quotas.WarnAtPercent} }
	warning := func(text string) func(*bucket) []string { return func(*bucket) []string { return []string{text} } }
	readBy := func(function string) map[string][]string {
		return map[string][]string{"spec.quotas.maxSize": {function}}
	}
	maxSize := []string{"spec.quotas.maxSize"}

	for name, tc := range map[string]struct {
		kind    Kind[bucket]
		problem string
	}{
		"a field that changes nothing fails": {problem: "spec.quotas.maxSize changes no outcome"},
		"a field that changes the outcome passes": {
			kind: Kind[bucket]{Outcome: func(b *bucket) any { return b.Spec.Quotas }},
		},
		"a warning that names the field passes": {
			kind: Kind[bucket]{CalledOut: maxSize, Warnings: warning("spec.quotas.maxSize: it has no effect")},
		},
		"a warning about another field fails": {
			kind:    Kind[bucket]{CalledOut: maxSize, Warnings: warning("spec.quotas.max: it has no effect")},
			problem: "neither forbidden nor warned of",
		},
		"a function that reads the field passes": {kind: Kind[bucket]{ReadBy: readBy("api/validate:quotas")}},
		"a function that does not read the field fails": {
			kind: Kind[bucket]{ReadBy: readBy("api/validate:Bucket")}, problem: "MaxSize is not read by",
		},
		"a listed field that does not exist fails": {
			kind: Kind[bucket]{Except: []string{"spec.quotas.maxSize", "spec.gone"}}, problem: "spec.gone is listed",
		},
	} {
		t.Run(name, func(t *testing.T) {
			k := tc.kind
			k.Bases, k.Only = []*bucket{{}}, []string{"spec.quotas"}
			k.Faults = func(*bucket) field.ErrorList { return nil }
			if k.Outcome == nil {
				k.Outcome = ignoringMaxSize
			}
			problems := k.problems()
			if tc.problem == "" {
				assert.Empty(t, problems)
				return
			}
			require.Len(t, problems, 1)
			assert.Contains(t, problems[0], tc.problem)
		})
	}
}
