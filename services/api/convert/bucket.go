package convert

import (
	"encoding/json"
	"errors"
	"maps"
	"strings"
)

// A v1alpha1 bucket has every field of v1beta1, and differs in two ways. Its keyRef is a string,
// "name" or "namespace/name", and its status repeats the object count at the top.

func bucketUp(o object) error {
	return errors.Join(
		editKeyRefs(o, keyRefUp),
		o.edit("status", func(status object) error {
			usage, err := status.child("quotaUsage")
			count := status.take("objectCount")
			if err == nil && len(count) > 0 && !usage.has("objectCount") {
				maps.Copy(usage, count)
				status["quotaUsage"] = usage.encode()
			}
			return err
		}),
	)
}

func bucketDown(o object) error {
	return errors.Join(
		editKeyRefs(o, keyRefDown),
		o.edit("status", func(status object) error {
			usage, err := status.child("quotaUsage")
			maps.Copy(status, usage.take("objectCount"))
			return err
		}),
	)
}

// editKeyRefs passes each keyRef through change. Without a webhook either form could be stored
// under either version, so a change leaves alone the form that it does not expect.
func editKeyRefs(o object, change func(json.RawMessage) json.RawMessage) error {
	return o.edit("spec", func(spec object) error {
		if !spec.has("keyPermissions") {
			return nil
		}
		var permissions []object
		if json.Unmarshal(spec["keyPermissions"], &permissions) != nil {
			return errors.New("spec.keyPermissions is not a list of objects")
		}
		for _, permission := range permissions {
			if permission.has("keyRef") {
				permission["keyRef"] = change(permission["keyRef"])
			}
		}
		var err error
		spec["keyPermissions"], err = json.Marshal(permissions)
		return err
	})
}

func keyRefUp(value json.RawMessage) json.RawMessage {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return value
	}
	if namespace, name, qualified := strings.Cut(text, "/"); qualified {
		return object{"namespace": quote(namespace), "name": quote(name)}.encode()
	}
	return object{"name": value}.encode()
}

func keyRefDown(value json.RawMessage) json.RawMessage {
	ref, err := parse(value)
	if err != nil {
		return value
	}
	name := ref.text("name")
	if ref.has("namespace") || strings.Contains(name, "/") {
		name = ref.text("namespace") + "/" + name
	}
	return quote(name)
}
