package stack

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheLoneGarageSyncsItsMetadata(t *testing.T) {
	config, err := GarageSettings{}.TOML()
	require.NoError(t, err)
	assert.Regexp(t, `^[^\[]*\nmetadata_fsync = true\n`, config, "Garage reads it only outside any table")
}
