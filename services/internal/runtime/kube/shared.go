package kube

import (
	"encoding/json"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Written names the labels, annotations and data entries of an object that one field manager has set, and that nobody
// has changed since. Its keys have the prefix "f:".
type Written struct {
	Metadata struct {
		Labels      map[string]struct{} `json:"f:labels"`
		Annotations map[string]struct{} `json:"f:annotations"`
	} `json:"f:metadata"`
	Data map[string]struct{} `json:"f:data"`
}

// Written returns what this client has written of an object.
func (c *Client) Written(object metav1.Object) (written Written) {
	for _, entry := range object.GetManagedFields() {
		if entry.Manager == c.manager && entry.FieldsV1 != nil {
			_ = json.Unmarshal(entry.FieldsV1.GetRawBytes(), &written) // What cannot be read counts as someone else's.
		}
	}
	return written
}

// HasData reports whether the data entry is among what was written.
func (w Written) HasData(key string) bool { return has(w.Data, key) }

func has(fields map[string]struct{}, key string) bool {
	_, found := fields["f:"+key]
	return found
}

// SetMetadata gives an object the wanted labels, annotations and controller. It removes only the labels and annotations
// that we have written, so what other tools have put there stays.
func (w Written) SetMetadata(have, want *metav1.ObjectMeta) {
	have.Labels = merged(have.Labels, want.Labels, w.Metadata.Labels)
	have.Annotations = merged(have.Annotations, want.Annotations, w.Metadata.Annotations)
	controller := metav1.GetControllerOfNoCopy(want)
	if controller == nil || metav1.IsControlledBy(have, &metav1.ObjectMeta{UID: controller.UID}) {
		return
	}
	displaced := func(owner metav1.OwnerReference) bool {
		return owner.Controller != nil && *owner.Controller || owner.UID == controller.UID
	}
	have.OwnerReferences = append(slices.DeleteFunc(have.OwnerReferences, displaced), *controller)
}

func merged(have, want map[string]string, written map[string]struct{}) map[string]string {
	all := map[string]string{}
	for key, value := range have {
		if !has(written, key) {
			all[key] = value
		}
	}
	maps.Copy(all, want)
	return all
}
