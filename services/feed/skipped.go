package feed

import "time"

// skipCheck is how often a follower that has skipped sequences asks the stream why they were not there.
const skipCheck = time.Second

// skips notes the sequences that a reader has passed without a message. Most of them belong to messages that its filter
// does not choose. Only the stream's horizons say whether some were removed before the reader came to them.
type skips struct {
	position uint64
	// first is the lowest sequence that was skipped since the last check, or 0.
	first   uint64
	checked time.Time
}

// advance notes that a message has been delivered.
func (s *skips) advance(sequence uint64) {
	if s.first == 0 && sequence > s.position+1 {
		s.first = s.position + 1
	}
	s.position = max(s.position, sequence)
}

func (s *skips) due() bool { return s.first != 0 && time.Since(s.checked) > skipCheck }

// reach reports whether a skipped sequence lies at or below a horizon.
func (s *skips) reach(horizon uint64) bool { return s.first != 0 && s.first <= horizon }

// settle reports whether a skipped message may have been trimmed, and forgets the skips so far.
// The extent must have been read after the last call of advance.
func (s *skips) settle(now Extent) (trimmed bool) {
	trimmed = s.reach(now.TrimHorizon)
	s.first, s.checked = 0, time.Now()
	return trimmed
}
