// Package node decides what may happen next to a cluster's nodes: join, roll, drain, replace and repair.
//
// It does no I/O. The adapter shows it what Garage says, as a [Sight], and takes the steps that [Plan] returns: it
// records identities, connects the nodes, writes the layout, and proves where the data is. The reconciler shows it the
// Pods, and takes the steps that make, replace and remove them. The two meet only in the resources' status, where each
// piece of evidence names the Pod, the node id and the layout version that it is about.
package node
