package install

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/install/images"
	"github.com/pitcrew/pitcrew/services/internal/install/managers"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// checkDefaultImage refuses a default image that would change the version of a cluster which Pitcrew has yet to adopt.
// For a cluster that it has adopted, a new default image is how an administrator upgrades Garage.
func checkDefaultImage(ctx context.Context, client *kube.Client, image string) error {
	if image == "" {
		return nil
	}
	clusters, err := catalog.Cluster.List(ctx, client, "", "")
	if apierrors.IsNotFound(err) {
		return nil // Its CRD is about to be installed.
	}
	refusals := []error{err}
	for _, live := range clusters {
		if managers.Adopted(live.Object) {
			continue
		}
		cluster, err := images.Observe(ctx, client, live.Object)
		if err != nil {
			return err
		}
		if change := cluster.ChangedByDefault(image); change != "" {
			refusals = append(refusals, errors.New(change))
		}
	}
	return errors.Join(refusals...)
}
