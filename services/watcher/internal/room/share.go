// Package room decides how a stream's bytes are divided: how much state each namespace may publish,
// and which history is trimmed. It does no I/O.
package room

import "sync"

// Account is what a share is counted for. A namespace's tombstones have a share apart from its objects,
// so that deleting an object makes room at once. Cluster-scoped objects count as the namespace "".
type Account struct {
	Namespace string
	Deleted   bool
}

// Shares counts the bytes of the latest change to each object of one stream. It is safe for concurrent use.
//
// State has half of the stream. An account may fill a quarter of what the other accounts have left of that half with
// whole objects, and go on to a third with summaries. So there is always some room left for one more namespace.
type Shares struct {
	budget int64

	mu   sync.Mutex
	used map[Account]int64
	// counted is the sum of what each account takes from the others' shares.
	counted int64
}

// NewShares returns the shares of an empty stream that may hold limit bytes.
func NewShares(limit int64) *Shares { return &Shares{budget: limit / 2, used: map[Account]int64{}} }

// Allowance is how large a change may be.
type Allowance struct {
	WithObject, WithSummary int64
}

// Allowance returns what is left for a change, given how many of the account's bytes it will replace.
func (s *Shares) Allowance(account Account, replaced int64) Allowance {
	s.mu.Lock()
	defer s.mu.Unlock()
	left := s.budget - s.counted + s.taken(account)
	kept := s.used[account] - replaced
	return Allowance{WithObject: left/4 - kept, WithSummary: left/3 - kept}
}

// Overrun reports whether an account has a quarter of the stream, which takes a flood of changes that carry nothing.
func (s *Shares) Overrun(account Account) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.used[account] >= s.budget/2
}

// Add changes what an account uses.
func (s *Shares) Add(account Account, bytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counted -= s.taken(account)
	s.used[account] += bytes
	s.counted += s.taken(account)
	if s.used[account] == 0 {
		delete(s.used, account)
	}
}

// taken is what an account takes from the others' shares. It is capped, because a change with neither object nor
// summary is never refused, and a flood of those must not leave the other namespaces without a share.
func (s *Shares) taken(account Account) int64 { return min(s.used[account], s.budget/3) }
