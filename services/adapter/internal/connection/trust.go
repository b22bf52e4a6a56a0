package connection

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// LeadsTo reports whether another cluster is proven to lead to the connection's Garage.
//
// The proof is that it has the same admin token. Node ids prove nothing, since a tenant's own endpoint can claim any.
// LeadsTo never calls the other cluster's endpoint, so one that hangs holds up nobody.
func (r *Registry) LeadsTo(ctx context.Context, other kube.Ref, conn *Connection) (bool, error) {
	var probed *Connection
	var upToDate bool
	r.mu.Lock()
	if known := r.entries[other]; known != nil {
		probed, upToDate = known.conn, known.current && known.err == nil
	}
	r.mu.Unlock()
	if probed != nil && upToDate {
		return probed.sharesToken(conn.Target) && probed.SameGarage(conn), nil
	}

	var target Target
	cluster, err := r.readCluster(ctx, other)
	if err == nil {
		target, err = r.Resolve(ctx, cluster)
	}
	_, undecodable := errors.AsType[kube.UndecodableError](err)
	if fault.Is(err, reason.ReconcileFailed) && !undecodable && !apierrors.IsForbidden(err) {
		return false, err
	}
	return target.sharesToken(conn.Target) && (probed == nil || probed.SameGarage(conn)), nil
}

// sharesToken reports whether two targets know an admin token in common. A token that is declared counts like one that
// is in use, so that a handle and its managed cluster stay one Garage while a new token is on its way to the Pods.
func (t Target) sharesToken(other Target) bool {
	return slices.ContainsFunc([]string{t.Token, t.DeclaredToken}, func(token string) bool {
		return token != "" && (token == other.Token || token == other.DeclaredToken)
	})
}
