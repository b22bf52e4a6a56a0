package install

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// randomSecrets returns a Secret with a new random value for each NAME/KEY.
func randomSecrets(namespace string, entries []string) ([]*corev1.Secret, error) {
	var secrets []*corev1.Secret
	seen := map[string]bool{}
	for _, entry := range entries {
		name, key, _ := strings.Cut(entry, "/")
		if len(validation.IsDNS1123Subdomain(name))+len(validation.IsConfigMapKey(key)) > 0 || seen[name] {
			return nil, fmt.Errorf("--random-secret is %q; write it like my-secret/password, and name each Secret once",
				entry)
		}
		seen[name] = true
		secrets = append(secrets, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: namespace, Name: name, Labels: map[string]string{core.LabelAppName: "pitcrew"},
			},
			Data: map[string][]byte{key: []byte(rand.Text())},
		})
	}
	return secrets, nil
}

// createMissing never changes a Secret that exists, and so needs no right to read one.
func createMissing(ctx context.Context, client *kube.Client, secrets []*corev1.Secret) error {
	for _, secret := range secrets {
		if _, err := kube.Secret.Create(ctx, client, secret); err != nil && !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
	return nil
}
