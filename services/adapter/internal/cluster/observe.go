package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// observe asks every running Pod who it is and whom it sees, picks the lead, and reads the cluster from it.
func (p *pass) observe(ctx context.Context) error {
	if err := p.probe(ctx); err != nil {
		return err
	}
	lead, err := p.pickLead(ctx)
	if err != nil {
		return err
	}
	p.lead = lead
	if err := p.readCluster(ctx); err != nil {
		p.lead = nil
		return connection.ExplainForNodes(err)
	}
	// Only the report needs the workers, and one hung node hangs the call.
	if p.pauses.holds("workers") || slices.ContainsFunc(p.members, (*member).stopping) {
		return nil
	}
	p.pauses.start("workers", slowestPoll)
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	if workers, err := lead.Workers(ctx, garage.AllNodes); err == nil {
		p.workers = workers.Success
	}
	return nil
}

func (p *pass) probe(ctx context.Context) error {
	running, err := p.askable(ctx)
	if err != nil {
		return err
	}
	// While the same processes run and see one another, the quick polls of a long operation need only the lead.
	whole := len(running) == len(p.processes) && !slices.ContainsFunc(running, func(m *member) bool {
		known := p.processes[m.process()]
		return known.sees == nil || slices.ContainsFunc(running, func(peer *member) bool { return !known.sees.Node(p.processes[peer.process()].info.NodeID).IsUp })
	})
	if p.recalled = whole && p.pauses.holds("probe"); p.recalled {
		for _, m := range running {
			m.info, m.sees = p.processes[m.process()].info, p.processes[m.process()].sees
		}
		return nil
	}
	p.pauses.start("probe", slowestPoll)
	each(running, func(m *member) {
		if m.silence = p.ask(ctx, m); m.silence != nil {
			m.client = nil
		}
	})
	p.processes = map[string]process{}
	for _, m := range p.answering() {
		p.processes[m.process()] = process{m.info, m.sees}
	}
	return nil
}

// askable gives a client to each running Pod whose token can be read. One Pod's lost token hides no other Pod.
func (p *pass) askable(ctx context.Context) (running []*member, err error) {
	for _, m := range p.members {
		if !topology.Running(m.pod) {
			continue
		}
		switch m.client, err = p.clients.Pod(ctx, m.pod); {
		case connection.SecretMissing(err):
			m.silence = fault.Waiting(reason.SecretNotFound, fault.Of(err).Cause, "restore it, or delete the Pods that mount it, one at a time")
		case err != nil:
			return nil, err
		default:
			running = append(running, m)
		}
	}
	return running, nil
}

func (p *pass) ask(ctx context.Context, m *member) (err error) {
	info := p.processes[m.process()].info
	if info.NodeID == "" {
		if info, err = m.client.Self(ctx); err != nil {
			return err
		}
	}
	if m.sees, err = m.client.Status(ctx); err != nil {
		return err
	}
	// A Pod's status can outlive it, and its address go to another Pod.
	if host := m.sees.Node(info.NodeID).Hostname; host != cmp.Or(m.pod.Spec.Hostname, m.pod.Name) {
		return fmt.Errorf("the address of Pod %s is answered by %q", m.pod.Name, host)
	}
	m.info = info
	return nil
}

func (p *pass) pickLead(ctx context.Context) (*garage.Client, error) {
	if p.cluster.Spec.ConnectTo != nil {
		if upstream, err := p.clients.Upstream(ctx, p.cluster); upstream != nil || err != nil {
			return upstream, err
		}
	}
	// A Pod that we have not met may have started on some other Garage's disk, so one that we know goes first.
	trust := func(m *member) int {
		switch {
		case m.id == m.info.NodeID && m.node.Status.InLayout:
			return 2
		case m.id == m.info.NodeID || m.id == "":
			return 1
		}
		return 0
	}
	if candidates := p.answering(); len(candidates) > 0 {
		return slices.MaxFunc(candidates, func(a, b *member) int {
			return cmp.Or(cmp.Compare(trust(a), trust(b)), cmp.Compare(a.sees.LayoutVersion, b.sees.LayoutVersion))
		}).client, nil
	}
	for _, m := range p.members {
		if errors.Is(m.silence, garage.ErrDenied) || errors.Is(m.silence, garage.ErrTooOld) {
			return nil, connection.ExplainForNodes(m.silence)
		}
		if connection.SecretMissing(m.silence) {
			return nil, m.silence
		}
	}
	return nil, fault.Waiting(reason.NoNodeAnswers, "waiting for a Pod to answer on its admin port", "")
}

// readCluster asks the lead about the whole cluster. A call that fails leaves its earlier answer in place, because a
// pass that reads again after a write still reports what it saw before.
func (p *pass) readCluster(ctx context.Context) error {
	i := slices.IndexFunc(p.members, func(m *member) bool { return m.client == p.lead })
	if i >= 0 && p.status == nil && !p.recalled {
		p.status = p.members[i].sees
	} else {
		status, err := p.lead.Status(ctx)
		if err != nil {
			return err
		}
		p.status = status
	}
	if err := p.readBeyondStatus(ctx); err != nil {
		return err
	}

	down := map[string]time.Time{}
	for _, node := range p.status.Nodes {
		if !node.IsUp {
			lastSeen := p.now.Add(-time.Duration(*optional.OrZero(node.LastSeenSecsAgo)) * time.Second)
			down[node.ID] = cmp.Or(p.downSince[node.ID], lastSeen)
		}
	}
	p.downSince = down
	return nil
}

// readBeyondStatus reads the layout, its history and the health. All but the staging area and the progress of a sync
// follow from the status, so for a few seconds they are asked for again only if that has changed.
func (p *pass) readBeyondStatus(ctx context.Context) error {
	of := fmt.Sprint(p.lead.Endpoint(), p.status.LayoutVersion)
	for _, node := range p.status.Nodes {
		of += fmt.Sprint(node.ID, node.IsUp, node.Draining)
	}
	if p.read.of == of && p.pauses.holds("read") {
		p.layout, p.history, p.health = p.read.layout, p.read.history, p.read.health
		if len(p.history.Trackers) == 0 {
			return nil
		}
		history, err := p.lead.LayoutHistory(ctx)
		if err != nil {
			return err
		}
		if history.CurrentVersion == p.layout.Version && len(history.Trackers) > 0 {
			p.history = history
			return nil
		}
	}
	if err := p.readLayout(ctx); err != nil {
		return err
	}
	// Last, so that it never counts a node which the layout has already let go.
	health, err := p.lead.Health(ctx)
	if err != nil {
		return err
	}
	p.health = health
	p.read = reading{of, p.layout, p.history, p.health}
	p.pauses.start("read", slowestPoll)
	return nil
}

// readLayout makes sure that the history is about the version that was read.
func (p *pass) readLayout(ctx context.Context) error {
	p.read = reading{} // It is read before each write.
	for range 3 {
		have, err := p.lead.Layout(ctx)
		if err != nil {
			return err
		}
		history, err := p.lead.LayoutHistory(ctx)
		if err != nil {
			return err
		}
		if history.CurrentVersion == have.Version {
			p.layout, p.history = have, history
			return nil
		}
	}
	return errors.New("the layout keeps changing")
}

// longDown is how long a node must be down before that is more than a restart.
const longDown = 10 * time.Minute

func (p *pass) isLongDown(id string) bool {
	since, down := p.downSince[id]
	return down && p.now.Sub(since) >= longDown
}
