package core

import (
	"encoding/json"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	strictjson "sigs.k8s.io/json"
)

// PodExtras are the containers and volumes that a user adds to Garage's Pods.
// On a GarageNode, each list that is present replaces the tier's, even if it is empty.
type PodExtras struct {
	// Containers that run before Garage starts, as in a Pod's spec.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	InitContainers []PodPart `json:"initContainers,omitzero"`
	// Containers that run beside Garage, as in a Pod's spec.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=name
	ExtraContainers []PodPart `json:"extraContainers,omitzero"`
	// Volumes for those containers, as in a Pod's spec. The Garage container cannot mount them.
	// +kubebuilder:validation:MaxItems=32
	// +listType=map
	// +listMapKey=name
	ExtraVolumes []PodPart `json:"extraVolumes,omitzero"`
}

// IsEmpty reports whether nothing is added.
func (e PodExtras) IsEmpty() bool {
	return len(e.InitContainers)+len(e.ExtraContainers)+len(e.ExtraVolumes) == 0
}

// ReplacedBy returns the lists of a Pod whose tier has e, and whose node has own.
func (e PodExtras) ReplacedBy(own PodExtras) PodExtras {
	if own.InitContainers != nil {
		e.InitContainers = own.InitContainers
	}
	if own.ExtraContainers != nil {
		e.ExtraContainers = own.ExtraContainers
	}
	if own.ExtraVolumes != nil {
		e.ExtraVolumes = own.ExtraVolumes
	}
	return e
}

// PodPart is a container or a volume. The schema knows only its name, and validation checks the rest.
// +kubebuilder:pruning:PreserveUnknownFields
type PodPart struct {
	// Its name in the Pod.
	// +required
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Raw is the whole part as it was written. A mistake in it therefore leaves the object around it readable.
	Raw []byte `json:"-"`
}

// partName is what the schema knows of a PodPart.
type partName struct {
	Name string `json:"name"`
}

// MarshalJSON returns the part as it was written.
func (p PodPart) MarshalJSON() ([]byte, error) {
	if p.Raw == nil {
		return json.Marshal(partName{Name: p.Name})
	}
	return p.Raw, nil
}

// UnmarshalJSON keeps the part as it is written.
func (p *PodPart) UnmarshalJSON(data []byte) error {
	var named partName
	if err := json.Unmarshal(data, &named); err != nil {
		return err
	}
	*p = PodPart{Name: named.Name, Raw: slices.Clone(data)}
	return nil
}

// Container reads the part as a container. A field that a container does not have is an error.
func (p PodPart) Container() (corev1.Container, error) { return decodePart[corev1.Container](p) }

// Volume reads the part as a volume. A field that a volume does not have is an error.
func (p PodPart) Volume() (corev1.Volume, error) { return decodePart[corev1.Volume](p) }

func decodePart[T any](part PodPart) (T, error) {
	var decoded T
	data, err := part.MarshalJSON()
	if err != nil {
		return decoded, err
	}
	mistakes, err := strictjson.UnmarshalStrict(data, &decoded)
	return decoded, errors.Join(append(mistakes, err)...)
}
