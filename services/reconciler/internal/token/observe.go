package token

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// snapshot is what a pass has read. The cluster and the Secret are nil if they do not exist.
type snapshot struct {
	token         *v1beta1.GarageAdminToken
	cluster       *v1beta2.GarageCluster
	secret        *corev1.Secret
	clusterDomain string
	// written is what we have written of the Secret.
	written kube.Written
}

func (h handler) observe(ctx context.Context, token *liveToken) (snapshot, error) {
	s := snapshot{token: token.Object, clusterDomain: h.clusterDomain}
	cluster, err := catalog.Cluster.Get(ctx, h.env.Kube, s.token.Cluster())
	if err != nil || cluster == nil {
		return s, err
	}
	s.cluster = cluster.Object
	secret, err := kube.Secret.Get(ctx, h.env.Kube, s.secretName())
	if secret != nil {
		s.secret, s.written = secret.Object, h.env.Kube.Written(secret.Object)
	}
	return s, err
}

func (s snapshot) secretName() kube.Ref {
	return kube.Ref{Namespace: s.token.Namespace, Name: s.token.Template().Name}
}

// value returns the token that the Secret holds.
func (s snapshot) value() []byte { return s.secret.Data[s.token.Template().TokenKey] }
