package service

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
	"github.com/pitcrew/pitcrew/services/internal/upgrade/replica"
)

// Lead calls term each time this replica gains the service's Lease, with a context that ends when
// it loses it. The gate blocks while the Lease may have run out, as it has after the process was frozen,
// and while the StorageReports do not list this replica.
// Lead returns when ctx ends or term fails, and hands the Lease over only after term has returned.
func (e *Env) Lead(ctx context.Context, term func(context.Context, work.Gate) error) error {
	ctx, stop := context.WithCancel(ctx)
	reporter := replica.NewReporter(e.Kube, e.Namespace, e.Name, e.Replica)
	var reporting sync.WaitGroup
	reporting.Go(func() { reporter.Run(ctx, e.Log) })
	defer reporting.Wait()
	defer stop()

	l := &lease{store: liveLease{e.Kube, kube.Ref{Namespace: e.Namespace, Name: "pitcrew-" + e.Name}}, replica: e.Replica, log: e.Log}
	defer l.release(ctx)
	if !e.instance.ServesRequests {
		e.Check(l.reachable)
		e.Check(reporter.Ready)
	}
	var leading atomic.Bool
	defer e.gauge("pitcrew.leading", "1 while this replica is the one that acts.", leading.Load)()
	gate := func(ctx context.Context) error {
		for reporter.Wait(ctx) == nil && !l.fresh() {
			Sleep(ctx, lookEvery)
		}
		return ctx.Err()
	}
	for l.acquire(ctx) {
		leading.Store(true)
		err := e.serveTerm(ctx, l, func(ctx context.Context) error { return term(ctx, gate) })
		if leading.Store(false); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (e *Env) serveTerm(ctx context.Context, l *lease, term func(context.Context) error) error {
	e.Log.Info("started leading", "replica", e.Replica)
	defer e.Log.Info("stopped leading", "replica", e.Replica)
	var keeping sync.WaitGroup
	defer keeping.Wait()
	ctx, resign := context.WithCancel(ctx)
	defer resign()
	keeping.Go(func() { defer resign(); l.keep(ctx) })
	if err := term(ctx); err != nil && ctx.Err() == nil {
		return err
	}
	<-ctx.Done()
	return nil
}
