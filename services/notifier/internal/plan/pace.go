package plan

import "time"

// LongestGap is the most that [Pace] holds a notice back.
const LongestGap = 5 * time.Minute

// Pace says when one receiver may be sent its next batch. The gap between batches doubles for as long as notices keep
// coming, so a storm that builds up slowly also becomes few messages.
type Pace struct {
	// Gather is how long the first notice of a batch waits for others.
	Gather time.Duration

	gap      time.Duration
	lastSent time.Time
}

// Wait returns how long a notice that has just arrived is held back.
func (p Pace) Wait(now time.Time) time.Duration {
	return max(p.Gather, p.lastSent.Add(p.gap).Sub(now))
}

// Sent returns the pace after a batch.
func (p Pace) Sent(now time.Time) Pace {
	if wasQuiet := now.Sub(p.lastSent) > 2*p.gap; wasQuiet {
		p.gap = p.Gather
	}
	p.gap, p.lastSent = min(2*p.gap, LongestGap), now
	return p
}
