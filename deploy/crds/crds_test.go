package crds_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"

	"github.com/pitcrew/pitcrew/deploy/crds"
)

func TestTheAPIServerWouldAcceptEveryDefinition(t *testing.T) {
	all, err := crds.All()
	require.NoError(t, err)
	require.NotEmpty(t, all)
	for _, crd := range all {
		apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(crd)
		var internal apiextensions.CustomResourceDefinition
		require.NoError(t, apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(crd, &internal, nil))
		assert.Empty(t, validation.ValidateCustomResourceDefinition(t.Context(), &internal), crd.Name)
	}
}
