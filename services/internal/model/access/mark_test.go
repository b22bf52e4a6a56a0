package access_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/internal/model/access"
)

// Marks are stored in Garage, so their form never changes. The digests are the start of what sha256sum prints.
func TestAMarkNamesItsNamespaceAndObject(t *testing.T) {
	mark := access.NewMark(photosOf(home), "x")
	assert.EqualValues(t, "pc1-4ea140588150773ce3aa-84a6dae49cf0481203aa-x", mark)
	assert.True(t, mark.Of(photosOf(home)))
	assert.True(t, mark.From(home))
	assert.False(t, mark.Of(appOf(home)))
	assert.False(t, mark.Of(photosOf(guest)))
	assert.False(t, mark.From(guest))
}
