package takeover

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// Backup writes every object of garage-operator's API group to a new file that only its owner may read, with the
// Secrets that were made for those objects and the Secrets that they name. It changes nothing in Kubernetes.
//
// The objects are not decoded into our types, so that fields and kinds that Pitcrew lacks are saved too.
func Backup(ctx context.Context, client *kube.Client, out io.Writer, path string) error {
	p := &plan{client: client}
	kinds, err := p.installedKinds(ctx)
	if err != nil {
		return err
	}
	if len(kinds) == 0 {
		return fmt.Errorf("no CRD of %s is installed, so there is nothing to back up; check --kubeconfig", core.Group)
	}
	var objects []*unstructured.Unstructured
	for _, kind := range kinds {
		found, err := kube.Resource[unstructured.Unstructured]{Type: kind}.List(ctx, client, "", "")
		if err != nil {
			return err
		}
		for _, live := range found {
			objects = append(objects, live.Object)
		}
	}
	secrets, err := p.secretsOf(ctx, objects)
	if err != nil {
		return err
	}
	if err := writeList(path, slices.Concat(objects, secrets)); err != nil {
		return fmt.Errorf("write --backup: %w", err)
	}
	section(out, "Notes:", p.notes)
	fmt.Fprintf(out, "%s holds %d objects and %d Secrets. Keep it as you would keep the credentials in it.\n",
		path, len(objects), len(secrets))
	return nil
}

// secretsOf reads the Secrets that the objects need, and notes each one that is named and missing.
func (p *plan) secretsOf(ctx context.Context, objects []*unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	named := map[string]sets.Set[string]{}
	for _, object := range objects {
		namespace := object.GetNamespace()
		named[namespace] = sets.New(secretNames("spec", object.Object["spec"])...).Union(named[namespace])
	}
	var secrets []*unstructured.Unstructured
	for _, namespace := range sets.List(sets.KeySet(named)) {
		present, err := p.listMetadata(ctx, kube.Secret.Type, namespace)
		if err != nil {
			return nil, err
		}
		wanted := named[namespace]
		for _, secret := range present {
			if isGenerated(secret.Object) {
				wanted.Insert(secret.Object.Name)
			}
		}
		for _, name := range sets.List(wanted) {
			ref := kube.Ref{Namespace: namespace, Name: name}
			secret, err := kube.Resource[unstructured.Unstructured]{Type: kube.Secret.Type}.Get(ctx, p.client, ref)
			switch {
			case err != nil:
				return nil, err
			case secret == nil:
				p.note("Secret %s is named in a spec, and does not exist", ref)
			default:
				secrets = append(secrets, secret.Object)
			}
		}
	}
	return secrets, nil
}

// isGenerated reports whether a controller made an object for one of the Garage kinds.
// The label managed-by would not do alone: the snapshot of an imported key has only a label of the group.
func isGenerated(object metav1.Object) bool {
	for key := range object.GetLabels() {
		if strings.HasPrefix(key, core.Group+"/") {
			return true
		}
	}
	byGarageKind := func(owner metav1.OwnerReference) bool { return strings.HasPrefix(owner.APIVersion, core.Group+"/") }
	return object.GetLabels()[core.LabelAppManagedBy] == core.ManagedBy ||
		slices.ContainsFunc(object.GetOwnerReferences(), byGarageKind)
}

// secretNames returns the Secrets that the value of a field refers to. It goes by how Kubernetes' APIs name such
// fields, and so also finds those that Pitcrew does not know.
func secretNames(field string, value any) (names []string) {
	field = strings.ToLower(field)
	switch value := value.(type) {
	case string:
		if strings.HasSuffix(field, "secretname") && value != "" {
			names = append(names, value)
		}
	case []any:
		for _, element := range value {
			names = append(names, secretNames(field, element)...)
		}
	case map[string]any:
		refers := strings.HasSuffix(field, "secretref") ||
			slices.Contains([]string{"secretkeyref", "imagepullsecrets", "secret"}, field)
		if name, _ := value["name"].(string); refers && name != "" {
			names = append(names, name)
		}
		for key, inner := range value {
			names = append(names, secretNames(key, inner)...)
		}
	}
	return names
}

// writeList never replaces a file, which may be the backup from before something went wrong.
func writeList(path string, objects []*unstructured.Unstructured) error {
	list := struct {
		metav1.TypeMeta `json:",inline"`
		Items           []*unstructured.Unstructured `json:"items"`
	}{metav1.TypeMeta{APIVersion: "v1", Kind: "List"}, objects}
	data, err := json.MarshalIndent(list, "", "  ")
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(data, '\n'))
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
