// Package dispatch takes notices and raw changes to receivers.
// Each receiver has its own stored positions, so one that is down holds up no other.
package dispatch

import (
	"context"
	"math"
	"time"

	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/notifier/internal/config"
	"github.com/pitcrew/pitcrew/services/notifier/internal/plan"
	"github.com/pitcrew/pitcrew/services/notifier/internal/send"
	"github.com/pitcrew/pitcrew/services/notifier/internal/store"
)

const (
	// fullBatch is the size, in bytes, at which a batch takes no more notices.
	// It keeps a digest below the 1 MiB that many servers allow a request.
	fullBatch = 768 << 10
	// saveTimeout is how long a notifier that is stopping may take to record a delivery.
	saveTimeout = 2 * time.Second
)

// progress is how far a receiver has come in the stream of notices. Its JSON is stored.
type progress struct {
	After store.Position `json:"after"`
	// Sending is the sequence that ends the batch under way, or 0. With it, a restart sends the same digest again.
	Sending uint64 `json:"sending,omitempty"`
}

// Notices takes the stored notices to one receiver.
type Notices struct {
	to       config.Receiver
	sender   *send.Sender
	store    *store.Store
	bookmark store.Bookmark[progress]
	progress progress
}

// LoadNotices returns a dispatcher that goes on from where the receiver's last one stopped.
// A receiver that is new passes over the history, and is told of the problems that are still open.
func LoadNotices(
	ctx context.Context, s *store.Store, to config.Receiver, sender *send.Sender, stillOpen []plan.Notice,
) (*Notices, error) {
	bookmark := store.NewBookmark[progress](s, "notices."+feed.Escape(to.Name))
	saved, found, err := bookmark.Load(ctx)
	n := &Notices{to, sender, s, bookmark, saved}
	if err != nil || found {
		return n, err
	}
	n.progress.After, err = s.End(ctx, store.NoticeStream)
	if err != nil {
		return nil, err
	}
	for _, notice := range stillOpen {
		if !to.Routes.Match(notice.Type, notice.Object) {
			continue
		}
		if err := s.Repeat(ctx, notice, to.Name); err != nil {
			return nil, err
		}
	}
	return n, bookmark.Save(ctx, n.progress)
}

// Run works until ctx ends.
func (n *Notices) Run(ctx context.Context, pace plan.Pace) error {
	for {
		next, err := n.nextBatch(ctx, pace)
		if err != nil {
			return err
		}
		if len(next.notices) > 0 {
			if err := n.deliver(ctx, next); err != nil {
				return err
			}
			pace = pace.Sent(time.Now())
		}
		n.progress = progress{After: next.end}
		if err := saveDelivery(ctx, n.bookmark, n.progress); err != nil {
			return err
		}
	}
}

// batch is the notices for the receiver among those up to a position.
type batch struct {
	notices []plan.Notice
	end     store.Position
	full    bool
}

// nextBatch waits until the stream has moved on, and until the receiver may be sent what is new.
func (n *Notices) nextBatch(ctx context.Context, pace plan.Pace) (batch, error) {
	if n.progress.Sending != 0 {
		return n.collect(ctx, n.progress.Sending)
	}
	for {
		found, err := n.collect(ctx, math.MaxUint64)
		switch {
		case err != nil || found.full:
			return found, err
		case len(found.notices) > 0:
			service.Sleep(ctx, pace.Wait(time.Now()))
			return n.collect(ctx, math.MaxUint64)
		case !found.end.Is(n.progress.After):
			return found, nil
		}
		service.Sleep(ctx, store.PollInterval)
	}
}

// collect reads from the receiver's position, up to a sequence at most.
func (n *Notices) collect(ctx context.Context, through uint64) (batch, error) {
	found, size := batch{end: n.progress.After}, 0
	for {
		entries, end, err := n.store.Notices(ctx, found.end)
		if err != nil || end.Is(found.end) {
			return found, err
		}
		for _, entry := range entries {
			if entry.Position.Sequence > through {
				return found, nil
			}
			found.end = entry.Position
			if n.wants(entry) {
				found.notices = append(found.notices, entry.Notice)
				size += entry.Size
			}
			if size >= fullBatch {
				found.full = true
				return found, nil
			}
		}
		found.end = end
	}
}

func (n *Notices) wants(entry store.Entry) bool {
	isForAnother := entry.OnlyFor != "" && entry.OnlyFor != n.to.Name
	return !isForAnother && n.to.Routes.Match(entry.Notice.Type, entry.Notice.Object)
}

func (n *Notices) deliver(ctx context.Context, b batch) error {
	n.progress.Sending = b.end.Sequence
	if err := n.bookmark.Save(ctx, n.progress); err != nil {
		return err
	}
	for _, message := range plan.Messages(b.notices) {
		request, err := send.Render(n.to, message)
		if err != nil {
			return err
		}
		if err := n.sender.Deliver(ctx, request); err != nil {
			return err
		}
	}
	return nil
}

// saveDelivery goes on for a moment after ctx has ended, so that a clean stop does not repeat what was just delivered.
func saveDelivery[T any](ctx context.Context, bookmark store.Bookmark[T], position T) error {
	if bookmark.Save(ctx, position) == nil {
		return nil
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	_ = bookmark.Save(last, position) // If this fails too, the message is delivered twice.
	return ctx.Err()
}
