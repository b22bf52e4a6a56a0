package key

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/adapter/internal/ledger"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

// handleOrphans takes from the keys that have outlived a GarageKey of this name what they may no longer have.
// Such a key was retained, or its object was deleted without its finalizer. Only the ledger knows of it.
// unreadable says that the object exists but could not be read, which must not shelter its key either.
func (h *handler) handleOrphans(ctx context.Context, ref kube.Ref, unreadable bool) error {
	if err := h.Ledger.Load(ctx); err != nil {
		return err
	}
	records := h.Ledger.Select(func(r ledger.Record) bool { return r.Key() == ref && (unreadable || h.MayBeOrphan(r)) })
	if len(records) == 0 {
		return nil
	}
	live, err := catalog.Key.Get(ctx, h.Env.Kube, ref)
	if _, undecodable := errors.AsType[kube.UndecodableError](err); err != nil && !undecodable {
		return err
	}
	var failure error
	for _, record := range records {
		if live != nil && live.Object.UID == record.UID && !hasLetGo(live.Object) {
			continue
		}
		err := h.Connections.Classify(record.Cluster(), h.handleOrphan(ctx, record))
		if err != nil && (failure == nil || fault.Sooner(err, failure)) {
			failure = err
		}
	}
	return failure
}

func (h *handler) handleOrphan(ctx context.Context, record ledger.Record) error {
	conn, err := h.Connections.Open(ctx, record.Cluster())
	if fault.Is(err, reason.ClusterNotFound) {
		return nil // The record stays. If the cluster comes back, that queues the key again.
	}
	if err != nil {
		return err
	}
	id := record.AccessKeyID
	if len(h.uncertain.of(id)) > 0 {
		conn.Garage.InvalidateKey(id)
		h.KeyQueue.After(record.Key(), uncertainRecheck)
	}
	have, err := conn.Garage.Key(ctx, id)
	if err != nil {
		return err
	}
	if have == nil {
		return h.Ledger.Drop(ctx, record.UID)
	}
	holder, err := h.otherHolder(ctx, conn, record.UID, record.Cluster(), id)
	if err != nil {
		return err
	}
	if holder != nil && h.isStaying(*holder) {
		h.KeyQueue.AddUrgent(ctx, *holder) // Its pass inherits the record.
		return fault.Waiting(reason.KeyNotReady, fmt.Sprintf("waiting for GarageKey %s to take over key %s", holder, id), "")
	}

	state := access.KeyState{Key: access.Key{Name: record.Key(), Cluster: record.Cluster()}, Standing: access.Orphaned}
	found, err := h.observeRights(ctx, conn, have, record.UID, state)
	if err != nil {
		return err
	}
	about := subject{
		meta:    &metav1.ObjectMeta{Namespace: record.Namespace, Name: record.Name, UID: record.UID},
		cluster: record.Cluster(), garage: conn.Garage, key: have,
	}
	for i, next := range found.plan.Steps() {
		if i == reconcile.StepsPerPass {
			h.KeyQueue.AddUrgent(ctx, record.Key())
			break
		}
		if err := h.changeRights(ctx, about, changeRights{next, service.CauseDeleted}); err != nil {
			return err
		}
	}
	return nil
}

// isStaying reports whether the view shows a GarageKey that is not being deleted, or does not show it yet.
func (h *handler) isStaying(ref kube.Ref) bool {
	entry := h.Keys.Get(ref)
	return entry == nil || !entry.Facts.Deleting
}
