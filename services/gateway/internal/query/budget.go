package query

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// budget is memory that the watches share. Those that wait for it are served in turn.
type budget struct {
	size    int64
	free    *semaphore.Weighted
	waiting atomic.Int64
}

func newBudget(size int64) *budget { return &budget{size: size, free: semaphore.NewWeighted(size)} }

// wanted reports whether someone is waiting for the budget.
func (b *budget) wanted() bool { return b.waiting.Load() > 0 }

// claim is one watch's part of a budget.
type claim struct {
	budget *budget
	held   atomic.Int64
}

// take waits for an amount, or for the whole budget if that is less. The claim must hold nothing yet.
func (c *claim) take(ctx context.Context, amount int64) error {
	amount = min(amount, c.budget.size)
	if !c.budget.free.TryAcquire(amount) {
		c.budget.waiting.Add(1)
		defer c.budget.waiting.Add(-1)
		if err := c.budget.free.Acquire(ctx, amount); err != nil {
			return err
		}
	}
	c.held.Store(amount)
	return nil
}

func (c *claim) release() { c.budget.free.Release(c.held.Swap(0)) }

// inTheWay reports whether the claim holds something that another watch is waiting for.
func (c *claim) inTheWay() bool { return c.held.Load() > 0 && c.budget.wanted() }
