package export

import (
	"context"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// Declared is what Kubernetes has already, which an export must neither repeat nor overwrite. The zero value knows of nothing.
type Declared struct {
	namespace             string
	ids                   map[string]bool
	bucketNames, keyNames []string
}

// ReadDeclared finds the ids that objects hold or ask for, and the names that are taken in the namespace.
func ReadDeclared(ctx context.Context, client *kube.Client, namespace string) (Declared, error) {
	d := Declared{namespace: namespace, ids: map[string]bool{}}
	buckets, err := visible(ctx, client, catalog.Bucket, namespace)
	if err != nil {
		return d, err
	}
	for _, live := range buckets {
		b := live.Object
		d.ids[b.Status.BucketID] = true
		if b.Namespace == namespace {
			d.ids[strings.ToLower(b.Spec.BucketID)], d.bucketNames = true, append(d.bucketNames, b.Name)
		}
	}
	keys, err := visible(ctx, client, catalog.Key, namespace)
	for _, live := range keys {
		k := live.Object
		d.ids[k.Status.AccessKeyID] = true
		if k.Namespace == namespace {
			d.ids[k.Spec.KeyID], d.keyNames = true, append(d.keyNames, k.Name)
		}
	}
	return d, err
}

// visible lists every namespace, or only the one if the user may not.
func visible[T any](ctx context.Context, client *kube.Client, resource kube.Resource[T], namespace string) ([]*kube.Live[T], error) {
	objects, err := resource.List(ctx, client, "", "")
	if apierrors.IsForbidden(err) {
		return resource.List(ctx, client, namespace, "")
	}
	return objects, err
}
