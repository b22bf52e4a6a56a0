package convert

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

var (
	// tierFields are at the top of a v1beta1 spec, and in the storage or gateway tier in v1beta2.
	tierFields = []string{
		"replicas", "podDisruptionBudget", "resources", "nodeSelector", "tolerations", "affinity",
		"topologySpreadConstraints", "podAnnotations", "podLabels", "priorityClassName",
		"securityContext", "containerSecurityContext", "initContainers", "extraContainers", "extraVolumes",
	}
	// storageTierFields are the same for a cluster that holds data.
	storageTierFields = append(slices.Clone(tierFields), "capacityReservePercent")
	// edgeVolumeFields are under storage in v1beta1, and in the gateway tier in v1beta2.
	edgeVolumeFields = []string{"metadata", "pvcRetentionPolicy"}
)

// A Move is a field whose path differs between the versions of GarageCluster.
type Move struct{ V1beta1, V1beta2 []string }

// Moves lists the fields that move, for edge gateways or for a cluster with storage.
func Moves(edge bool) []Move {
	tier, fields := "storage", storageTierFields
	var moves []Move
	if edge {
		tier, fields = "gateway", tierFields
		for _, name := range edgeVolumeFields {
			moves = append(moves, Move{[]string{"spec", "storage", name}, []string{"spec", tier, name}})
		}
	}
	for _, name := range fields {
		moves = append(moves, Move{[]string{"spec", name}, []string{"spec", tier, name}})
	}
	return moves
}

func clusterUp(o object) error { return editCluster(o, specUp) }

func clusterDown(o object) error { return editCluster(o, specDown) }

// clusterRelabelled repairs v1beta1 content that was stored as v1beta2 with no conversion.
func clusterRelabelled(o object) error {
	spec, err := o.child("spec")
	if err != nil || !spec.is("gateway", "true") && !spec.is("gateway", "false") {
		return err
	}
	return clusterUp(o)
}

// editCluster lets change move fields between the spec and the reserved annotations.
func editCluster(o object, change func(spec object, notes annotations) error) error {
	metadata, err := o.child("metadata")
	if err != nil {
		return err
	}
	notes, err := metadata.child("annotations")
	if err != nil {
		return err
	}
	before := notes.encode()
	if err := o.edit("spec", func(spec object) error { return change(spec, annotations{notes}) }); err != nil {
		return err
	}
	if !bytes.Equal(before, notes.encode()) {
		metadata.putUnlessEmpty("annotations", notes)
		o["metadata"] = metadata.encode()
	}
	return nil
}

func specUp(spec object, notes annotations) error {
	storage, err := spec.child("storage")
	if err != nil {
		return err
	}
	gateway, err := notes.reveal(gatewayPayload)
	if err != nil {
		return err
	}
	pools, err := notes.reveal(poolsPayload)
	if err != nil {
		return err
	}
	delete(notes.object, AnnotationStrayFields)

	edge, stated := spec.is("gateway", "true"), spec.has("storage")
	spec.take("gateway", "storage")
	if edge {
		if pools != nil {
			return fmt.Errorf("annotation %s holds pools, but gateways have no storage tier; use v1beta2",
				AnnotationNodeLocalPools)
		}
		return edgeUp(spec, storage, gateway, notes)
	}

	maps.Copy(storage, spec.take(storageTierFields...))
	if pools != nil {
		storage["nodeLocalPools"] = pools
	}
	if gateway != nil {
		spec["gateway"] = gateway
	}
	runsNothing := gateway == nil && (len(storage) == 0 || len(storage) == 1 && storage.is("replicas", "0"))
	if handle := spec.has("connectTo") && runsNothing; !handle && (stated || len(storage) > 0) {
		spec["storage"] = storage.encode()
	}
	return nil
}

func edgeUp(spec, storage object, hidden json.RawMessage, notes annotations) error {
	tier, err := object{"gateway": hidden}.child("gateway")
	if err != nil {
		return err
	}
	// The fields of v1beta1 win over the payload. One that is absent there is removed from the payload too.
	tier.take(slices.Concat(tierFields, edgeVolumeFields)...)
	maps.Copy(tier, spec.take(tierFields...))
	maps.Copy(tier, storage.take(edgeVolumeFields...))
	spec["gateway"] = tier.encode()

	stray := spec.take(storageTierFields...)
	stray.putUnlessEmpty("storage", storage)
	if len(stray) > 0 {
		notes.set(AnnotationStrayFields, string(stray.encode()))
	}
	return nil
}

func specDown(spec object, notes annotations) error {
	storage, err := spec.child("storage")
	if err != nil {
		return err
	}
	gateway, err := spec.child("gateway")
	if err != nil {
		return err
	}
	// A stored object never has a real payload. One that a user put there would become a tier on conversion back.
	notes.take(AnnotationGatewayTier, AnnotationNodeLocalPools)
	stray := notes.take(AnnotationStrayFields).text(AnnotationStrayFields)

	switch {
	case spec.has("storage"):
		if spec.has("gateway") {
			notes.hide(gatewayPayload, spec["gateway"])
		}
		if storage.has("nodeLocalPools") {
			notes.hide(poolsPayload, storage["nodeLocalPools"])
		}
		delete(storage, "nodeLocalPools")
		maps.Copy(spec, storage.take(storageTierFields...))
		spec["gateway"], spec["storage"] = json.RawMessage("false"), storage.encode()
	case spec.has("gateway"):
		edgeDown(spec, gateway, stray, notes)
	case spec.has("connectTo"):
		spec["gateway"], spec["replicas"] = json.RawMessage("false"), json.RawMessage("0")
	}
	return nil
}

func edgeDown(spec, tier object, strayText string, notes annotations) {
	// Anyone can edit this annotation, and one that is unreadable must not break every list.
	stray, _ := parse([]byte(strayText))
	storage, err := stray.child("storage")
	if err != nil {
		storage = object{}
	}
	storage.take(edgeVolumeFields...)
	maps.Copy(storage, tier.take(edgeVolumeFields...))
	spec.putUnlessEmpty("storage", storage)
	maps.Copy(spec, stray.take("capacityReservePercent"))
	maps.Copy(spec, tier.take(tierFields...))
	if len(tier) > 0 {
		notes.hide(gatewayPayload, spec["gateway"])
	}
	spec["gateway"] = json.RawMessage("true")
}

// LegacyPath respells a dotted path into a v1beta2 cluster for v1beta1, if its field has moved.
func LegacyPath(path string, edge bool) string {
	for _, move := range Moves(edge) {
		below, found := strings.CutPrefix(path, strings.Join(move.V1beta2, "."))
		if found && (below == "" || below[0] == '.' || below[0] == '[') {
			return strings.Join(move.V1beta1, ".") + below
		}
	}
	return path
}
