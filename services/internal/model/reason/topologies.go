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
	AddressPending = topologies.add("AddressPending",
		"A load balancer has no address.", "Check that the cluster provides load balancers.")
	NoPublicAddress = topologies.add("NoPublicAddress",
		"A federated site advertises Pod addresses.", "Unless those are routed, give it public addresses.")
	RemoteUnhealthy = topologies.add("RemoteUnhealthy",
		"Another site does not answer, or has nodes down.", "See the message and `status.remoteClusters`.")
	DeletionPolicyRequired = topologies.add("DeletionPolicyRequired",
		"A federated site is being deleted without a policy.", "Set `deletionPolicy` to `Drain` or `Destroy`.")
)
