package apply

import (
	"context"
	"fmt"
	"slices"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/shell"
)

// Credentials returns a key's Secret as a shell script that sets the variables which AWS tools read.
func Credentials(ctx context.Context, client *kube.Client, ref kube.Ref) (string, error) {
	key, err := getKey(ctx, client, ref)
	if err != nil {
		return "", err
	}
	t := key.Object.Template()
	secret, err := kube.Secret.Get(ctx, client, kube.Ref{Namespace: ref.Namespace, Name: t.Name})
	if err != nil {
		return "", err
	}
	if secret == nil || key.Object.Status.SecretRef == nil {
		return "", fmt.Errorf("GarageKey %s has no Secret yet; `pitcrew explain key %s` says why", ref, ref.Name)
	}
	variable := func(name, dataKey string) shell.Variable {
		return shell.Variable{Name: name, Value: string(secret.Object.Data[dataKey])}
	}
	return shell.Exports(slices.DeleteFunc([]shell.Variable{
		variable("AWS_ACCESS_KEY_ID", t.AccessKeyIDKey), variable("AWS_SECRET_ACCESS_KEY", t.SecretAccessKeyKey),
		variable("AWS_ENDPOINT_URL", t.EndpointKey), variable("AWS_REGION", t.RegionKey),
	}, func(v shell.Variable) bool { return v.Value == "" })...), nil
}

func getKey(ctx context.Context, client *kube.Client, ref kube.Ref) (*kube.Live[v1beta1.GarageKey], error) {
	key, err := catalog.Key.Get(ctx, client, ref)
	if key == nil && err == nil {
		err = fmt.Errorf("GarageKey %s does not exist; `pitcrew get keys -A` lists those that do", ref)
	}
	return key, err
}
