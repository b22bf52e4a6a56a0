//go:build cluster

package nodes

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// StorageClass is the default storage class. A claim of any other class stays unbound.
const StorageClass = "directories"

var (
	volumes = kube.Resource[corev1.PersistentVolume]{Type: kube.Type{
		Version: "v1", Kind: "PersistentVolume", Plural: "persistentvolumes", ClusterScoped: true,
	}}
	classes = kube.Resource[storagev1.StorageClass]{Type: kube.Type{
		Group: storagev1.GroupName, Version: "v1", Kind: "StorageClass", Plural: "storageclasses", ClusterScoped: true,
	}}
)

// provideVolumes gives each claim a directory that both Nodes see, for as long as the process runs.
func (c *Cluster) provideVolumes(t testing.TB) {
	ctx := context.Background()
	_, err := classes.Create(ctx, c.Kube, &storagev1.StorageClass{
		ObjectMeta: metav1.ObjectMeta{
			Name:        StorageClass,
			Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"},
		},
		Provisioner: "local.test/directories", AllowVolumeExpansion: new(true),
	})
	require.NoError(t, err)
	go func() {
		for range time.Tick(100 * time.Millisecond) {
			c.watchClaims(ctx)
		}
	}()
}

// watchClaims provides a volume for each new claim, until the watch fails. The next watch begins with all claims.
func (c *Cluster) watchClaims(ctx context.Context) {
	watch, err := kube.Claim.Watch(ctx, c.Kube, kube.Query{}, "")
	if err != nil {
		return
	}
	defer watch.Close()
	for {
		event, err := watch.Next()
		if err != nil {
			return
		}
		var claim corev1.PersistentVolumeClaim
		err = json.Unmarshal(event.Object, &claim)
		if err == nil && event.Type == "ADDED" && needsVolume(&claim) {
			// After a failure the claim stays unbound, which the test that waits for it reports.
			_ = c.createVolume(ctx, &claim)
		}
	}
}

func needsVolume(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Spec.VolumeName == "" && ptr.Deref(claim.Spec.StorageClassName, "") == StorageClass
}

func (c *Cluster) createVolume(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	dir := c.VolumeDir(claim)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	// The umask would keep out a Pod that does not run as root.
	if err := os.Chmod(dir, 0o777); err != nil {
		return err
	}
	_, err := volumes.Create(ctx, c.Kube, &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: "pv-" + string(claim.UID)},
		Spec: corev1.PersistentVolumeSpec{
			Capacity: claim.Spec.Resources.Requests, AccessModes: claim.Spec.AccessModes, StorageClassName: StorageClass,
			ClaimRef:               &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
			PersistentVolumeSource: corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: dir}},
		},
	})
	return err
}

// VolumeDir returns the directory behind a claim.
func (c *Cluster) VolumeDir(claim *corev1.PersistentVolumeClaim) string {
	return filepath.Join(c.dir, "volumes", string(claim.UID))
}
