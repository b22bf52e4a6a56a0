package service

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

// Task is work that only the leader does. It runs until ctx ends, which is when the replica stops leading.
type Task func(ctx context.Context)

// Act keeps the view up to date. While this replica holds the service's Lease, it also runs the loops and tasks.
// No pass of a loop starts unless every gate is open, and the view's freshness is one of them.
func (e *Env) Act(ctx context.Context, v *view.View, loops []work.Loop, tasks ...Task) error {
	for _, loop := range loops {
		defer loop.Queue.Close()
	}
	term := func(ctx context.Context, mayAct work.Permit) error {
		var running sync.WaitGroup
		for _, loop := range loops {
			running.Go(func() { loop.Run(ctx, e.Name, e.Log, mayAct) })
		}
		for _, task := range tasks {
			running.Go(func() { task(ctx) })
		}
		running.Wait()
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return v.Run(ctx) })
	group.Go(func() error { return e.Lead(ctx, term, Gate{Name: "feed", Closed: v.Ready, Wait: v.Wait}) })
	return group.Wait()
}
