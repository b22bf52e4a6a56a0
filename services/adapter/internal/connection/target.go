package connection

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// Target is how to reach a cluster's Garage, as far as Kubernetes tells. It holds secrets.
type Target struct {
	AdminURL, Token string
	// MetricsToken and RPCSecret are empty where they are not known.
	MetricsToken, RPCSecret string
	// StatedS3 is the S3 endpoint for applications, if we run it or the spec names it.
	// NearbyS3 is S3's port on the Admin host, which may or may not serve it.
	StatedS3, NearbyS3 string
	// StatedRegion is empty for a handle that does not say.
	StatedRegion string
	// WebRootDomain is empty if it is not known, or websites are off.
	WebRootDomain string
}

// Resolve reads what it takes to reach a cluster's Garage, following connectTo.clusterRef.
func (r *Registry) Resolve(ctx context.Context, cluster *v1beta2.GarageCluster) (Target, error) {
	return r.resolve(ctx, cluster, map[string]bool{})
}

func (r *Registry) resolve(ctx context.Context, cluster *v1beta2.GarageCluster, visited map[string]bool) (t Target, err error) {
	if visited[cluster.Name] {
		return t, fault.Terminal(reason.ClusterLoop, fmt.Sprintf("spec.connectTo.clusterRef leads back to GarageCluster %q", cluster.Name), "point it at a cluster that runs Garage")
	}
	visited[cluster.Name] = true
	if operation := topology.Unfinished(cluster); operation != "" {
		return t, fault.Waiting(reason.ClusterNotReady, fmt.Sprintf("garage-operator left GarageCluster %q in the middle of %s", cluster.Name, operation), "start it again and let it finish")
	}
	if cluster.Shape() != v1beta2.ShapeHandle {
		return r.managed(ctx, cluster)
	}
	if err := fault.Invalid(validate.Cluster(cluster)); err != nil {
		return t, err
	}
	to := cluster.Spec.ConnectTo
	if to.AdminAPIEndpoint != "" && to.AdminTokenSecretRef != nil {
		t, err = r.direct(ctx, cluster)
	} else {
		t, err = r.follow(ctx, cluster, visited)
	}
	if err != nil {
		return t, err
	}
	if to.S3Endpoint != "" {
		t.StatedS3 = strings.TrimRight(to.S3Endpoint, "/")
	}
	if ref := cluster.RPCSecretRef(); ref != nil {
		t.RPCSecret, err = r.secret(ctx, cluster, ref)
	}
	return t, err
}

func (r *Registry) follow(ctx context.Context, handle *v1beta2.GarageCluster, visited map[string]bool) (Target, error) {
	ref := kube.Ref{Namespace: handle.Namespace, Name: handle.Spec.ConnectTo.ClusterRef.Name}
	next, err := catalog.Cluster.Get(ctx, r.kube, ref)
	if err != nil {
		return Target{}, err
	}
	if next == nil {
		return Target{}, notFound(ref)
	}
	return r.resolve(ctx, next.Object, visited)
}

func notFound(ref kube.Ref) error {
	return fault.Waiting(reason.ClusterNotFound, fmt.Sprintf("GarageCluster %s does not exist", ref), "create it, or correct the clusterRef")
}

func (r *Registry) direct(ctx context.Context, handle *v1beta2.GarageCluster) (t Target, err error) {
	spec := handle.Spec
	admin, err := url.Parse(spec.ConnectTo.AdminAPIEndpoint)
	if err != nil {
		return t, err
	}
	t.AdminURL, t.NearbyS3 = spec.ConnectTo.AdminAPIEndpoint, at(admin.Scheme, admin.Hostname(), handle.S3Port())
	if spec.S3API != nil {
		t.StatedRegion = spec.S3API.Region
	}
	if spec.WebAPI != nil && handle.WebEnabled() {
		t.WebRootDomain = spec.WebAPI.RootDomain
	}
	t.MetricsToken = r.metricsToken(ctx, handle)
	t.Token, err = r.secret(ctx, handle, v1beta2.WithKey(spec.ConnectTo.AdminTokenSecretRef, v1beta2.DefaultAdminTokenKey))
	return t, err
}

// managed reaches a cluster that we run through one of its Pods if it can, so that all writes go to one node.
func (r *Registry) managed(ctx context.Context, cluster *v1beta2.GarageCluster) (t Target, err error) {
	service := fmt.Sprintf("%s.%s.svc.%s", cluster.Name, cluster.Namespace, r.ClusterDomain)
	host := service
	if pod := r.PodAddress(kube.RefOf(cluster)); pod != "" {
		host = pod
	}
	t = Target{
		AdminURL: at("http", host, cluster.AdminPort()), NearbyS3: at("http", host, cluster.S3Port()),
		StatedS3: at("http", service, cluster.S3Port()), StatedRegion: cluster.Region(), MetricsToken: r.metricsToken(ctx, cluster),
	}
	if cluster.WebEnabled() {
		t.WebRootDomain = cluster.WebRootDomain()
	}
	token, rpc := cluster.AdminTokenRef(), cluster.RPCSecretRef()
	if token == nil {
		token = selector(cluster.Name+topology.GeneratedAdminToken, v1beta2.DefaultAdminTokenKey)
	}
	if t.Token, err = r.secret(ctx, cluster, token); err != nil {
		return t, err
	}
	for _, ref := range []*corev1.SecretKeySelector{
		selector(cluster.Name+topology.CopiedRPCSecret, v1beta2.DefaultRPCSecretKey), rpc, selector(cluster.Name+topology.GeneratedRPCSecret, v1beta2.DefaultRPCSecretKey),
	} {
		if ref == nil {
			continue
		}
		if t.RPCSecret, err = r.secret(ctx, cluster, ref); !fault.Is(err, reason.SecretNotFound) {
			break
		}
	}
	return t, err
}

// metricsToken returns nothing if it cannot be read: that only makes drift slower to find.
func (r *Registry) metricsToken(ctx context.Context, cluster *v1beta2.GarageCluster) string {
	if cluster.Spec.Admin == nil || cluster.Spec.Admin.MetricsTokenSecretRef == nil {
		return ""
	}
	token, _ := r.secret(ctx, cluster, v1beta2.WithKey(cluster.Spec.Admin.MetricsTokenSecretRef, v1beta2.DefaultMetricsTokenKey))
	return token
}

func (r *Registry) secret(ctx context.Context, cluster *v1beta2.GarageCluster, ref *corev1.SecretKeySelector) (string, error) {
	name := kube.Ref{Namespace: cluster.Namespace, Name: ref.Name}
	secret, err := kube.Secret.Get(ctx, r.kube, name)
	if err != nil {
		return "", err
	}
	if secret == nil {
		return "", fault.Waiting(reason.SecretNotFound, fmt.Sprintf("Secret %s, which GarageCluster %q needs, does not exist", name, cluster.Name), "create it")
	}
	value := strings.TrimSpace(string(secret.Object.Data[ref.Key]))
	if value == "" {
		return "", fault.Waiting(reason.SecretKeyMissing, fmt.Sprintf("Secret %s has nothing under the key %q", name, ref.Key), "add it, or name the right key")
	}
	return value, nil
}

func selector(name, key string) *corev1.SecretKeySelector {
	return &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: name}, Key: key}
}

func at(scheme, host string, port int32) string {
	return scheme + "://" + net.JoinHostPort(host, strconv.Itoa(int(port)))
}
