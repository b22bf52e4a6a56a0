package takeover

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

// LeaseName is the Lease that garage-operator holds while it runs, in its own namespace.
const LeaseName = "150a9873." + core.Group

// recheck is how long an answer about the Lease is trusted.
const recheck = 3 * time.Second

// holder says who holds garage-operator's Lease, or nothing if no one does.
func holder(ctx context.Context, client *kube.Client) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	result := kube.Lease.Request(client, "GET", kube.Ref{}).Param("fieldSelector", "metadata.name="+LeaseName).Do(ctx)
	body, err := result.Raw()
	var leases coordinationv1.LeaseList
	if err == nil {
		err = json.Unmarshal(body, &leases)
	}
	for _, lease := range leases.Items {
		spec := lease.Spec
		if spec.HolderIdentity != nil && *spec.HolderIdentity != "" && spec.RenewTime != nil && spec.LeaseDurationSeconds != nil &&
			time.Since(spec.RenewTime.Time) < time.Duration(*spec.LeaseDurationSeconds)*time.Second {
			return fmt.Sprintf("%s holds Lease %s", *spec.HolderIdentity, kube.RefOf(&lease)), nil
		}
	}
	return "", err
}

// Gate returns a gate that stays shut while garage-operator runs, since two controllers would undo each other's work.
// A service that may not read Leases in other namespaces cannot tell, and goes ahead.
func Gate(client *kube.Client, log *slog.Logger) work.Gate {
	var (
		mu      sync.Mutex
		clearAt time.Time
		said    string
	)
	look := func(ctx context.Context) bool {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(clearAt) < recheck {
			return true
		}
		rival, err := holder(ctx, client)
		if rival != "" && rival != said {
			log.ErrorContext(ctx, "garage-operator is running, so nothing is changed; follow docs/takeover.md, and stop this service before you stop it", "reason", rival)
		}
		if said = rival; rival != "" || err != nil && !apierrors.IsForbidden(err) {
			return false
		}
		clearAt = time.Now()
		return true
	}
	return func(ctx context.Context) error {
		for !look(ctx) {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(recheck):
			}
		}
		return nil
	}
}
