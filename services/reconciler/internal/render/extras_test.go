package render

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
)

func TestExtraContainersFollowGarageAndRunAsTheirImagesSay(t *testing.T) {
	cluster, _ := read(t, "defaults")
	cluster.Spec.Storage.InitContainers = []core.PodPart{{Name: "first"}}
	cluster.Spec.Storage.ExtraContainers = []core.PodPart{{Name: "beside"}}
	c := given(cluster)
	node := c.SlotNode(core.TierStorage, 0, "n")
	node.Spec.InitContainers = []core.PodPart{}

	set, _ := c.NodeStatefulSet(node, nil)
	pod := set.Spec.Template.Spec
	assert.Empty(t, pod.InitContainers, "the node's empty list replaces the tier's")
	require.Len(t, pod.Containers, 2)
	assert.Equal(t, corev1.Container{Name: "beside"}, pod.Containers[1])
	assert.Nil(t, pod.SecurityContext.RunAsUser)
	assert.EqualValues(t, garageUser, *pod.SecurityContext.FSGroup)
	assert.EqualValues(t, garageUser, *pod.Containers[0].SecurityContext.RunAsUser)
}

func TestPublicEndpointsAreLeftOutForAGarageThatIgnoresThem(t *testing.T) {
	for image, written := range map[string]bool{"g:v2.4.1": false, "g:v2.5.0": true, "g:custom": true} {
		cluster, _ := read(t, "plain")
		cluster.Spec.Image, cluster.Spec.S3API = image, &v1beta2.S3API{PublicEndpoint: "https://s3.example.test"}
		if text := given(cluster).toml(nodeSettings{}); written {
			assert.Contains(t, text, "public_endpoint = 'https://s3.example.test'", image)
		} else {
			assert.NotContains(t, text, "public_endpoint", image)
		}
	}
}

func TestEveryServiceHasTheStatedFamilies(t *testing.T) {
	cluster, nodes := read(t, "full")
	families := []corev1.IPFamily{corev1.IPv6Protocol, corev1.IPv4Protocol}
	cluster.Spec.Network.Service.IPFamilies = families
	c := given(cluster)
	services := c.Services(false)
	services = append(services, c.ReadyService(services[0]))
	for _, exposure := range c.Exposures(nodes) {
		services = append(services, exposure.Service)
	}
	require.Greater(t, len(services), 4)
	for _, service := range services {
		assert.Equal(t, families, service.Spec.IPFamilies, service.Name)
	}
}
