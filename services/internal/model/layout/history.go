package layout

import (
	"maps"
	"slices"
)

// Unsettled returns the nodes that keep an older layout version in use, sorted. With none, all metadata is where the
// current version wants it. That says nothing about blocks.
func Unsettled(history *History, status *Status) []string {
	var lagging, unacknowledged []string
	up := 0
	for _, id := range slices.Sorted(maps.Keys(history.Trackers)) {
		node, tracker := status.Node(id), history.Trackers[id]
		if node.IsUp {
			up++
		}
		if tracker.Ack < history.CurrentVersion {
			unacknowledged = append(unacknowledged, id)
		}
		if tracker.Sync < history.CurrentVersion && (node.IsUp || node.Role != nil || node.Draining) {
			lagging = append(lagging, id)
		}
	}
	switch {
	case len(unacknowledged) > 0:
		return unacknowledged // Nobody can sync before these have answered.
	case len(lagging) > 0 || up <= 1:
		return lagging // Garage 2.2 retires a version only on word from a peer, so a lone node never does.
	default:
		return slices.Sorted(maps.Keys(history.Trackers))
	}
}

// CanSkipDeadNodes reports whether it is safe to tell Garage to skip dead nodes. That is so if the current version
// waits for the acknowledgement of a node that is down, and every node that is down is a gateway or is listed in lost.
func CanSkipDeadNodes(history *History, status *Status, lost []string) bool {
	waiting := false
	for id, tracker := range history.Trackers {
		node := status.Node(id)
		if node.IsUp {
			continue
		}
		if (node.Role.Stores() || node.Draining) && !slices.Contains(lost, id) {
			return false
		}
		waiting = waiting || tracker.Ack < history.CurrentVersion
	}
	return waiting
}
