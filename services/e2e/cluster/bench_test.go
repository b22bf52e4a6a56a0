//go:build cluster

package cluster

import (
	"testing"
	"time"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/kinds"
)

// timed reports the mean of what run returns, in seconds, each time in a namespace of its own.
func timed(b *testing.B, unit string, run func(*site) time.Duration) {
	rig.Poll = 100 * time.Millisecond
	var total time.Duration
	for b.Loop() {
		s := newSite(b)
		total += run(s)
		s.kubectl("delete", "garageclusters", "--all").OK(b)
		s.kubectl("wait", "pods", "--all", "--for=delete", "--timeout=90s")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(total.Seconds()/float64(b.N), unit)
}

func BenchmarkThreeNodesReady(b *testing.B) {
	timed(b, "s-to-ready", func(s *site) time.Duration {
		began := time.Now()
		s.create("garage", 3, 3, "", "")
		s.ready("garage")
		return time.Since(began)
	})
}

// Four nodes at factor 3 with 300 objects, so the one that goes has some 225 blocks.
func BenchmarkDrain(b *testing.B) {
	timed(b, "s-to-gone", func(s *site) time.Duration {
		s.create("garage", 4, 3, "", "")
		s.ready("garage")
		store := s.fill("garage", 300)
		began := time.Now()
		s.Patch(kinds.Cluster.Type, "garage", `{spec: {storage: {replicas: 3}}}`)
		s.Gone(kinds.Node.Type, "garage-storage-3")
		defer store.verify()
		return time.Since(began)
	})
}

func BenchmarkEdgeServes(b *testing.B) {
	timed(b, "s-to-first-read", func(s *site) time.Duration {
		s.create("garage", 3, 3, "", "")
		s.ready("garage")
		store := s.fill("garage", 1)
		began := time.Now()
		s.Apply(`{kind: GarageCluster, metadata: {name: edge}, spec: {gateway: {replicas: 1}, connectTo: {clusterRef: {name: garage}}}}`)
		store.via(s, "edge").verify()
		return time.Since(began)
	})
}
