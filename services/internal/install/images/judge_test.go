package images

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
)

const (
	older = "dxflrs/garage:v2.3.0"
	newer = "dxflrs/garage:v2.6.0"
)

// twoNodes returns a cluster that names no image, and whose nodes a and b run the older one.
func twoNodes() *Cluster {
	c := &Cluster{GarageCluster: &v1beta2.GarageCluster{}, HasClaims: true}
	c.Spec.Storage, c.Status.LayoutVersion = &v1beta2.StorageTier{}, 1
	for _, name := range []string{"a", "b"} {
		spec := corev1.PodSpec{Containers: []corev1.Container{{Name: "sidecar", Image: "x:v9.0.0"}, {Name: "garage", Image: older}}}
		node := &v1beta1.GarageNode{ObjectMeta: metav1.ObjectMeta{Name: name}}
		c.Nodes = append(c.Nodes, node)
		c.Workloads = append(c.Workloads, Workload{
			Kind: "StatefulSet", Meta: &metav1.ObjectMeta{Name: name, UID: types.UID(name)},
			Template: &corev1.PodTemplateSpec{Spec: spec}, Node: node,
		})
		owners := []metav1.OwnerReference{{UID: types.UID(name), Controller: new(true)}}
		c.Pods = append(c.Pods, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: name + "-0", OwnerReferences: owners}, Spec: *spec.DeepCopy(),
		})
	}
	return c
}

func TestWhatWouldChangeTheVersion(t *testing.T) {
	runB := func(c *Cluster, image string) {
		c.Workloads[1].Template.Spec.Containers[1].Image, c.Pods[1].Spec.Containers[1].Image = image, image
	}
	stop := func(c *Cluster) { c.Nodes, c.Workloads, c.Pods = nil, nil, nil }
	for name, tc := range map[string]struct {
		edit       func(*Cluster)
		flag, says string
	}{
		"nothing, with no default image":     {edit: func(*Cluster) {}},
		"nor the same version from a mirror": {edit: func(*Cluster) {}, flag: "mirror:5000/garage:v2.3.0"},
		"a default of another version":       {func(*Cluster) {}, newer, "runs " + older + ", which the default image"},
		"a default that tells no version":    {func(*Cluster) {}, "dxflrs/garage:latest", "would replace"},
		"a default, with no Pod running":     {func(c *Cluster) { c.Pods = nil }, newer, "would replace"},
		"no default, if the spec names one":  {edit: func(c *Cluster) { c.Spec.Image = older }, flag: newer},
		"nor if it names a repository":       {edit: func(c *Cluster) { c.Spec.ImageRepository = "dxflrs/garage" }, flag: newer},
		"a stopped cluster with no layout": {
			edit: func(c *Cluster) { c.Pods, c.Status.LayoutVersion = nil, 0 }, says: "set its spec.image to " + older,
		},
		"not a stopped node that takes its siblings' image": {edit: func(c *Cluster) { c.Workloads = c.Workloads[:1] }},
		"a spec that is not rolled out": {
			edit: func(c *Cluster) { c.Spec.Image = newer }, says: "is to run " + newer + ", and StatefulSet a still has",
		},
		"a Pod that is behind its template": {
			edit: func(c *Cluster) { c.Pods[0].Spec.Containers[1].Image = "dxflrs/garage:v2.2.0" }, says: "in Pod a-0",
		},
		"not a Pod whose image a policy has rewritten": {
			edit: func(c *Cluster) { c.Pods[0].Spec.Containers[1].Image = "mirror/garage@sha256:00" },
		},
		"a default that has reached only some nodes": {
			edit: func(c *Cluster) { runB(c, newer) }, says: "while StatefulSet b has " + newer,
		},
		"not a node that names its own image": {edit: func(c *Cluster) { runB(c, newer); c.Nodes[1].Spec.Image = newer }},
		"data with no workload":               {edit: stop, says: "set spec.image of the cluster"},
		"not data whose spec names the image": {edit: func(c *Cluster) { stop(c); c.Spec.Image = older }},
		"not a cluster that has never run":    {edit: func(c *Cluster) { stop(c); c.HasClaims, c.Status.LayoutVersion = false, 0 }},
		"not a handle":                        {edit: func(c *Cluster) { stop(c); c.Spec.Storage = nil }},
		"a stopped node that names only a repository": {
			edit: func(c *Cluster) {
				c.Spec.Image, c.Nodes[1].Spec.ImageRepository, c.Workloads = older, "mirror/garage", c.Workloads[:1]
			},
			says: "set spec.image of GarageNode b",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := twoNodes()
			tc.edit(c)
			found := strings.Join(c.Unsettled(), "\n") + c.ChangedByDefault(tc.flag)
			if tc.says == "" {
				assert.Empty(t, found)
			} else {
				assert.Contains(t, found, tc.says)
			}
		})
	}
}
