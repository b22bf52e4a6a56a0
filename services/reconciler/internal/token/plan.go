package token

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
)

type step string

const (
	// createSecret makes the Secret, with a new random token.
	createSecret step = "create the Secret"
	// updateMetadata sets the Secret's labels, annotations and owner. Its data is immutable.
	updateMetadata step = "update the Secret's metadata"
)

func plan(s snapshot, past reconcile.Done[step], _ time.Time) ([]step, error) {
	t, template := s.token, s.token.Template()
	if s.cluster == nil {
		cause := fmt.Sprintf("GarageCluster %s does not exist", t.Cluster())
		return nil, fault.Waiting(reason.ClusterNotFound, cause, "create it, or correct spec.clusterRef").
			For(core.KindCluster, t.Cluster())
	}
	if ref := s.cluster.AdminTokenRef(); ref == nil || ref.Name != template.Name || ref.Key != template.TokenKey {
		return nil, fault.Waiting(reason.NotReferenced,
			fmt.Sprintf("GarageCluster %s does not use this token", t.Cluster()),
			fmt.Sprintf("set its spec.admin.adminTokenSecretRef to name %q and key %q", template.Name, template.TokenKey))
	}
	if s.secret == nil {
		return []step{createSecret}, nil
	}

	owned := metav1.IsControlledBy(s.secret, t)
	// A Secret that was restored from a backup has lost its owner, but still has our label.
	restored := metav1.GetControllerOf(s.secret) == nil &&
		s.secret.Labels[core.LabelAdminToken] == topology.LabelValue(t.Name)
	if !owned && !restored {
		return nil, fault.Waiting(reason.Conflict,
			fmt.Sprintf("Secret %s exists and does not belong to this token", s.secretName()),
			"name another Secret here and in the cluster; or, to keep using that one, do without this object")
	}
	metadata := s.secret.ObjectMeta.DeepCopy()
	s.written.SetMetadata(metadata, &render(s, s.value()).ObjectMeta)
	// If another tool has changed it back within this pass, its change brings the next pass.
	_, tried := reconcile.Find(past, func(earlier step) bool { return earlier == updateMetadata })
	if !tried && !equality.Semantic.DeepEqual(metadata, &s.secret.ObjectMeta) {
		return []step{updateMetadata}, nil
	}
	return nil, nil
}

func render(s snapshot, value []byte) *corev1.Secret {
	t, cluster, template := s.token, s.cluster, s.token.Template()
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: t.Namespace, Name: template.Name, Labels: map[string]string{}, Annotations: map[string]string{},
			OwnerReferences: []metav1.OwnerReference{catalog.AdminToken.OwnerReference(t)},
		},
		Type: corev1.SecretTypeOpaque, Immutable: new(true), Data: map[string][]byte{template.TokenKey: value},
	}
	maps.Copy(secret.Labels, template.Labels)
	maps.Copy(secret.Annotations, template.Annotations)
	secret.Labels[core.LabelAppManagedBy], secret.Labels[core.LabelAdminToken] = core.ManagedBy,
		topology.LabelValue(t.Name)
	secret.Annotations[core.AnnotationCredentialKind] = "static-bootstrap"
	secret.Annotations[core.AnnotationStaticBootstrapTokenSHA256] = digest(value)
	if *template.IncludeEndpoint {
		host := fmt.Sprintf("%s.%s.svc.%s", cluster.Name, cluster.Namespace, s.clusterDomain)
		secret.Data[template.EndpointKey] = []byte("http://" +
			net.JoinHostPort(host, strconv.Itoa(int(cluster.AdminPort()))))
	}
	return secret
}

func digest(value []byte) string { return fmt.Sprintf("%x", sha256.Sum256(value)) }
