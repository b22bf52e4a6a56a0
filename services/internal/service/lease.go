package service

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/pitcrew/pitcrew/services/internal/kinds"
	"github.com/pitcrew/pitcrew/services/internal/kube"
	"github.com/pitcrew/pitcrew/services/internal/replica"
	"github.com/pitcrew/pitcrew/services/internal/work"
)

// A standby looks often, so that it takes over quickly after a clean stop; the leader writes seldom.
// A leader that cannot renew stops within renewEvery + renewDeadline, before leaseDuration lets another start.
const (
	leaseDuration = 15 * time.Second
	renewDeadline = 7 * time.Second
	renewEvery    = 4 * time.Second
	lookEvery     = 600 * time.Millisecond
)

// Lead calls term each time this replica gains the service's Lease, with a context that ends when
// it loses it. The gate blocks while the Lease may have run out, as it has after the process was frozen,
// and while the StorageReports do not list this replica.
// Lead returns when ctx ends or term fails, and hands the Lease over only after term has returned.
func (e *Env) Lead(ctx context.Context, term func(context.Context, work.Gate) error) error {
	ctx, stop := context.WithCancel(ctx)
	reporter := replica.NewReporter(e.Kube, e.Namespace, e.Name, e.Replica)
	var reporting sync.WaitGroup
	reporting.Go(func() { reporter.Run(ctx, e.Log) })
	defer reporting.Wait()
	defer stop()

	lock := &leaseLock{reporter: reporter, client: e.Kube, ref: kube.Ref{Namespace: e.Namespace, Name: "pitcrew-" + e.Name}, replica: e.Replica}
	defer lock.release(ctx)
	for ctx.Err() == nil {
		if err := e.serveTerm(ctx, lock, term); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (e *Env) serveTerm(ctx context.Context, lock *leaseLock, term func(context.Context, work.Gate) error) error {
	elected := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: lock, LeaseDuration: leaseDuration, RenewDeadline: renewDeadline, RetryPeriod: lookEvery,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(ctx context.Context) { elected <- ctx },
			OnStoppedLeading: func() {},
		},
	})
	if err != nil {
		return err
	}
	var electing sync.WaitGroup
	defer electing.Wait()
	ctx, resign := context.WithCancel(ctx)
	defer resign()
	electing.Go(func() { defer resign(); elector.Run(ctx) })
	select {
	case <-ctx.Done():
		return nil
	case leading := <-elected:
		e.Log.Info("started leading", "replica", e.Replica)
		defer e.Log.Info("stopped leading", "replica", e.Replica)
		if err := term(leading, lock.gate); err != nil && leading.Err() == nil {
			return err
		}
		<-leading.Done()
		return nil
	}
}

// leaseLock is client-go's lock over our own client. It leaves out renewals that come sooner than needed.
type leaseLock struct {
	reporter *replica.Reporter
	client   *kube.Client
	ref      kube.Ref
	replica  string
	lease    *kube.Live[coordinationv1.Lease]

	mu      sync.Mutex
	renewed time.Time
}

func (l *leaseLock) Identity() string   { return l.replica }
func (l *leaseLock) Describe() string   { return l.ref.String() }
func (l *leaseLock) RecordEvent(string) {}

func (l *leaseLock) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	lease, err := kinds.Lease.Get(ctx, l.client, l.ref)
	if err != nil {
		return nil, nil, err
	}
	if lease == nil {
		return nil, nil, apierrors.NewNotFound(schema.GroupResource{Resource: kinds.Lease.Plural}, l.ref.Name)
	}
	l.lease = lease
	raw, err := json.Marshal(lease.Object.Spec)
	return resourcelock.LeaseSpecToLeaderElectionRecord(&lease.Object.Spec), raw, err
}

func (l *leaseLock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	lease, err := kinds.Lease.Create(ctx, l.client, &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: l.ref.Namespace, Name: l.ref.Name}, Spec: resourcelock.LeaderElectionRecordToLeaseSpec(&record),
	})
	if err == nil {
		l.lease = lease
		l.setRenewed(record.RenewTime.Time)
	}
	return err
}

func (l *leaseLock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	if l.held() && l.sinceRenewal() < renewEvery {
		return nil
	}
	err := l.lease.Patch(ctx, func(lease *coordinationv1.Lease) { lease.Spec = resourcelock.LeaderElectionRecordToLeaseSpec(&record) })
	if err == nil {
		l.setRenewed(record.RenewTime.Time)
	}
	return err
}

func (l *leaseLock) held() bool {
	return l.lease != nil && l.lease.Object.Spec.HolderIdentity != nil && *l.lease.Object.Spec.HolderIdentity == l.replica
}

func (l *leaseLock) setRenewed(at time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.renewed = at
}

func (l *leaseLock) sinceRenewal() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Since(l.renewed)
}

func (l *leaseLock) gate(ctx context.Context) error {
	for l.reporter.Wait(ctx) == nil && l.sinceRenewal() > renewEvery+renewDeadline {
		Sleep(ctx, lookEvery)
	}
	return ctx.Err()
}

// release lets a standby take over at once. If it fails, the Lease just runs out.
func (l *leaseLock) release(ctx context.Context) {
	if !l.held() {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if _, _, err := l.Get(ctx); err == nil && l.held() {
		_ = l.lease.Patch(ctx, func(lease *coordinationv1.Lease) { lease.Spec.HolderIdentity = nil })
	}
}
