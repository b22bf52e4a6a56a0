package track

import (
	"google.golang.org/protobuf/proto"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/runtime/bus"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/watcher/internal/change"
	"github.com/pitcrew/pitcrew/services/watcher/internal/room"
)

// headerRoom is the number of bytes that each message leaves free for NATS headers.
const headerRoom = 4096

// footprint is what an object's latest change takes of its namespace's share. The zero value is no change.
type footprint struct {
	account room.Account
	size    int64
	// omitted means that the object exists and was left out. bare means that the change has no object and no summary.
	omitted, bare bool
}

func (s *stream) footprintOf(c *pitcrewv1.Change) footprint {
	deleted := c.GetVerb() == pitcrewv1.Verb_VERB_DELETED
	return footprint{
		account: room.Account{Namespace: c.GetNamespace(), Deleted: deleted},
		size:    messageSize(s.ChangeSubject(c), c),
		omitted: c.GetObjectOmitted() && !deleted,
		bare:    c.GetObjectOmitted() && c.GetSummary() == nil,
	}
}

// messageSize estimates what a message takes in the stream. The subject is there twice, since a header repeats it.
func messageSize(subject string, payload proto.Message) int64 {
	const otherHeaders = 200
	return int64(proto.Size(payload) + 2*len(subject) + otherHeaders)
}

// replace accounts for one change taking the place of another.
func (s *stream) replace(was, is footprint) {
	s.account(was, -1)
	s.account(is, +1)
}

func (s *stream) account(f footprint, sign int64) {
	s.shares.Add(f.account, sign*f.size)
	if f.omitted {
		s.omitted.Add(sign)
	}
	if !f.bare {
		s.reducible.Add(sign * f.size)
	}
}

// turnsAway reports whether a namespace's new objects stay off the stream, so that no number of them can fill it.
// That is safe only on the internal stream, which merely wakes passes. An unseen key would keep its rights.
func (s *stream) turnsAway(namespace string) bool {
	return s.Stream == bus.Internal && namespace != "" && s.shares.Overrun(room.Account{Namespace: namespace})
}

// fit cuts a change down to one message, and to what is left of its namespace's share.
func (l *ledger) fit(ref kube.Ref, c *pitcrewv1.Change) {
	whole := l.stream.footprintOf(c)
	var replaced int64
	if last := l.objects[ref].footprint; last.account == whole.account {
		replaced = last.size
	}
	share := l.stream.shares.Allowance(whole.account, replaced)
	overhead := whole.size - int64(proto.Size(c))
	largest := l.stream.js.Conn().MaxPayload() - headerRoom
	change.Fit(c, int(min(largest, share.WithObject-overhead)), int(min(largest, share.WithSummary-overhead)))
	if whole.size <= share.WithObject {
		return
	}
	if _, warned := l.stream.pastShare.LoadOrStore(ref.Namespace, true); !warned {
		l.stream.log.Warn("a namespace is past its share of the stream, so objects are left out; raise --stream-size",
			"kind", c.GetKind(), "namespace", ref.Namespace, "name", ref.Name)
	}
}

// overfull reports whether a stream that has just been trimmed is still nearly full, and would not be if it were
// published afresh. That happens when it was written under a higher limit, or by a release that had no shares.
func (s *stream) overfull() bool {
	return s.used.Load() > room.WaitAbove(s.limit) && s.reducible.Load() > s.limit/8*5
}
