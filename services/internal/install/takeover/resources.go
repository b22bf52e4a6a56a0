package takeover

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/install/managers"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

const (
	letItFinish = "start garage-operator again and let it finish"
	suspended   = "%s is suspended, so its Pods may lag behind its spec, and would be taken for ones that match it; " +
		"end the maintenance under garage-operator"
)

func (p *plan) checkClusters(ctx context.Context) error {
	clusters, err := catalog.Cluster.List(ctx, p.client, "", "")
	for _, live := range clusters {
		c, name := live.Object, "GarageCluster "+live.Ref().String()
		if managers.Adopted(c) {
			continue
		}
		if operation := inFlight(c); operation != "" {
			p.block("%s is in the middle of %s; %s", name, operation, letItFinish)
		}
		if faults := validate.Cluster(c); len(faults) > 0 {
			p.block("%s would be refused: %v", name, faults.ToAggregate())
		}
		if c.Shape() == v1beta2.ShapeHandle {
			continue
		}
		if c.Suspended() {
			p.block(suspended, name)
		}
		if admin := optional.OrZero(c.Spec.Admin); admin.MetricsRequireToken && admin.MetricsTokenSecretRef == nil {
			p.note("%s gets a new metrics token, which its Pods refuse until they are next replaced. To avoid that, "+
				"set spec.admin.metricsTokenSecretRef first", name)
		}
		if c.AdminTokenRef() == nil {
			p.block("%s has no spec.admin.adminTokenSecretRef, so its Pods take no Admin API call; "+
				"add one, and let garage-operator roll it out", name)
		}
		legacy, err := kube.StatefulSet.Get(ctx, p.client, live.Ref())
		if err != nil {
			return err
		}
		if legacy != nil && metav1.IsControlledBy(legacy.Object, c) {
			p.block("%s still runs as one StatefulSet; let garage-operator 0.7 migrate it to GarageNodes", name)
		}
		if id := c.Annotations[core.Group+"/operator-admin-token-id"]; id != "" {
			p.note("%s: garage-operator's admin token %s stays valid, for the way back. Revoke it later with `garage "+
				"admin-token delete`", name, id)
		}
	}
	return err
}

// inFlight names the operation that garage-operator has not finished, if any.
func inFlight(c *v1beta2.GarageCluster) string {
	s := c.Status
	switch {
	case c.DeletionTimestamp != nil:
		return "its deletion"
	case s.StorageDrain != nil:
		return "a drain"
	case s.StorageRollout != nil, meta.IsStatusConditionFalse(s.Conditions, core.ConditionStorageRolloutReady):
		return "a rollout"
	case topology.UnfinishedOperation(c) != "":
		return topology.UnfinishedOperation(c)
	case s.ObservedGeneration > 0 && s.ObservedGeneration != c.Generation:
		return "a change to its spec" // Pitcrew would assume that its Pods have the change already.
	}
	return ""
}

func (p *plan) checkNodes(ctx context.Context) error {
	nodes, err := catalog.Node.List(ctx, p.client, "", "")
	for _, live := range nodes {
		node, name := live.Object, "GarageNode "+live.Ref().String()
		if managers.Adopted(node) {
			continue
		}
		if node.Status.CyclePhase != "" {
			p.block("%s is in the middle of a cycle; %s", name, letItFinish)
		}
		if node.Suspended() {
			p.block(suspended, name)
		}
		if faults := validate.Node(node); len(faults) > 0 {
			p.block("%s would be refused: %v", name, faults.ToAggregate())
		}
		storage := node.Spec.Storage
		if strings.HasSuffix(node.Name, "-cycle") ||
			storage != nil && storage.Metadata != nil && storage.Metadata.ExistingClaim != "" {
			p.note("%s keeps its name and its volumes", name)
		}
	}
	return err
}

func (p *plan) checkClaims(ctx context.Context) error {
	isOperators := func(finalizer string) bool {
		return finalizer == core.FinalizerPVCReservation || strings.HasPrefix(finalizer, core.Group+"/storage-rollout-")
	}
	claims, err := kube.Claim.List(ctx, p.client, "", "")
	for _, live := range claims {
		switch {
		case !slices.ContainsFunc(live.Object.Finalizers, isOperators):
		case live.Deleting():
			p.block("PersistentVolumeClaim %s is being deleted, and garage-operator's finalizer holds it back; "+
				"save its data, then remove the finalizer yourself", live.Ref())
		default:
			edit(p, live, "remove garage-operator's finalizer", func(claim *corev1.PersistentVolumeClaim) {
				claim.Finalizers = slices.DeleteFunc(claim.Finalizers, isOperators)
			})
		}
	}
	return err
}

func (p *plan) checkBuckets(ctx context.Context) error {
	byCluster := func(owner metav1.OwnerReference) bool { return owner.Kind == core.KindCluster }
	buckets, err := catalog.Bucket.List(ctx, p.client, "", "")
	for _, live := range buckets {
		if live.Object.Annotations[core.AnnotationBucketReservationAlias] != "" {
			p.block("GarageBucket %s is half created; %s", live.Ref(), letItFinish)
		}
		if slices.ContainsFunc(live.Object.OwnerReferences, byCluster) {
			edit(p, live, "remove the owner reference that would delete it with its cluster",
				func(b *v1beta1.GarageBucket) {
					b.OwnerReferences = slices.DeleteFunc(b.OwnerReferences, byCluster)
				})
		}
	}
	return err
}
