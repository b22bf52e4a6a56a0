package reason

// More reasons of the section "Reaching Garage".
var (
	GarageTooNew = connection.add("GarageTooNew",
		"Garage is version 3 or later, whose Admin API Pitcrew does not speak. No bucket or key in it is changed.",
		"Run Garage 2, or a Pitcrew that supports the version.")
	CertificateUntrusted = connection.add("CertificateUntrusted",
		"The endpoint's TLS certificate cannot be verified, or the CA's Secret holds no certificate.",
		"Name the CA in `connectTo.caCertSecretRef`, or correct the certificate.")
	EndpointLeadsElsewhere = connection.add("EndpointLeadsElsewhere",
		"A handle's `adminApiEndpoint` was changed, and now leads to another Garage. Nothing is changed there.",
		"Correct the endpoint, or make another GarageCluster for that Garage.")
	ScopeComplete = connection.add("ScopeComplete",
		"The admin token may make every call that buckets and keys need.", "")
	ScopeIncomplete = connection.add("ScopeIncomplete",
		"The admin token's scope lacks calls that buckets and keys need.", "Add the calls that the message names.")
	CountersAbsent = connection.add("CountersAbsent",
		"Garage's `/metrics` lacks the write counters, so drift and usage are found only slowly.",
		"Let `table_internal_update_counter` through any proxy, and use a version of Garage that has it.")
	MetricsUnreadable = connection.add("MetricsUnreadable",
		"Garage's `/metrics` cannot be read, so drift and usage are found only slowly.",
		"Set `admin.metricsTokenSecretRef`, or let `/metrics` through the proxy.")
)
