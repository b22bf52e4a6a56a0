package service

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

// Task is work that only the leader does. It runs for one term, and asks gate before it acts.
type Task func(ctx context.Context, gate work.Gate)

// Act keeps the view warm and, while this replica holds the service's Lease, runs the loops and
// tasks. No pass starts unless the view is ready and the Lease is fresh.
func (e *Env) Act(ctx context.Context, v *view.View, loops []work.Loop, tasks ...Task) error {
	for _, loop := range loops {
		defer loop.Queue.Close()
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return v.Run(ctx) })
	group.Go(func() error {
		return e.Lead(ctx, func(ctx context.Context, leading work.Gate) error {
			gate := func(ctx context.Context) error {
				if e.Yield != nil {
					if err := e.Yield(ctx); err != nil {
						return err
					}
				}
				if err := v.Wait(ctx); err != nil {
					return err
				}
				return leading(ctx)
			}
			var running sync.WaitGroup
			for _, loop := range loops {
				running.Go(func() { loop.Run(ctx, e.Name, e.Log, gate) })
			}
			for _, task := range tasks {
				running.Go(func() { task(ctx, gate) })
			}
			running.Wait()
			return nil
		})
	})
	return group.Wait()
}
