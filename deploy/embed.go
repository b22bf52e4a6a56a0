// Package deploy holds the files that the binary shares with the Helm chart and the docs.
package deploy

import _ "embed"

// NATSAccounts is the NATS users and their permissions. It needs a PASSWORD_<USER> variable for each.
//
//go:embed chart/files/nats-accounts.conf
var NATSAccounts string

// RBAC is each service's Kubernetes rights.
//
//go:embed chart/files/rbac.yaml
var RBAC []byte

// Quickstart is the manifest of a bucket and a key.
//
//go:embed examples/quickstart.yaml
var Quickstart []byte
