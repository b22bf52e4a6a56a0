package connection

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhichTargetsShareAToken(t *testing.T) {
	rolling := Target{Token: "old", DeclaredToken: "new"}
	for name, tc := range map[string]struct {
		a, b   Target
		shared bool
	}{
		"a handle that has the new token":     {rolling, Target{Token: "new"}, true},
		"a handle that has the old token":     {rolling, Target{Token: "old"}, true},
		"a handle that has another token":     {rolling, Target{Token: "other"}, false},
		"missing tokens are not a common one": {Target{Token: "one"}, Target{Token: "other"}, false},
	} {
		assert.Equal(t, tc.shared, tc.a.sharesToken(tc.b), name)
		assert.Equal(t, tc.shared, tc.b.sharesToken(tc.a), name)
	}
}
