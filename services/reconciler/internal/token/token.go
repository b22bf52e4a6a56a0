// Package token makes the Secret of each GarageAdminToken: a static token, which Garage reads when it starts.
package token

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

type handler struct {
	env           *service.Env
	clusterDomain string
}

// Loop returns the loop over GarageAdminTokens.
func Loop(env *service.Env, v *view.View, clusterDomain string) work.Loop {
	queue := work.NewQueue(core.KindAdminToken)
	type facts struct{ Cluster, Secret kube.Ref }
	tokens := view.Of(v, catalog.AdminToken, func(t *v1beta1.GarageAdminToken) facts {
		return facts{t.Cluster(), kube.Ref{Namespace: t.Namespace, Name: t.Template().Name}}
	})
	using := view.IndexBy(tokens, func(e *view.Entry[facts]) []kube.Ref { return []kube.Ref{e.Facts.Cluster, e.Facts.Secret} })
	tokens.OnChange(func(ctx context.Context, c view.Change[facts]) {
		if c.Edited() {
			queue.Add(ctx, c.Ref)
		}
	})
	for _, t := range []kube.Type{catalog.Cluster.Type, kube.Secret.Type} {
		view.Names(v, t).OnChange(func(ctx context.Context, c view.Change[struct{}]) {
			for _, token := range using.Get(c.Ref) {
				queue.Add(ctx, token.Ref)
			}
		})
	}
	return work.Loop{Queue: queue, Workers: 2, Handle: handler{env, clusterDomain}.handle}
}

func (h handler) handle(ctx context.Context, ref kube.Ref) error {
	token, err := catalog.AdminToken.Get(ctx, h.env.Kube, ref)
	if err != nil || token == nil {
		return err
	}
	if token.Deleting() { // The Secret goes with its owner, so only garage-operator's finalizer can be here.
		return token.RemoveFinalizer(ctx, core.FinalizerAdminToken)
	}
	value, outcome := h.ensureSecret(ctx, token)
	if !status.Reportable(outcome) {
		return outcome
	}
	if err := token.MergeStatus(ctx, func(t *v1beta1.GarageAdminToken) { report(t, value, outcome) }); err != nil {
		return err
	}
	return outcome
}

func (h handler) ensureSecret(ctx context.Context, token *kube.Live[v1beta1.GarageAdminToken]) (value []byte, err error) {
	t, template := token.Object, token.Object.Template()
	if err := fault.Invalid(validate.AdminToken(t)); err != nil {
		return nil, err
	}
	cluster, err := catalog.Cluster.Get(ctx, h.env.Kube, t.Cluster())
	if err != nil {
		return nil, err
	}
	if cluster == nil {
		return nil, fault.Waiting(reason.ClusterNotFound, fmt.Sprintf("GarageCluster %s does not exist", t.Cluster()), "create it, or correct spec.clusterRef")
	}
	if ref := cluster.Object.AdminTokenRef(); ref == nil || ref.Name != template.Name || ref.Key != template.TokenKey {
		return nil, fault.Waiting(reason.NotReferenced, fmt.Sprintf("GarageCluster %s does not use this token", t.Cluster()),
			fmt.Sprintf("set its spec.admin.adminTokenSecretRef to name %q and key %q", template.Name, template.TokenKey))
	}
	ref := kube.Ref{Namespace: t.Namespace, Name: template.Name}
	have, err := kube.Secret.Get(ctx, h.env.Kube, ref)
	if err != nil {
		return nil, err
	}
	if have == nil {
		raw := make([]byte, 32)
		_, _ = rand.Read(raw) // It never fails.
		value = []byte(hex.EncodeToString(raw))
		if _, err = kube.Secret.Create(ctx, h.env.Kube, h.render(t, cluster.Object, value)); err == nil && t.Status.TokenDigest != "" {
			h.env.Warn(ctx, token, reason.TokenReplaced, fmt.Sprintf("Secret %s was gone, so it holds a new token; Garage reads it when its Pods restart", ref))
		}
		return value, err
	}
	restored := metav1.GetControllerOf(have.Object) == nil && have.Object.Labels[core.LabelAdminToken] == topology.LabelValue(t.Name)
	if !metav1.IsControlledBy(have.Object, t) && !restored {
		return nil, fault.Waiting(reason.Conflict, fmt.Sprintf("Secret %s exists and does not belong to this token", ref), "delete it, or name another Secret here and in the cluster")
	}
	value = have.Object.Data[template.TokenKey]
	want := h.render(t, cluster.Object, value)
	return value, have.Patch(ctx, func(s *corev1.Secret) {
		if s.Labels, s.Annotations = want.Labels, want.Annotations; restored {
			s.OwnerReferences = want.OwnerReferences
		}
	})
}

func (h handler) render(t *v1beta1.GarageAdminToken, cluster *v1beta2.GarageCluster, value []byte) *corev1.Secret {
	template := t.Template()
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: t.Namespace, Name: template.Name, Labels: map[string]string{}, Annotations: map[string]string{},
			OwnerReferences: []metav1.OwnerReference{catalog.AdminToken.OwnerReference(t)},
		},
		Type: corev1.SecretTypeOpaque, Immutable: new(true), Data: map[string][]byte{template.TokenKey: value},
	}
	maps.Copy(secret.Labels, template.Labels)
	maps.Copy(secret.Annotations, template.Annotations)
	secret.Labels[core.LabelAppManagedBy], secret.Labels[core.LabelAdminToken] = core.ManagedBy, topology.LabelValue(t.Name)
	secret.Annotations[core.AnnotationCredentialKind], secret.Annotations[core.AnnotationStaticBootstrapTokenSHA256] = "static-bootstrap", digest(value)
	if *template.IncludeEndpoint {
		host := fmt.Sprintf("%s.%s.svc.%s", cluster.Name, cluster.Namespace, h.clusterDomain)
		secret.Data[template.EndpointKey] = []byte("http://" + net.JoinHostPort(host, strconv.Itoa(int(cluster.AdminPort()))))
	}
	return secret
}

func digest(value []byte) string { return fmt.Sprintf("%x", sha256.Sum256(value)) }

func report(t *v1beta1.GarageAdminToken, value []byte, outcome error) {
	s := &t.Status
	s.ObservedGeneration = t.Generation
	status.Conclude(&s.Conditions, t.Generation, outcome, reason.StaticBootstrapReady, "the Secret holds the token")
	switch {
	case outcome == nil:
		s.Phase, s.TokenDigest, s.TokenID = core.PhaseReady, "sha256:"+digest(value), digest(value)[:12]
		s.SecretRef = &corev1.SecretReference{Namespace: t.Namespace, Name: t.Template().Name}
	case slices.Contains([]string{fault.ReasonReconcileFailed, reason.ClusterNotFound}, fault.Of(outcome).Reason):
		s.Phase = core.PhasePending
	default:
		s.Phase = core.PhaseFailed
	}
}
