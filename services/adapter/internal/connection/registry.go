// Package connection is the way from a GarageCluster to its Garage: addresses, credentials, whether it
// answers, and which clusters name the same one.
package connection

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage/cache"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

const (
	callTimeout  = 20 * time.Second
	probeTimeout = 8 * time.Second
	// RetryEvery is how often a Garage that does not answer is tried.
	RetryEvery = time.Second
	// The list of nodes is read when health changes, and this often besides.
	statusEvery = 10 * time.Minute
)

// Connection is a cluster's Garage as it was last probed. It is shared, so treat it as read-only.
type Connection struct {
	Target
	Health *garage.Health
	Status *garage.Status
	S3     S3
	// Garage carries every call about buckets and keys. Clusters that name one Garage with one token share it.
	Garage *cache.Cache

	statusAt time.Time
}

// SameGarage reports whether two sites have a node in common.
func (s *Connection) SameGarage(other *Connection) bool {
	return slices.ContainsFunc(s.Status.Nodes, func(n garage.Node) bool { return other.Status.Node(n.ID).ID != "" })
}

// Registry holds a Connection for each cluster that has been asked for. It is safe for concurrent use.
type Registry struct {
	// ClusterDomain is the DNS suffix of Services.
	ClusterDomain string
	// PodAddress returns the IP of the Pod to call for a cluster that we run, or nothing to call its Service.
	PodAddress func(cluster kube.Ref) string
	// HTTP carries all calls to Garage, a few at a time to each node.
	HTTP *http.Client

	kube  *kube.Client
	mu    sync.Mutex
	slots map[kube.Ref]*slot
}

type slot struct {
	probing sync.Mutex
	// The rest is guarded by the registry's lock. site outlasts a failure, so that its mirror does.
	site    *Connection
	err     error
	current bool
	doubts  int
}

// NewRegistry returns an empty registry.
func NewRegistry(client *kube.Client, clusterDomain string) *Registry {
	return &Registry{
		ClusterDomain: clusterDomain, PodAddress: func(kube.Ref) string { return "" }, HTTP: NewHTTP(),
		kube: client, slots: map[kube.Ref]*slot{},
	}
}

// client returns a client for a target, whether or not it answers yet.
func (r *Registry) client(t Target, timeout time.Duration) *garage.Client {
	return garage.New(garage.Config{
		Endpoint: t.AdminURL, Token: t.Token, MetricsToken: t.MetricsToken, HTTP: r.HTTP, Timeout: timeout,
	})
}

// Open returns what the last probe found, probing first only if that is in doubt. So a Garage that
// is down holds up nobody. Its error is worded for a bucket or key.
func (r *Registry) Open(ctx context.Context, cluster kube.Ref) (*Connection, error) {
	site, err := r.probe(ctx, cluster, false)
	if err == nil {
		return site, nil
	}
	f := fault.Of(err)
	switch f.Reason {
	case reason.ReconcileFailed:
		return nil, err
	case reason.ClusterNotFound: // It may be one that this cluster leads to.
		return nil, f.For(core.KindCluster, cluster)
	}
	cause := fmt.Sprintf("GarageCluster %s is not ready: %s", cluster, f.Cause)
	return nil, fault.Waiting(reason.ClusterNotReady, cause, f.Remedy).For(core.KindCluster, cluster)
}

// Probe reads the cluster and asks its Garage now. It returns a site along with an error if Garage answers but cannot serve.
func (r *Registry) Probe(ctx context.Context, cluster kube.Ref) (*Connection, error) {
	return r.probe(ctx, cluster, true)
}

// Doubt makes the next Open probe again.
func (r *Registry) Doubt(cluster kube.Ref) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.slots[cluster]; s != nil {
		s.current, s.doubts = false, s.doubts+1
	}
}

// Forget drops all that is known of a cluster.
func (r *Registry) Forget(cluster kube.Ref) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.slots, cluster)
}

// Reset forgets every cluster. Whoever led meanwhile has made the mirrors worthless.
func (r *Registry) Reset() {
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.slots)
}

func (r *Registry) probe(ctx context.Context, cluster kube.Ref, force bool) (*Connection, error) {
	r.mu.Lock()
	if r.slots[cluster] == nil {
		r.slots[cluster] = new(slot)
	}
	s := r.slots[cluster]
	r.mu.Unlock()
	read := func() (last *Connection, doubts int, current bool, err error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		return s.site, s.doubts, s.current && !force, s.err
	}
	if last, _, current, err := read(); current {
		return last, err
	}
	s.probing.Lock()
	defer s.probing.Unlock()
	last, doubts, current, err := read()
	if current {
		return last, err
	}

	site, err := r.look(ctx, cluster, last)
	r.mu.Lock()
	defer r.mu.Unlock()
	if site != nil {
		site.Garage = r.mirrorFor(site, s)
		s.site = site
	}
	// Trouble with Kubernetes says nothing about Garage, so it is not remembered.
	s.err, s.current = err, s.doubts == doubts && ctx.Err() == nil && !fault.Is(err, fault.ReasonReconcileFailed)
	return site, err
}

// mirrorFor returns the mirror of the site's Garage. A shared token is part of the test: node ids
// are no secret, and a tenant's endpoint that merely claims them must not be sent another's calls.
func (r *Registry) mirrorFor(site *Connection, own *slot) *cache.Cache {
	for _, s := range r.slots {
		if s != own && s.site != nil && s.err == nil && s.site.Token == site.Token && s.site.SameGarage(site) &&
			s.site.Garage.Endpoint() == r.client(s.site.Target, callTimeout).Endpoint() {
			return s.site.Garage
		}
	}
	for _, s := range r.slots {
		if s.site != nil && s.site.Token == site.Token && s.site.SameGarage(site) {
			s.site.Garage.Use(r.client(site.Target, callTimeout))
			return s.site.Garage
		}
	}
	return cache.New(r.client(site.Target, callTimeout))
}

func (r *Registry) look(ctx context.Context, ref kube.Ref, last *Connection) (*Connection, error) {
	cluster, err := r.readCluster(ctx, ref)
	if err != nil {
		return nil, err
	}
	site := new(Connection)
	if site.Target, err = r.Resolve(ctx, cluster); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	client := r.client(site.Target, callTimeout)
	if site.Health, err = client.Health(ctx); err != nil {
		return nil, Explain(err)
	}
	unchanged := last != nil && last.Target == site.Target
	if unchanged && *last.Health == *site.Health && time.Since(last.statusAt) < statusEvery {
		site.Status, site.statusAt = last.Status, last.statusAt
	} else if site.Status, err = client.Status(ctx); err != nil {
		return nil, Explain(err)
	} else {
		site.statusAt = time.Now()
	}
	if unchanged && last.S3.Direct != "" {
		site.S3 = last.S3
	} else {
		site.S3 = r.findS3(ctx, site.Target, cluster.Shape() != v1beta2.ShapeHandle)
	}
	if site.Health.Status == garage.Unavailable {
		return site, fault.Waiting(reason.GarageUnavailable, "Garage has no layout or no quorum", "see `garage status`").After(RetryEvery)
	}
	return site, nil
}
