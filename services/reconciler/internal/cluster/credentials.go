package cluster

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/render"
)

const rpcKey = v1beta2.DefaultRPCSecretKey

// loadCredentials reads or makes every Secret that the Pods need, and the copy of them that they mount.
func (p *pass) loadCredentials(ctx context.Context) error {
	if err := p.loadRPCSecret(ctx); err != nil {
		return err
	}
	values := map[string][]byte{}
	for _, source := range render.CredentialSources(p.live.Object) {
		value, err := p.secretValue(ctx, source.Ref.Name, source.Ref.Key)
		if err == nil && value == nil && source.Field == "" {
			value, err = p.createSecret(ctx, source.Ref.Name, source.Ref.Key, randomHex())
		}
		switch {
		case err != nil:
			return err
		case value == nil:
			return secretNotFound(source.Field, source.Ref)
		case (source.Key == topology.VolumeAdminToken || source.Key == topology.VolumeMetricsToken) && bytes.ContainsAny(value, ".\r\n\x00"):
			return fault.Waiting(reason.SecretInvalid, fmt.Sprintf("the token in Secret %s holds a dot or a line break, and Garage refuses those", source.Ref.Name), "use another")
		}
		values[source.Key] = value
	}
	p.c.Credentials.Values = values
	return ensure(ctx, p.env.Kube, kube.Secret, p.secrets, p.c.CredentialsSecret(), nil)
}

func secretNotFound(field string, ref *corev1.SecretKeySelector) error {
	return fault.Waiting(reason.SecretNotFound, fmt.Sprintf("%s needs Secret %s with the key %q, and there is none", field, ref.Name, ref.Key), "create it").After(recheck)
}

// secretValue returns a key of a Secret without the space around it, or nil if there is none.
func (p *pass) secretValue(ctx context.Context, name, key string) ([]byte, error) {
	secret := p.secrets[name]
	if secret == nil {
		var err error
		if secret, err = kube.Secret.Get(ctx, p.env.Kube, kube.Ref{Namespace: p.c.Namespace, Name: name}); secret == nil {
			return nil, err
		}
	}
	if owner := metav1.GetControllerOfNoCopy(secret.Object); owner != nil && owner.Kind == core.KindCluster && owner.Name == p.c.Name && owner.UID != p.c.UID {
		return nil, fault.Waiting(reason.NameTaken, fmt.Sprintf("Secret %s belongs to an earlier cluster of this name, and is about to go with it", name), "").After(recheck)
	}
	if value := bytes.TrimSpace(secret.Object.Data[key]); len(value) > 0 {
		return value, nil
	}
	return nil, nil
}

func (p *pass) createSecret(ctx context.Context, name, key string, value []byte) ([]byte, error) {
	secret := &corev1.Secret{ObjectMeta: p.c.Meta(name), Immutable: new(true), Data: map[string][]byte{key: value}}
	if err := ensure(ctx, p.env.Kube, kube.Secret, p.secrets, secret, nil); err != nil {
		return nil, err
	}
	return bytes.TrimSpace(p.secrets.get(name).Data[key]), nil
}

func randomHex() []byte {
	secret := make([]byte, 32)
	rand.Read(secret)
	return hex.AppendEncode(nil, secret)
}

// loadRPCSecret finds the secret that makes the nodes one mesh. Its digest is pinned on the cluster, because a Pod
// that restarted with another would be cut off from the rest, and every derived key would change.
func (p *pass) loadRPCSecret(ctx context.Context) error {
	ref, err := p.rpcSource(ctx)
	if err != nil {
		return err
	}
	name, source := p.c.Name+topology.GeneratedRPCSecret, []byte(nil)
	if ref != nil {
		name = p.c.Name + topology.CopiedRPCSecret
		if source, err = p.secretValue(ctx, ref.Name, ref.Key); err != nil {
			return err
		}
	}
	value, err := p.secretValue(ctx, name, rpcKey)
	if err != nil {
		return err
	}

	pinned, exists := p.c.Annotations[core.AnnotationRPCIdentitySHA256], value != nil
	switch {
	case exists:
	case ref != nil && source == nil:
		return secretNotFound("the RPC secret", ref)
	case ref != nil:
		value = source
	case pinned != "":
		return fault.Waiting(reason.RPCSecretLost, fmt.Sprintf("Secret %s is gone, and a new one would cut restarted Pods off from the others", name),
			fmt.Sprintf("restore it; or remove the annotation %s and delete all Pods at once", core.AnnotationRPCIdentitySHA256))
	default:
		value = randomHex()
	}

	decoded, err := hex.DecodeString(string(value))
	if err != nil || len(decoded) != 32 {
		return fault.Waiting(reason.SecretInvalid, fmt.Sprintf("the RPC secret in Secret %s is not 64 hex digits", cmp.Or(optional.OrZero(ref).Name, name)), "make one with `openssl rand -hex 32`").After(recheck)
	}
	digest := topology.Digest(string(decoded), 64)
	changed := fault.Waiting(reason.RPCSecretChanged, fmt.Sprintf("Secret %s no longer holds the RPC secret that the nodes share", cmp.Or(optional.OrZero(ref).Name, name)), "put the old value back").After(recheck)
	if pinned != "" && pinned != digest {
		return changed
	}
	if source != nil && !strings.EqualFold(string(source), string(value)) {
		p.obstacles = append(p.obstacles, changed)
	}
	if !exists {
		if _, err := p.createSecret(ctx, name, rpcKey, value); err != nil {
			return err
		}
	}
	p.c.RPCSecret, p.c.Credentials.RPCSecret = name, decoded
	return p.live.Patch(ctx, func(c *v1beta2.GarageCluster) { setKey(&c.Annotations, core.AnnotationRPCIdentitySHA256, digest) })
}

// rpcSource returns where the RPC secret is copied from, or nil if it is generated.
func (p *pass) rpcSource(ctx context.Context) (*corev1.SecretKeySelector, error) {
	if ref := p.c.RPCSecretRef(); ref != nil || p.c.Spec.ConnectTo == nil {
		return ref, nil
	}
	target, err := p.target(ctx)
	if err != nil {
		return nil, err
	}
	name := target.Name + topology.CopiedRPCSecret
	if ref := target.RPCSecretRef(); ref != nil && target.Shape() == v1beta2.ShapeHandle {
		return ref, nil
	} else if ref == nil && target.Spec.Storage != nil {
		name = target.Name + topology.GeneratedRPCSecret
	}
	return &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: name}, Key: rpcKey}, nil
}

// target returns the cluster that an edge's connectTo.clusterRef names.
func (p *pass) target(ctx context.Context) (*v1beta2.GarageCluster, error) {
	name := optional.OrZero(p.c.Spec.ConnectTo.ClusterRef).Name
	target, err := catalog.Cluster.Get(ctx, p.env.Kube, kube.Ref{Namespace: p.c.Namespace, Name: name})
	if err != nil {
		return nil, err
	}
	if target == nil {
		return nil, fault.Waiting(reason.ClusterNotFound, fmt.Sprintf("spec.connectTo.clusterRef names GarageCluster %q, which does not exist", name), "create it").For(core.KindCluster, kube.Ref{Namespace: p.c.Namespace, Name: name})
	}
	return target.Object, nil
}

// settleReplication chooses the replication settings, and refuses a factor other than the layout's: a node does not
// start with one, and a new node with a higher one stops every node that it meets.
func (p *pass) settleReplication(ctx context.Context) error {
	p.c.Factor, p.c.Consistency = p.c.ReplicationFactor(), p.c.ConsistencyMode()
	inUse := p.c.Status.ReplicationFactor
	if optional.OrZero(p.c.Spec.ConnectTo).ClusterRef != nil {
		target, err := p.target(ctx)
		if err != nil {
			return err
		}
		if target.Shape() != v1beta2.ShapeHandle {
			inUse = cmp.Or(target.Status.ReplicationFactor, target.ReplicationFactor())
			if p.c.Spec.Replication == nil {
				p.c.Factor, p.c.Consistency = inUse, target.ConsistencyMode()
			}
		}
	}
	if inUse != 0 && inUse != p.c.Factor {
		return fault.Terminal(reason.ReplicationFactorChanged, fmt.Sprintf("spec.replication.factor is %d, and the layout was made with %d", p.c.Factor, inUse),
			fmt.Sprintf("set it to %d", inUse))
	}
	return nil
}
