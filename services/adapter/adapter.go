// Package adapter makes every call to Garage. It keeps buckets and keys equal to their specs,
// writes key Secrets, and reports the Garage side of clusters and nodes.
package adapter

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/pitcrew/pitcrew/services/adapter/internal/handle"
	"github.com/pitcrew/pitcrew/services/adapter/internal/mesh"
	"github.com/pitcrew/pitcrew/services/adapter/internal/site"
	"github.com/pitcrew/pitcrew/services/internal/service"
	"github.com/pitcrew/pitcrew/services/internal/work"
)

// Service is the adapter.
var Service = service.Definition{
	Name: "adapter", Summary: "Keep Garage equal to the specs of buckets, keys and nodes",
	New: func() service.Service { return new(adapter) },
}

type adapter struct{ clusterDomain string }

func (a *adapter) Flags(flags *pflag.FlagSet) {
	flags.StringVar(&a.clusterDomain, "cluster-domain", "cluster.local", "DNS suffix of the cluster's Services")
}

func (a *adapter) Run(ctx context.Context, env *service.Env) error {
	v := env.NewView()
	sites := site.NewRegistry(env.Kube, a.clusterDomain)
	defer sites.HTTP.CloseIdleConnections()
	changes := sites.Follow(v)
	loops := []work.Loop{
		handle.Loop(env, sites, changes),
		mesh.Loop(env, v, sites.HTTP),
	}
	env.Check(v.Ready)
	return env.Act(ctx, v, loops, func(term context.Context, _ work.Gate) {
		<-term.Done()
		sites.Reset()
	})
}
