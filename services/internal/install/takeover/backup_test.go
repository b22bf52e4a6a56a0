package takeover

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestEverySecretThatASpecNamesIsFound(t *testing.T) {
	var spec any
	require.NoError(t, yaml.Unmarshal([]byte(`
clusterRef: {name: a-cluster}
admin: {adminTokenSecretRef: {name: token, key: a-key}, webUI: {ingress: {tlsSecretName: tls}}}
importKey: {secretRef: {name: source}, secretAccessKey: a-value}
remoteClusters: [{name: a-site, connection: {adminTokenSecretRef: {name: remote}}}]
imagePullSecrets: [{name: pull}]
storage:
  env: [{name: A_VARIABLE, valueFrom: {secretKeyRef: {name: env}}}]
  envFrom: [{configMapRef: {name: a-map}}, {secretRef: {name: env-from}}]
  extraVolumes: [{name: a-volume, secret: {secretName: mounted}}, {projected: {sources: [{secret: {name: projected}}]}}]
`), &spec))
	assert.ElementsMatch(t, []string{"token", "tls", "source", "remote", "pull", "env", "env-from", "mounted", "projected"},
		secretNames("spec", spec))
}
