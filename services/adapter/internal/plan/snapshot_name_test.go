package plan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
)

func TestEveryKeyHasASnapshotNameOfItsOwn(t *testing.T) {
	nameFor := func(name string) string {
		var k v1beta1.GarageKey
		k.Name = name
		return SnapshotName(&k)
	}
	fits := strings.Repeat("a.", 118) + "a"
	assert.Equal(t, fits+"-import-snapshot", nameFor(fits), "a name that fits is kept")

	seen := map[string]bool{}
	for _, name := range []string{fits, fits + "a", fits + "b", strings.Repeat("a.", 126) + "a", strings.Repeat("a", 253)} {
		assert.Empty(t, validation.IsDNS1123Subdomain(nameFor(name)), name)
		assert.False(t, seen[nameFor(name)], name)
		seen[nameFor(name)] = true
	}
}
