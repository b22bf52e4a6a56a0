package query

import (
	"context"
	"errors"
	"time"

	"github.com/pitcrew/pitcrew/services/feed"
)

const (
	// catchUpsAtOnce watches may read from NATS, each with catchUpPrefetch messages in memory.
	catchUpsAtOnce  = 8
	catchUpPrefetch = 4
	// catchUpTurn is how long a watch goes on reading while others are waiting to.
	catchUpTurn = time.Second
)

var (
	errCaughtUp = errors.New("the watch has caught up")
	errTurnOver = errors.New("the watch's turn is over")
)

// startOver says why the stream cannot be read from a watch's cursor.
type startOver string

func (reason startOver) Error() string { return string(reason) }

// catchUp sends what follows the cursor from NATS, until the watch has reached the backlog.
// If the stream no longer allows that, it sends a snapshot.
func (w *watch) catchUp(ctx context.Context) error {
	for {
		err := w.readFromNATS(ctx)
		if reason, lost := errors.AsType[startOver](err); lost {
			return w.snapshot(ctx, string(reason))
		}
		switch {
		case errors.Is(err, errCaughtUp):
			return w.rejoin(ctx)
		case !errors.Is(err, errTurnOver):
			return err
		case w.trouble != nil:
			err = w.pause(ctx)
		default:
			err = w.sendHeartbeatIfDue(ctx)
		}
		if err != nil {
			return err
		}
	}
}

// rejoin ends a catch-up.
func (w *watch) rejoin(ctx context.Context) error {
	if w.owesSynced {
		return w.sendSynced(ctx, w.currentFreshness())
	}
	if w.backlog.newest().Incarnation != w.cursor.Incarnation { // The view has yet to notice a rebuilt stream.
		return w.pause(ctx)
	}
	return nil
}

// readFromNATS takes one turn at reading. It always returns an error, which says how the turn has ended.
func (w *watch) readFromNATS(ctx context.Context) error {
	waiting, stopWaiting := context.WithTimeout(ctx, feed.CheckpointInterval) // Then a heartbeat is due.
	defer stopWaiting()
	if w.reading.take(waiting, 1) != nil {
		return errTurnOver
	}
	defer w.reading.release()

	turn, endTurn := context.WithCancel(ctx)
	defer endTurn()
	config := feed.FollowConfig{
		Filter: feed.Filter{Namespace: w.request.GetNamespace(), Name: w.request.GetName()},
		After:  w.cursor, Prefetch: catchUpPrefetch,
		OnError: func(err error) {
			w.trouble = err
			endTurn()
		},
	}
	for _, t := range w.types {
		config.Kinds = append(config.Kinds, t.Kind)
	}
	started, newest := time.Now(), w.backlog.newest()
	err := feed.Follow(turn, w.js.Conn(), config, func(_ context.Context, e feed.Event) error {
		w.trouble, w.trimmed = nil, w.trimmed || e.Trimmed
		switch e.Type {
		case feed.Reset:
			return startOver(e.Reason)
		case feed.Synced:
			w.cursor = e.Cursor
			if newest.Incarnation == w.cursor.Incarnation { // Nothing up to there is for this watch any more.
				w.cursor.Sequence = max(w.cursor.Sequence, newest.Sequence)
			}
			return errCaughtUp
		case feed.Changed:
			if _, err := w.sendChange(ctx, e.Change, e.Cursor); err != nil {
				return err
			}
		}
		w.cursor = e.Cursor
		if time.Since(started) > catchUpTurn && w.reading.inTheWay() {
			return errTurnOver
		}
		return nil
	})
	if errors.Is(err, context.Canceled) && ctx.Err() == nil && w.trouble != nil {
		return errTurnOver
	}
	return err
}
