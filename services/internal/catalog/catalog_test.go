package catalog

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/deploy/crds"
	"github.com/pitcrew/pitcrew/services/feed"
)

func TestEveryCRDHasADescriptorThatAgreesWithIt(t *testing.T) {
	all, err := crds.All()
	require.NoError(t, err)
	assert.Len(t, Own, len(all))
	for _, crd := range all {
		d := Describe(crd.Spec.Names.Kind)
		assert.True(t, d.Installed, crd.Name)
		assert.Equal(t, crd.Name, d.CRDName())
		assert.Equal(t, crd.Spec.Scope == "Cluster", d.ClusterScoped, crd.Name)
		assert.Subset(t, d.ShortNames, crd.Spec.Names.ShortNames, crd.Name)
	}
}

func TestNoTwoKindsShareAName(t *testing.T) {
	for _, d := range Kinds {
		for _, name := range append([]string{d.Kind, d.Plural, Word(d.Type)}, d.ShortNames...) {
			named, err := Named(name)
			require.NoError(t, err)
			assert.Equal(t, d.Type, named, name)
		}
	}
}

// The watcher relies on this to list an object that it cannot decode.
func TestEveryKindCanBeSummarisedAndPrintedFromItsMetadataAlone(t *testing.T) {
	for _, d := range Kinds {
		summary, err := d.Summarize([]byte(`{"metadata": {"name": "a"}}`))
		require.NoError(t, err)
		assert.Equal(t, d.Kind, feed.Common(summary).GetMetadata().GetKind())
		for _, column := range d.Columns {
			assert.NotNil(t, column.Value(summary), "%s of %s", column.Heading, d.Kind)
		}
	}
}
