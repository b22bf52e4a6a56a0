package node_test

import (
	"flag"
	"fmt"
	"log"
	"regexp"
	"runtime/debug"
	"testing"

	"pgregory.net/rapid"
)

// TestMain changes rapid's defaults. Flags such as -rapid.checks and -rapid.seed still override them.
func TestMain(m *testing.M) {
	defaults := map[string]string{"rapid.checks": "1000", "rapid.seed": "1", "rapid.steps": "12", "rapid.nofailfile": "true"}
	for name, value := range defaults {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	// A history keeps little and allocates much.
	debug.SetGCPercent(400)
	m.Run()
}

// TestHistories drives the real planners of both services through random edits, faults, stale evidence and restarts.
// The files named sim_* hold the world that they act on, and the checks.
func TestHistories(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if s := playHistory(t, noFlaw, nil); s.violation != "" {
			t.Log(s.story())
			t.Fatal(s.violation)
		}
	})
}

func pick[T any](t *rapid.T, items ...T) T { return items[rapid.IntRange(0, len(items)-1).Draw(t, "")] }

// playHistory plays one history, up to its first violation.
func playHistory(t *rapid.T, f flaw, sought *regexp.Regexp) *simulation {
	factor := pick(t, 3, 2, 3, 1)
	s := newSimulation(setting{
		factor: factor, replicas: factor + pick(t, 0, 1), deletesClaims: pick(t, false, true),
		pace: pick[seconds](t, 0, 1, 10), seed: uint64(pick(t, 0, 1, 2, 3)),
	})
	s.flaw, s.sought = f, sought
	s.settle()
	s.writeObjects(partitions)
	s.tick(pick(t, 700, tablesAge)) // The adapter can miss only tables that it has seen.

	actions := map[string]func(*rapid.T){}
	// After most events the services get to work, so that histories reach deep states in few steps.
	add := func(weight int, name string, event func(*rapid.T)) {
		for i := range weight {
			actions[fmt.Sprint(i, " ", name)] = func(t *rapid.T) {
				if s.violation != "" {
					return
				}
				event(t)
				for range pick(t, 0, 1, 2, 4, 8) {
					s.tick(1 + seconds(s.chance.IntN(3)))
				}
			}
		}
	}
	onNode := func(event func(*machine)) func(*rapid.T) {
		return func(t *rapid.T) { event(pick(t, s.machines...)) }
	}
	always := func(event func()) func(*rapid.T) { return func(*rapid.T) { event() } }

	add(4, "write", func(t *rapid.T) { s.writeObjects(pick(t, 1, 3)) })
	add(3, "scale", func(t *rapid.T) { s.scale(factor + pick(t, 0, 1, 2)) })
	add(1, "change the image", always(s.changeImage))
	add(1, "change the token", always(s.changeToken))
	add(1, "change the engine", func(t *rapid.T) {
		if s.cluster.Spec.Database == nil {
			pick(t, func() { s.changeEngine("sqlite", false) }, s.insistOnWrongEngine)()
		}
	})
	add(2, "cycle a node", onNode(s.toggleCycle))
	add(1, "ask for a proof", always(s.requestProof))
	add(3, "replace a disk", onNode(s.replaceDisk))
	add(2, "lose volumes", func(t *rapid.T) {
		s.loseVolumes(pick(t, s.machines...), pick(t, loss{true, true}, loss{metadata: true}, loss{data: true}))
	})
	add(1, "restore volumes", onNode(s.restoreVolumes))
	add(2, "stop or start a host", onNode(s.toggleHost))
	add(1, "give up a node", onNode(func(m *machine) {
		if !m.hostDown {
			s.toggleHost(m)
		}
		s.giveUp(m)
	}))
	add(1, "cut or mend the network", onNode(s.toggleNetwork))
	add(1, "damage or mend a database", onNode(s.toggleDamage))
	add(1, "crash a node", onNode(s.crash))
	add(1, "delete a Pod", onNode(func(m *machine) {
		s.note("the user deletes the Pod of %s", m.name)
		s.deletePod(m)
	}))
	add(2, "end the faults", always(s.endFaults))
	add(2, "follow the messages", always(s.followMessages))
	add(2, "wait", func(t *rapid.T) { s.tick(pick[seconds](t, 25, 300, 650)) })
	add(3, "disturb the adapter", func(t *rapid.T) { s.disturbAdapter(pick(t, disturbances...), pick(t, 0, 1, 2, 3, 4)) })
	add(2, "disturb the reconciler", func(t *rapid.T) { s.disturbReconciler(pick(t, disturbances...)) })
	t.Repeat(actions)
	s.settle()
	return s
}
