package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Gate is one condition that must hold before a service acts.
type Gate struct {
	// Name is how readiness and the metric call the gate. It is API.
	Name string
	// Closed says why the gate is closed, or returns nil if it is open. It does no I/O.
	Closed func() error
	// Wait blocks until the gate is open, or ctx ends.
	Wait func(context.Context) error
	// Run, if it is set, does the work that keeps the gate open, until ctx ends.
	Run func(context.Context)
}

// NewGate makes a gate for a service that is starting.
type NewGate func(*Env) Gate

// Require adds a gate that depends on the service's settings. Call it before [Env.Lead] or [Env.Act].
func (e *Env) Require(gate Gate) { e.gates = append(e.gates, gate) }

// gates is everything that must hold before a service acts, in the order in which it is awaited.
type gates []Gate

// errStandby closes a gate without making the replica unready: it could act, but another replica does.
var errStandby = errors.New("this replica does not hold the Lease")

// wait blocks until all gates are open at once, or ctx ends.
func (g gates) wait(ctx context.Context) error {
	for {
		for _, gate := range g {
			if err := gate.Wait(ctx); err != nil {
				return err
			}
		}
		// One gate may have closed again while we waited for a later one.
		if !slices.ContainsFunc(g, func(gate Gate) bool { return gate.Closed() != nil }) {
			return ctx.Err()
		}
	}
}

// ready returns an error that names each gate that would keep this replica from acting as the leader.
func (g gates) ready() error {
	var problems []error
	for _, gate := range g {
		if err := gate.Closed(); err != nil && !errors.Is(err, errStandby) {
			problems = append(problems, fmt.Errorf("gate %s is closed: %w", gate.Name, err))
		}
	}
	return errors.Join(problems...)
}
