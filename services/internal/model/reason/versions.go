package reason

var versions = &Section{Title: "Garage's versions"}

// The reasons of the section "Garage's versions".
var (
	NewerVersion = versions.add("NewerVersion", "A newer Garage than the cluster's is out.", "Set `spec.image`.")
	KnownFaults  = versions.add("KnownFaults",
		"The cluster's Garage has faults that a later version mends.", "Set `spec.image` to the one in the message.")
	VersionSupported            = versions.add("VersionSupported", "This Garage is not known to crash with discovery.", "")
	GarageVersionCrashesAtStart = versions.add("GarageVersionCrashesAtStart",
		"Garage 2.3.0 and 2.4.0 crash with discovery.", "Use a later version, or turn discovery off.")
	VersionChangeHeld = versions.add("VersionChangeHeld",
		"The new image has another major version, or a lower minor version.",
		"Revert it, or accept it with the annotation in the message.")
	UnsupportedGarageVersion = versions.add("UnsupportedGarageVersion",
		"A node runs another major version than Garage 2, so nothing is changed.", "Go back to Garage 2, or upgrade Pitcrew.")
)
