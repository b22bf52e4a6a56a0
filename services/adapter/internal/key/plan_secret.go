package key

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/adapter/internal/plan"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
)

// planSecrets returns the steps that bring all of a held key's Secrets up to date, or why its Secret cannot be written.
func planSecrets(s snapshot, past done, cause string) ([]step, error) {
	if err := secretRefusal(s, past); err != nil {
		return nil, err
	}
	k, pair := s.key, pairOf(s.have)
	var steps []step
	// Another tool may change the Secret as it is written. Writing the same again in this pass would not help.
	if _, written := reconcile.Find(past, func(w writeSecret) bool {
		return sameData(w.want, plan.Secret(k, pair, s.secretContent))
	}); !written {
		steps = secretSteps(s, pair, cause)
	}
	if s.formerSecret != nil && s.formerSecret.DeletionTimestamp == nil && metav1.IsControlledBy(s.formerSecret, k) {
		steps = append(steps, deleteFormerSecret{})
	}
	// This waits until Garage has taken the pair, since the snapshot cannot be corrected.
	from := k.Spec.ImportKey
	if from != nil && from.SecretRef != nil && k.Annotations[core.AnnotationResolvedImportAccessKeyID] != pair.ID {
		steps = append(steps, snapshotImport{})
	}
	return steps, nil
}

// secretRefusal says why the Secret cannot be written: its name is taken, or Kubernetes has refused it in this pass.
func secretRefusal(s snapshot, past done) error {
	if s.secret != nil && !madeFor(s.key, s.secret) {
		cause := fmt.Sprintf("Secret %s exists and does not belong to this key", kube.RefOf(s.secret))
		return fault.Waiting(reason.Conflict, cause, "delete it, or set spec.secretTemplate.name")
	}
	written, _ := reconcile.Find[writeSecret](past, nil)
	generated, _ := reconcile.Find[generatePair](past, nil)
	return cmp.Or(written.Refusal, generated.Refusal)
}

// madeFor reports whether a Secret was made for a key of this name.
// One that was retained, or restored from a backup, has no owner.
func madeFor(k *v1beta1.GarageKey, secret *corev1.Secret) bool {
	if owner := metav1.GetControllerOf(secret); owner != nil {
		return owner.Kind == core.KindKey && owner.Name == k.Name
	}
	restored := secret.Labels[core.LabelKey] == topology.LabelValue(k.Name) && secret.Labels[core.LabelKeySecretOwner] != ""
	return restored || secret.Annotations[core.AnnotationRetainedFrom] == k.Name
}

func ownsSecret(s snapshot) bool { return s.secret != nil && metav1.IsControlledBy(s.secret, s.key) }

func secretSteps(s snapshot, pair plan.Pair, cause string) []step {
	have, want := s.secret, plan.Secret(s.key, pair, s.secretContent)
	switch {
	case have == nil:
		return []step{writeSecret{want: want, found: "absent", cause: cause}}
	case ownsSecret(s) && have.Type == want.Type && sameData(have, want) &&
		maps.Equal(have.Labels, want.Labels) && maps.Equal(have.Annotations, want.Annotations):
		return nil
	}
	return []step{writeSecret{want: want, found: "different", cause: cause}}
}

func sameData(a, b *corev1.Secret) bool { return maps.EqualFunc(a.Data, b.Data, bytes.Equal) }
