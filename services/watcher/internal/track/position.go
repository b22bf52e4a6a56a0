package track

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// The position is kept in a Lease, which nobody holds, because the watcher may write nothing else.
const (
	positionLease      = "pitcrew-watcher-position"
	positionAnnotation = "pitcrew.dev/position"
	positionVersion    = 1
)

var errDeposed = errors.New("another watcher has begun to publish")

// position is how far the streams are known to have come. It is kept outside NATS, because a store that has lost its
// latest messages looks whole, and would give their sequences to other changes.
type position struct {
	Version int `json:"version"`
	// Term identifies the term of leadership that wrote the position.
	Term string `json:"term"`
	// Server is the run of NATS that was written to. It is empty for a cluster, whose servers restart one at a time.
	Server string `json:"server,omitempty"`
	// Final means that the watcher has published nothing since.
	Final   bool            `json:"final,omitempty"`
	Streams map[string]mark `json:"streams"`
}

type mark struct {
	Incarnation string `json:"incarnation"`
	Sequence    uint64 `json:"sequence"`
}

// serverOf returns the value of [position.Server] for a connection. NATS takes a new id at each start.
func serverOf(nc *nats.Conn) string {
	if nc.ConnectedClusterName() != "" {
		return ""
	}
	return nc.ConnectedServerId()
}

// doubt says why a stream may lack messages that subscribers have had. It returns "" if the stream can be trusted.
func (p position) doubt(of feed.Stream, have mark, server string) string {
	was, known := p.Streams[of.Name]
	same := was.Incarnation == have.Incarnation
	switch {
	case !known:
		return ""
	case same && was.Sequence > have.Sequence:
		return "has lost its latest messages"
	case of == feed.Legacy: // The converter gives it a new incarnation whenever the change stream is rebuilt.
		return ""
	case !same && have.Sequence > 0:
		return "is not the one that was last written to"
	case same && !p.Final && p.Server != "" && p.Server != server:
		return "may have lost its latest messages, since NATS restarted after the watcher had died"
	}
	return ""
}

// readPosition returns the latest position that is known, which is empty before the first session of any watcher.
func (s *Session) readPosition(ctx context.Context) (position, error) {
	var err error
	s.lease, err = kube.Lease.Get(ctx, s.Kube, kube.Ref{Namespace: s.Namespace, Name: positionLease})
	if err != nil {
		return position{}, err
	}
	var stored position
	readable := s.lease != nil &&
		json.Unmarshal([]byte(s.lease.Object.Annotations[positionAnnotation]), &stored) == nil &&
		stored.Version == positionVersion
	if readable && stored.Term != s.term {
		s.streams.Store(nil) // Another watcher has published since our last session.
		return stored, nil
	}
	return s.position(true), nil
}

// position returns how far this term's latest session has come.
func (s *Session) position(final bool) position {
	p := position{Version: positionVersion, Term: s.term, Server: s.server, Final: final, Streams: map[string]mark{}}
	for _, st := range s.latestStreams() {
		p.Streams[st.Name] = st.mark()
	}
	return p
}

// writePosition fails with a conflict if another watcher has written one since we read ours.
func (s *Session) writePosition(ctx context.Context, p position) error {
	text, err := json.Marshal(p)
	if err != nil {
		return err
	}
	annotate := func(lease *coordinationv1.Lease) {
		metav1.SetMetaDataAnnotation(&lease.ObjectMeta, positionAnnotation, string(text))
	}
	if s.lease == nil {
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: positionLease}}
		annotate(lease)
		s.lease, err = kube.Lease.Create(ctx, s.Kube, lease)
	} else {
		err = s.lease.Patch(ctx, annotate)
	}
	if err != nil {
		return fmt.Errorf("record the streams' position: %w", err)
	}
	return nil
}

// refreshPosition keeps the position recent while NATS is a cluster, since no restart can be seen there.
// Publishing goes on if it fails.
func (s *Session) refreshPosition(ctx context.Context) error {
	known, err := s.readPosition(ctx) // An earlier write may have landed although it timed out.
	if err == nil && known.Term != s.term {
		return errDeposed
	}
	if err == nil {
		err = s.writePosition(ctx, s.position(false))
	}
	if err != nil {
		s.Log.Debug("the position was not recorded", "err", err)
	}
	return nil
}
