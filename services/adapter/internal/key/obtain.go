package key

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage/cache"
	"github.com/pitcrew/pitcrew/services/adapter/internal/inventory"
	"github.com/pitcrew/pitcrew/services/adapter/internal/mark"
	"github.com/pitcrew/pitcrew/services/adapter/internal/plan"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

// recall reads the key that the status records. It leaves have nil if there is none, or Garage no longer has it.
func (p *pass) recall(ctx context.Context) (err error) {
	id := p.k.Status.AccessKeyID
	if id == "" || mark.IsKey(id) {
		return nil
	}
	if p.k.Status.ObservedGeneration != p.k.Generation || len(p.doubts.of(p.live.Ref())) > 0 {
		p.site.Garage.InvalidateKey(id)
	}
	p.have, err = p.site.Garage.Key(ctx, id)
	return err
}

// obtain finds or makes the key of an object that has none.
func (p *pass) obtain(ctx context.Context) (err error) {
	if err := p.readSecret(ctx); err != nil {
		return err
	}
	switch {
	case p.k.Spec.KeyID != "":
		err = p.adopt(ctx, p.k.Spec.KeyID)
	case p.k.Spec.ImportKey != nil:
		err = p.importPair(ctx)
	default:
		err = p.generate(ctx)
	}
	if lost := p.k.Status.AccessKeyID; err == nil && lost != "" && lost != p.have.AccessKeyID {
		message := fmt.Sprintf("key %s was deleted from Garage, and %s takes its place; restart whatever read the Secret", lost, p.have.AccessKeyID)
		p.Env.Warn(ctx, p.live, reason.KeyReplaced, message)
		p.Record(ctx, p.live, service.Activity{Action: reason.KeyReplaced, Cause: service.CauseDrift, Message: message, Before: lost, After: p.have.AccessKeyID})
	}
	p.cause = service.CauseDeclared
	return err
}

func (p *pass) adopt(ctx context.Context, id string) error {
	p.site.Garage.InvalidateKey(id)
	have, err := p.site.Garage.Key(ctx, id)
	if err != nil {
		return err
	}
	if have == nil {
		return fault.Waiting(reason.KeyNotFound, fmt.Sprintf("spec.keyId is %s, and Garage has no such key", id), "correct it; an adopted key is never created")
	}
	return p.establish(ctx, plan.Pair{ID: id, Secret: have.SecretAccessKey})
}

func (p *pass) importPair(ctx context.Context) error {
	pair, err := p.importedPair(ctx, p.k)
	if err != nil {
		return err
	}
	if err = p.establish(ctx, pair); errors.Is(err, garage.ErrInvalid) {
		// Garage's own words may repeat what it was sent.
		return fault.Terminal(reason.GarageRefused, "ImportKey: Garage refused the pair in spec.importKey",
			"Garage 2.2 wants an ID of GK and 24 hex digits, and a secret of 64 hex digits")
	}
	return err
}

func (p *pass) importedPair(ctx context.Context, k *v1beta1.GarageKey) (plan.Pair, error) {
	from := k.Spec.ImportKey
	if from.SecretRef == nil {
		return plan.Pair{ID: from.AccessKeyID, Secret: from.SecretAccessKey}, nil
	}
	snapshot, err := kube.Secret.Get(ctx, p.Env.Kube, kube.Ref{Namespace: k.Namespace, Name: plan.SnapshotName(k)})
	if err != nil {
		return plan.Pair{}, err
	}
	if snapshot != nil && metav1.IsControlledBy(snapshot.Object, k) {
		return pairIn(snapshot.Object, v1beta1.DefaultAccessKeyIDKey, v1beta1.DefaultSecretAccessKeyKey), nil
	}
	ref := kube.Ref{Namespace: k.Namespace, Name: from.SecretRef.Name}
	source, err := kube.Secret.Get(ctx, p.Env.Kube, ref)
	if err != nil {
		return plan.Pair{}, err
	}
	if source == nil {
		return plan.Pair{}, fault.Waiting(reason.SecretNotFound, fmt.Sprintf("spec.importKey.secretRef names Secret %s, which does not exist", ref), "create it")
	}
	idKey, secretKey := from.DataKeys()
	pair := pairIn(source.Object, idKey, secretKey)
	if pair.ID == "" || pair.Secret == "" {
		return pair, fault.Waiting(reason.SecretKeyMissing, fmt.Sprintf("Secret %s lacks %q or %q", ref, idKey, secretKey),
			"add them, or set spec.importKey.accessKeyIdKey and secretAccessKeyKey")
	}
	return pair, nil
}

func pairIn(secret *corev1.Secret, idKey, secretKey string) plan.Pair {
	return plan.Pair{ID: strings.TrimSpace(string(secret.Data[idKey])), Secret: strings.TrimSpace(string(secret.Data[secretKey]))}
}

// generate tries, in order: the pair that an earlier attempt or object left in the Secret, the one
// that garage-operator once derived from spec.name, and a new one. Garage refuses a pair that was
// deleted, and takes one that it merely lacks, as after a restore.
func (p *pass) generate(ctx context.Context) error {
	unusable := map[string]bool{"": true}
	try := func(pair plan.Pair) (done bool, err error) {
		if unusable[pair.ID] {
			return false, nil
		}
		err = p.establish(ctx, pair)
		unusable[pair.ID] = fault.Is(err, reason.KeyIDSpent) || fault.Is(err, reason.Conflict) || errors.Is(err, garage.ErrInvalid)
		return !unusable[pair.ID], err
	}
	if done, err := try(p.storedPair()); done {
		return err
	}
	if older, ok := plan.Derive(p.site.RPCSecret, p.k.Namespace, p.k.DisplayName(), ""); ok && p.k.DisplayName() != p.k.Name && p.k.Status.AccessKeyID == "" {
		have, err := p.site.Garage.KeyIfListed(ctx, older.ID)
		if err != nil {
			return err
		}
		if have != nil {
			if done, err := try(older); done {
				return err
			}
		}
	}
	pair, derived := p.derivedPair()
	if derived {
		if done, err := try(pair); done {
			return err
		}
		if err := p.live.Patch(ctx, func(k *v1beta1.GarageKey) {
			metav1.SetMetaDataAnnotation(&k.ObjectMeta, core.AnnotationKeyReplacementNonce, string(uuid.NewUUID()))
		}); err != nil {
			return err
		}
		pair, _ = p.derivedPair()
	} else {
		pair = plan.Pair{ID: "GK" + cache.RandomHex(12), Secret: cache.RandomHex(32)}
	}
	return p.establish(ctx, pair)
}

func (p *pass) derivedPair() (plan.Pair, bool) {
	return plan.Derive(p.site.RPCSecret, p.k.Namespace, p.k.Name, p.k.Annotations[core.AnnotationKeyReplacementNonce])
}

// establish makes the pair this object's key. A key of that id that exists is taken only if its secret is the same.
// The messages leave the id out: someone who swapped the two fields has put the secret there.
func (p *pass) establish(ctx context.Context, pair plan.Pair) error {
	if mark.IsKey(pair.ID) {
		return fault.Terminal(reason.Conflict, "that key ID is reserved for Pitcrew's own key", "use another key")
	}
	g, action := p.site.Garage, "KeyAdopted"
	have, err := g.KeyIfListed(ctx, pair.ID)
	if err != nil {
		return err
	}
	differs := fault.Waiting(reason.Conflict, "Garage has a key of that ID with another secret", "import its own secret, or another key")
	if have != nil && have.SecretAccessKey != pair.Secret {
		return differs
	}
	if other := p.Claim(ctx, p.site, core.KindKey, pair.ID, p.holder()); other != nil {
		return fault.Waiting(reason.Conflict, fmt.Sprintf("GarageKey %s already holds that key", other.Ref), inventory.RemedyHeld)
	}
	if err := p.live.AddFinalizer(ctx, core.FinalizerKey); err != nil {
		return err
	}
	if have == nil {
		if err := p.writeSecret(ctx, pair); err != nil { // First, so that no crash can lose a secret that Garage has.
			return err
		}
		if have, err = g.ImportKey(ctx, pair.ID, pair.Secret, p.k.DisplayName()); errors.Is(err, garage.ErrKeyIDSpent) {
			have, err = g.Key(ctx, pair.ID)
		} else {
			action = "KeyCreated"
		}
	}
	switch {
	case err != nil:
		return err
	case have == nil:
		return fault.Terminal(reason.KeyIDSpent, "a key of that ID was deleted from Garage, which never takes an ID again", "make a new GarageKey with another pair")
	case have.SecretAccessKey != pair.Secret:
		return differs
	}
	// A pass that ended early has said so already.
	if p.have = have; action == "KeyCreated" || !p.secret.ours || p.storedPair() != pair {
		p.Record(ctx, p.live, service.Activity{Action: action, Cause: service.CauseDeclared, Message: "took key " + pair.ID, After: pair.ID})
	}
	return nil
}
