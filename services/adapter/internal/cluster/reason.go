package cluster

import (
	"errors"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// Reasons of LayoutReady on a cluster and Joined on a node, which the reconciler repeats in Ready.
const (
	ReasonConverged            = "Converged"
	ReasonJoined               = "Joined"
	ReasonNoNodeAnswers        = "NoNodeAnswers"
	ReasonGarageUnreachable    = "GarageUnreachable"
	ReasonAdminDenied          = "AdminDenied"
	ReasonGarageTooOld         = "GarageTooOld"
	ReasonSecretNotFound       = "SecretNotFound"
	ReasonClusterNotFound      = "ClusterNotFound"
	ReasonNodeDisconnected     = "NodeDisconnected"
	ReasonNotInLayout          = "NotInLayout"
	ReasonMeshIncomplete       = "MeshIncomplete"
	ReasonLayoutPending        = "LayoutPending"
	ReasonTooFewNodes          = "TooFewNodes"
	ReasonTooFewZones          = "TooFewZones"
	ReasonLayoutRefused        = "LayoutRefused"
	ReasonForeignStagedChanges = "ForeignStagedChanges"
	ReasonForeignLayout        = "ForeignLayout"
	ReasonDuplicateIdentity    = "DuplicateIdentity"
	ReasonRoleConflict         = "RoleConflict"
	ReasonUnclaimedRole        = "UnclaimedRole"
	ReasonFactorMismatch       = "FactorMismatch"
)

// Reasons of DrainPrepared, besides the steps in package layout and the blockers in package topology.
const (
	ReasonDrainQueued         = "DrainQueued"
	ReasonPreparedForDeletion = "PreparedForDeletion"
	ReasonPreparedNotInLayout = "PreparedNotInLayout"
)

// Reasons of the cluster's other conditions.
const (
	ReasonAllPartitionsQuorate = "AllPartitionsQuorate"
	ReasonQuorumLost           = "QuorumLost"
	ReasonAllReachable         = "AllReachable"
	ReasonPeersDown            = "PeersDown"
	ReasonGatewayRolesPresent  = "GatewayRolesPresent"
	ReasonGatewayRolesMissing  = "GatewayRolesMissing"
	ReasonNoTombstones         = "NoTombstones"
	ReasonTombstonesPending    = "TombstonesPending"
	ReasonConnected            = "Connected"
	ReasonForwardOnly          = "ForwardOnly"
	ReasonRemoteUnhealthy      = "RemoteUnhealthy"
	ReasonNoPublicAddress      = "NoPublicAddress"
	ReasonConfigured           = "Configured"
	ReasonSettingIgnored       = "SettingIgnored"
)

// garageFault gives a failed call the reason that tells the user where to look.
func garageFault(err error) error {
	switch {
	case errors.Is(err, garage.ErrDenied):
		return fault.Waiting(ReasonAdminDenied, err.Error(), "check the admin token and its scope")
	case errors.Is(err, garage.ErrTooOld):
		return fault.Waiting(ReasonGarageTooOld, err.Error(), "run Garage 2.0 or later")
	case errors.Is(err, garage.ErrUnreachable), errors.Is(err, garage.ErrUnavailable), errors.Is(err, garage.ErrBadReply):
		return fault.Transient(ReasonGarageUnreachable, err)
	}
	return err
}
