package reason

import "github.com/pitcrew/pitcrew/services/api/garage/core"

var topologies = &Section{Title: "Edges, pools and federation"}

// The reasons of the section "Edges, pools and federation".
var (
	Configured          = topologies.add("Configured", "The nodes have addresses for other sites.", "")
	AddressAssigned     = topologies.add("AddressAssigned", "The public endpoint has an address.", "")
	GatewayRolesPresent = topologies.add("GatewayRolesPresent", "Every running gateway has its role.", "")
	NoTombstones        = topologies.add("NoTombstones", "No gateway has left a role behind.", "")
	RolesRemoved        = topologies.add("RolesRemoved", "A deleted edge's gateways have no roles any more.", "")
	FactorMismatch      = topologies.add("FactorMismatch",
		"The other side has another replication factor.", "Set the one in the message.")
	ForwardOnly = topologies.add("ForwardOnly",
		"The storage nodes cannot dial a gateway.", "Give it a public address.")
	GatewayRolesMissing = topologies.add("GatewayRolesMissing",
		"A running gateway has no role.", "See `LayoutReady`.")
	TombstonesPending = topologies.add("TombstonesPending",
		"Gateways have left roles behind.", "Set `layoutManagement.autoApply`.")
	RolesLeftBehind = topologies.add("RolesLeftBehind",
		"An Event: a deleted edge could not remove its roles.", "Remove them with `garage layout remove`.")
	PoolSelectsNothing = topologies.add("PoolSelectsNothing",
		"No Kubernetes Node matches a pool.", "Label one, or drop the pool.")
	PoolConflict = topologies.add(core.ReasonPoolConflict,
		"The Node or a directory is another pool's, a directory in use has been left out, or there are 255 "+
			"members.",
		"Change a selector or a path.")
	PoolRequestHeld = topologies.add("PoolRequestHeld",
		"A pool's member may not go out of service, or get a new identity, yet.", "See the message.")
	Stopping     = topologies.add("Stopping", "A pool's member is going out of service.", "Leave its disks alone.")
	OutOfService = topologies.add("OutOfService",
		"A pool's member is stopped, and keeps its role.", "Remove the annotation to start it again.")
	WriterSite     = topologies.add("WriterSite", "This site changes the layout.", "")
	FollowerSite   = topologies.add("FollowerSite", "This site leaves the layout to the Writer.", "")
	NothingPending = topologies.add("NothingPending", "This site needs nothing from the Writer.", "")

	NodesWithoutRole = topologies.add("NodesWithoutRole",
		"A Follower's node has no role.", "Declare it at the Writer as an external GarageNode.")
	PendingRoleRemoval = topologies.add("PendingRoleRemoval",
		"A Follower's node is to go, and still has its role.", "Drain and delete its GarageNode at the Writer.")
	PendingTombstones = topologies.add("PendingTombstones",
		"A Follower's gateway is gone, and still has its role.", "Remove the role at the Writer.")
	ReplicationChange = topologies.add("ReplicationChange",
		"A Follower states another zone redundancy than the layout has.", "Set it at the Writer.")
	LayoutWriteBlocked = topologies.add("LayoutWriteBlocked",
		"An Event: an annotation asked a Follower to change the layout.", "Put it on the Writer.")
	AddressPending = topologies.add("AddressPending",
		"A load balancer has no address.", "Check that the cluster provides load balancers.")
	NoPublicAddress = topologies.add("NoPublicAddress",
		"A federated site advertises Pod addresses.", "Unless those are routed, give it public addresses.")
	RemoteUnhealthy = topologies.add("RemoteUnhealthy",
		"Another site does not answer, or has nodes down.", "See the message and `status.remoteClusters`.")
	DeletionPolicyRequired = topologies.add("DeletionPolicyRequired",
		"A federated site is being deleted without a policy.", "Set `deletionPolicy` to `Drain` or `Destroy`.")
)
