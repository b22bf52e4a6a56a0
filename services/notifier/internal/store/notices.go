package store

import (
	"context"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/notifier/internal/plan"
)

// Entry is a notice in the stream.
type Entry struct {
	Notice plan.Notice `json:"notice"`
	// OnlyFor, if set, names the one receiver that the entry is meant for.
	OnlyFor string `json:"onlyFor,omitempty"`

	// Position and Size, in bytes, are set when the entry is read.
	Position Position `json:"-"`
	Size     int      `json:"-"`
}

// Announce adds a notice for every receiver. NATS drops it if it was added in the last two minutes.
func (s *Store) Announce(ctx context.Context, notice plan.Notice) error {
	return s.publish(ctx, noticeSubject(notice), Entry{Notice: notice}, jetstream.WithMsgID(notice.ID))
}

// Repeat adds an earlier notice again, for one receiver.
func (s *Store) Repeat(ctx context.Context, notice plan.Notice, receiver string) error {
	return s.publish(ctx, noticeSubject(notice), Entry{Notice: notice, OnlyFor: receiver})
}

func noticeSubject(notice plan.Notice) string { return noticeRoot + feed.Escape(notice.Namespace) }

// Notices is [Store.Read] for the stream of notices.
func (s *Store) Notices(ctx context.Context, after Position) ([]Entry, Position, error) {
	page, end, err := s.Read(ctx, NoticeStream, after)
	var entries []Entry
	for _, msg := range page {
		entry := Entry{Position: Position{msg.Sequence, msg.Time}, Size: len(msg.Data)}
		if s.decode(msg, &entry) {
			entries = append(entries, entry)
		}
	}
	return entries, end, err
}
