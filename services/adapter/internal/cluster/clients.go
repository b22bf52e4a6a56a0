package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// clients makes Admin API clients from the Secrets of one namespace. It keeps the tokens that it reads, so it serves one pass.
type clients struct {
	*handler
	namespace string
	tokens    map[string]string
}

func (h *handler) clientsIn(namespace string) *clients {
	return &clients{handler: h, namespace: namespace, tokens: map[string]string{}}
}

// podClient uses the tokens that the Pod mounts, which differ from the spec's while they are being changed.
func (c *clients) podClient(ctx context.Context, pod *corev1.Pod) (*garage.Client, error) {
	tokens := map[string]string{}
	for _, volume := range pod.Spec.Volumes {
		if secret := volume.Secret; secret != nil && len(secret.Items) == 1 && (volume.Name == topology.VolumeAdminToken || volume.Name == topology.VolumeMetricsToken) {
			var err error
			if tokens[volume.Name], err = c.token(ctx, secret.SecretName, secret.Items[0].Key); err != nil {
				return nil, err
			}
		}
	}
	endpoint := "http://" + hostPort(pod.Status.PodIP, podPort(pod, "admin"))
	return c.client(endpoint, tokens[topology.VolumeAdminToken], tokens[topology.VolumeMetricsToken]), nil
}

func (c *clients) client(endpoint, token, metricsToken string) *garage.Client {
	return garage.New(garage.Config{Endpoint: endpoint, Token: token, MetricsToken: metricsToken, HTTP: c.http, Timeout: callTimeout})
}

// token reads a key of a Secret, once.
func (c *clients) token(ctx context.Context, name, key string) (string, error) {
	if token, read := c.tokens[name+"/"+key]; read {
		return token, nil
	}
	secret, err := kube.Secret.Get(ctx, c.env.Kube, kube.Ref{Namespace: c.namespace, Name: name})
	if err != nil {
		return "", err
	}
	if secret == nil || len(secret.Object.Data[key]) == 0 {
		return "", fault.Waiting(reason.SecretNotFound, fmt.Sprintf("there is no Secret %q with the key %q", name, key), "create it")
	}
	c.tokens[name+"/"+key] = string(secret.Object.Data[key])
	return c.tokens[name+"/"+key], nil
}

// longestChain bounds connectTo.clusterRef, which can form a cycle.
const longestChain = 4

// upstream returns a client for the Garage that a cluster connects to, or nil if it names only peers.
func (c *clients) upstream(ctx context.Context, cluster *v1beta2.GarageCluster, depth int) (*garage.Client, error) {
	to := optional.OrZero(cluster.Spec.ConnectTo)
	ref := cmp.Or(v1beta2.WithKey(to.AdminTokenSecretRef, v1beta2.DefaultAdminTokenKey), cluster.AdminTokenRef())
	if to.AdminAPIEndpoint != "" && ref != nil {
		token, err := c.token(ctx, ref.Name, ref.Key)
		if err != nil {
			return nil, err
		}
		return c.client(to.AdminAPIEndpoint, token, ""), nil
	}
	if to.ClusterRef == nil {
		return nil, nil
	}
	target, err := catalog.Cluster.Get(ctx, c.env.Kube, kube.Ref{Namespace: cluster.Namespace, Name: to.ClusterRef.Name})
	if err != nil {
		return nil, err
	}
	if target == nil || depth == longestChain {
		return nil, fault.Waiting(reason.ClusterNotFound, fmt.Sprintf("spec.connectTo.clusterRef %q leads to no Garage", to.ClusterRef.Name), "create that GarageCluster")
	}
	if target.Object.Spec.Storage == nil {
		if further, err := c.upstream(ctx, target.Object, depth+1); further != nil || err != nil {
			return further, err
		}
	}
	pods, err := c.listPods(ctx, target.Object)
	if err != nil {
		return nil, err
	}
	for _, pod := range pods {
		joined := slices.ContainsFunc(target.Object.Status.Nodes, func(n v1beta2.NodeStatus) bool { return n.PodName == pod.Name && n.Connected })
		if joined && topology.Running(pod) {
			return c.podClient(ctx, pod)
		}
	}
	return nil, fault.Waiting(reason.NoNodeAnswers, fmt.Sprintf("waiting for a node of GarageCluster %q", target.Object.Name), "")
}
