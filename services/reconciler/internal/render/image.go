package render

import (
	"cmp"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/version"
)

// Images are the images that a cluster has. Where a spec names no version they stay, so a new default restarts nothing.
type Images struct {
	// Shared is that of the nodes that name none. It is empty for a cluster that has never run.
	Shared string
	// OfNode holds the image in each node's workload, by the node's name.
	OfNode map[string]string
}

// Image returns the image of the Pods whose nodes name none.
func (c Cluster) Image() string {
	kept := cmp.Or(c.Images.Shared, version.DefaultImage())
	if c.Spec.Image == "" && c.Spec.ImageRepository != "" {
		return version.InRepository(kept, c.Spec.ImageRepository)
	}
	return cmp.Or(c.Spec.Image, c.DefaultImage, kept)
}

// NodeImage returns the image of a node's Pod.
func (c Cluster) NodeImage(node *v1beta1.GarageNode) string {
	if node.Spec.Image == "" && node.Spec.ImageRepository != "" {
		return version.InRepository(cmp.Or(c.Images.OfNode[node.Name], c.Image()), node.Spec.ImageRepository)
	}
	return cmp.Or(node.Spec.Image, c.Image())
}
