package reason

var connection = &Section{Title: "Reaching Garage"}

// The reasons of the section "Reaching Garage".
var (
	Connected = connection.add("Connected",
		"Garage answers. For an edge or a federation, the other side does too.", "")
	NotProbed = connection.add("NotProbed",
		"The adapter has not yet tried this handle's Garage.",
		"If this lasts, check that the adapter is running and ready.")
	ClusterNotReady = connection.add("ClusterNotReady",
		"The object's GarageCluster cannot be used.", "Look at that cluster.")
	ClusterLoop = connection.add("ClusterLoop",
		"Clusters refer to one another through `connectTo.clusterRef`.",
		"Point one of them at a cluster that runs Garage.")
	GarageUnreachable = connection.add("GarageUnreachable",
		"Garage's Admin API does not answer.", "Check the endpoint, and any network policy before the admin port.")
	NotGarage = connection.add("NotGarage",
		"Something other than Garage's Admin API answers.", "Correct the endpoint.")
	GarageTooOld = connection.add("GarageTooOld",
		"Garage is older than 2.0.", "Upgrade Garage.")
	GarageUnavailable = connection.add("GarageUnavailable",
		"Garage has no layout or no quorum.", "See `garage status`.")
	TokenRefused = connection.add("TokenRefused",
		"The admin token is wrong, has expired, or lacks a call in its scope.",
		"Correct its Secret. The message names every call that the scope lacks.")
	AdminDenied = connection.add("AdminDenied",
		"Garage refuses the admin token while Pitcrew manages its nodes.", "Correct the token or its scope.")
)
