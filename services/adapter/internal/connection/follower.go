package connection

import (
	"context"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// LeadsToFollower reports whether a cluster's connectTo.clusterRef ends at a Follower, whose layout is not ours to change.
func (r *Resolver) LeadsToFollower(ctx context.Context, cluster *v1beta2.GarageCluster) (bool, error) {
	var via []string
	for optional.OrZero(cluster.Spec.ConnectTo).ClusterRef != nil {
		next, err := r.follow(ctx, cluster, via)
		if err != nil {
			return false, err
		}
		cluster, via = next, append(via, cluster.Name)
	}
	return cluster.Follows(), nil
}
