// Package install puts into a Kubernetes API what Pitcrew needs there. Running it again changes nothing.
package install

import (
	"context"
	"fmt"
	"io/fs"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/pitcrew/pitcrew/deploy/crds"
	"github.com/pitcrew/pitcrew/services/internal/kinds"
	"github.com/pitcrew/pitcrew/services/internal/kube"
	"github.com/pitcrew/pitcrew/services/internal/service"
)

// Options say what to install.
type Options struct {
	// Namespace is Pitcrew's own. It is made if it is missing.
	Namespace string
	// LocalUsers gives the services' rights to the token users of `pitcrew up` and compose.
	LocalUsers bool
}

// Run installs the CRDs, and returns once they are served.
func Run(ctx context.Context, client *kube.Client, options Options) error {
	definitions, err := CRDs()
	if err != nil {
		return err
	}
	if err := ensureNamespace(ctx, client, options.Namespace); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, crd := range definitions {
		group.Go(func() error { return establish(ctx, client, crd) })
	}
	if options.LocalUsers {
		group.Go(func() error { return grantLocalUsers(ctx, client, options.Namespace) })
	}
	return group.Wait()
}

// CRDs returns the definitions that this build carries.
func CRDs() ([]*apiextensionsv1.CustomResourceDefinition, error) {
	names, err := fs.Glob(crds.FS, "*.yaml")
	if err != nil {
		return nil, err
	}
	var definitions []*apiextensionsv1.CustomResourceDefinition
	for _, name := range names {
		crd := new(apiextensionsv1.CustomResourceDefinition)
		data, err := crds.FS.ReadFile(name)
		if err == nil {
			err = yaml.Unmarshal(data, crd)
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", name, err)
		}
		definitions = append(definitions, crd)
	}
	return definitions, nil
}

func ensureNamespace(ctx context.Context, client *kube.Client, name string) error {
	have, err := kinds.Namespace.Get(ctx, client, kube.Ref{Name: name})
	if err == nil && have == nil {
		_, err = kinds.Namespace.Apply(ctx, client, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
	}
	return err
}

func establish(ctx context.Context, client *kube.Client, crd *apiextensionsv1.CustomResourceDefinition) error {
	live, err := kinds.CRD.Apply(ctx, client, crd)
	for ; err == nil && live != nil; live, err = kinds.CRD.Get(ctx, client, kube.RefOf(crd)) {
		for _, condition := range live.Object.Status.Conditions {
			if condition.Type == apiextensionsv1.Established && condition.Status == apiextensionsv1.ConditionTrue {
				return nil
			}
			if condition.Type == apiextensionsv1.NamesAccepted && condition.Status == apiextensionsv1.ConditionFalse {
				return fmt.Errorf("CRD %s clashes with another: %s", crd.Name, condition.Message)
			}
		}
		service.Sleep(ctx, 100*time.Millisecond)
	}
	if err == nil {
		return fmt.Errorf("CRD %s was deleted while it was being installed; run this again", crd.Name)
	}
	return err
}
