package room

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// TrimAbove returns how many bytes a stream with this limit may hold before it is trimmed.
func TrimAbove(limit int64) int64 { return limit / 4 * 3 }

// WaitAbove returns how many bytes a stream may hold before changes wait for a trim. The largest change still fits then.
func WaitAbove(limit int64) int64 { return limit / 8 * 7 }

// trimTo is how many bytes a trim leaves.
func trimTo(limit int64) int64 { return limit / 8 * 5 }

// Message is one message of a stream.
type Message struct {
	Sequence  uint64
	Size      int64
	Tombstone bool
}

// Object is what a stream holds under one name, or a kind's checkpoints. It has at least one message, oldest first.
type Object struct {
	Namespace string
	Messages  []Message
}

// Plan is what to remove from a stream. Both lists are in the stream's order.
type Plan struct {
	// History holds only messages that a later one has replaced.
	History []Message
	// Tombstones are deletions that must go before their time. There are some only if removing all history is not enough.
	Tombstones []Message
	// Left is how many bytes the stream holds afterwards.
	Left int64
}

// Trim returns what to remove from a stream so that it has room again. The namespaces with the most history lose
// theirs first, and within a namespace the objects with the most do. Each object loses its oldest messages first.
func Trim(objects []Object, limit int64) Plan {
	var state int64
	history := map[string][][]Message{}
	tombstones := map[string][]Message{}
	for _, o := range objects {
		last := len(o.Messages) - 1
		state += o.Messages[last].Size
		history[o.Namespace] = append(history[o.Namespace], o.Messages[:last])
		if o.Messages[last].Tombstone {
			tombstones[o.Namespace] = append(tombstones[o.Namespace], o.Messages[last])
		}
	}

	plan := Plan{Left: state}
	var sizes []int64
	for _, lists := range history {
		sizes = append(sizes, sizeOf(lists...))
		plan.Left += sizeOf(lists...)
	}
	each := fairShare(sizes, trimTo(limit)-state)
	for _, lists := range history {
		plan.History = append(plan.History, trimNamespace(lists, each)...)
	}
	if state > TrimAbove(limit) {
		lists := slices.Collect(maps.Values(tombstones))
		for _, list := range lists {
			slices.SortFunc(list, bySequence)
		}
		objectBytes := state - sizeOf(lists...)
		// If the objects that exist are the trouble, tombstones still keep a little room.
		plan.Tombstones = trimEvenly(lists, max(trimTo(limit)-objectBytes, limit/16))
	}
	slices.SortFunc(plan.History, bySequence)
	slices.SortFunc(plan.Tombstones, bySequence)
	plan.Left -= sizeOf(plan.History, plan.Tombstones)
	return plan
}

// trimNamespace returns the part of one namespace's history that does not fit into keep bytes.
// The deletion of an object whose name has been used again is the last to go.
func trimNamespace(histories [][]Message, keep int64) []Message {
	var deletions []Message
	var others [][]Message
	for _, history := range histories {
		var rest []Message
		for _, m := range history {
			if m.Tombstone {
				deletions = append(deletions, m)
			} else {
				rest = append(rest, m)
			}
		}
		others = append(others, rest)
	}
	slices.SortFunc(deletions, bySequence)
	return append(trimEvenly(others, keep-sizeOf(deletions)), oldestBeyond(deletions, keep)...)
}

// trimEvenly returns the oldest messages of the largest lists, so that all lists together keep at most keep bytes.
func trimEvenly(lists [][]Message, keep int64) (trimmed []Message) {
	var sizes []int64
	for _, list := range lists {
		sizes = append(sizes, sizeOf(list))
	}
	each := fairShare(sizes, keep)
	for _, list := range lists {
		trimmed = append(trimmed, oldestBeyond(list, each)...)
	}
	return trimmed
}

// oldestBeyond returns the messages that are left over once the newest have filled keep bytes.
func oldestBeyond(list []Message, keep int64) []Message {
	for i, m := range slices.Backward(list) {
		keep -= m.Size
		if keep < 0 {
			return list[:i+1]
		}
	}
	return nil
}

// fairShare returns the largest cap under which the sizes add up to at most total.
func fairShare(sizes []int64, total int64) int64 {
	slices.Sort(sizes)
	for i, size := range sizes {
		if even := total / int64(len(sizes)-i); size > even {
			return even
		}
		total -= size
	}
	return math.MaxInt64
}

func sizeOf(lists ...[]Message) (size int64) {
	for _, list := range lists {
		for _, m := range list {
			size += m.Size
		}
	}
	return size
}

func bySequence(a, b Message) int { return cmp.Compare(a.Sequence, b.Sequence) }
