package node_test

// disturbance is what happens to a service that works. One that is down or paused goes on instead.
type disturbance string

const (
	pauses   disturbance = "looks, and acts only later"
	restarts disturbance = "is restarted in the middle of a pass"
	stops    disturbance = "is stopped"
)

var disturbances = []disturbance{pauses, restarts, stops}

// disturbAdapter takes the number of writes that a pass makes before it is cut short.
func (s *simulation) disturbAdapter(d disturbance, writes int) {
	if s.resumeAdapter() {
		return
	}
	s.note("the adapter %s", d)
	s.advance(1)
	switch p := s.beginAdapterPass(); d {
	case pauses:
		s.adapter.paused = p
	case restarts:
		p.calls = writes
		s.finishAdapterPass(p)
		s.adapter = adapter{}
	case stops:
		s.adapter = adapter{down: true}
	}
}

func (s *simulation) resumeAdapter() (wasHeld bool) {
	p, down := s.adapter.paused, s.adapter.down
	if p == nil && !down {
		return false
	}
	s.note("the adapter goes on")
	s.adapter.paused, s.adapter.down = nil, false
	if p != nil {
		s.finishAdapterPass(p)
	}
	return true
}

func (s *simulation) disturbReconciler(d disturbance) {
	if s.resumeReconciler() {
		return
	}
	s.note("the reconciler %s", d)
	switch p := s.beginReconcilerPass(); d {
	case pauses:
		s.reconciler.paused = p
	case restarts:
		p.cutShort = true
		s.finishReconcilerPass(p)
	case stops:
		s.reconciler.down = true
	}
}

func (s *simulation) resumeReconciler() (wasHeld bool) {
	was := s.reconciler
	if was == (reconciler{}) {
		return false
	}
	s.note("the reconciler goes on")
	s.reconciler = reconciler{}
	if was.paused != nil {
		s.finishReconcilerPass(was.paused)
	}
	return true
}
