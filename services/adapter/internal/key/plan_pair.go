package key

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/mark"
	"github.com/pitcrew/pitcrew/services/adapter/internal/plan"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

// candidate is a pair that an object with no key could have.
type candidate struct {
	plan.Pair
	// onlyIfExists marks a pair that is taken if Garage has it, but never made.
	onlyIfExists bool
}

// candidates returns the pairs to try, in order. For spec.keyId, the secret is whatever Garage has.
//
// Without an import, they are the pair that an earlier attempt or object left in the Secret, the one that
// garage-operator once derived from spec.name, and the one that every site derives from the object's name.
func candidates(s snapshot) []candidate {
	k := s.key
	var all []candidate
	switch {
	case k.DeletionTimestamp != nil:
		all = []candidate{{storedPair(s), true}}
	case k.Spec.KeyID != "":
		all = []candidate{{plan.Pair{ID: k.Spec.KeyID}, true}}
	case k.Spec.ImportKey != nil:
		all = []candidate{{Pair: s.sources.imported}}
	default:
		all = []candidate{{Pair: storedPair(s)}}
		if k.DisplayName() != k.Name && k.Status.AccessKeyID == "" {
			older, _ := plan.Derive(s.sources.rpcSecret, k.Namespace, k.DisplayName(), "")
			all = append(all, candidate{older, true})
		}
		derived, _ := derivedPair(s)
		all = append(all, candidate{Pair: derived})
	}
	return slices.DeleteFunc(all, func(c candidate) bool { return c.ID == "" })
}

func derivedPair(s snapshot) (plan.Pair, bool) {
	nonce := s.key.Annotations[core.AnnotationKeyReplacementNonce]
	return plan.Derive(s.sources.rpcSecret, s.key.Namespace, s.key.Name, nonce)
}

// planPair returns the steps that give a key to an object that has none.
func planPair(s snapshot, past done) ([]step, error) {
	k := s.key
	if err := secretRefusal(s, past); err != nil {
		return nil, err
	}
	if k.Spec.KeyID != "" {
		have := s.sources.inGarage[k.Spec.KeyID]
		if have == nil {
			// The value stays out, since it may be a secret that was pasted into the wrong field.
			return nil, fault.Waiting(reason.KeyNotFound, "Garage has no key with the ID in spec.keyId",
				"correct it; an adopted key is never created")
		}
		return stepsToHold(s, past, pairOf(have))
	}
	if k.Spec.ImportKey != nil {
		if s.sources.importFault != nil {
			return nil, s.sources.importFault
		}
		return stepsToHold(s, past, s.sources.imported)
	}

	// Garage refuses a pair that was deleted, and takes one that it merely lacks, as after a restore.
	var refusal error
	for _, c := range candidates(s) {
		if c.onlyIfExists && s.sources.inGarage[c.ID] == nil {
			continue
		}
		var steps []step
		steps, refusal = stepsToHold(s, past, c.Pair)
		if refusal == nil {
			return steps, nil
		}
	}
	_, derivable := derivedPair(s)
	switch {
	case took[replaceNonce](past) || took[generatePair](past):
		return nil, cmp.Or(refusal, errors.New("the Secret was changed as soon as it was written"))
	case derivable:
		return []step{replaceNonce{}}, nil
	}
	return append(finalizerSteps(k), generatePair{}), nil
}

// stepsToHold makes a pair the object's own. A key that exists is taken only by someone who knows its secret.
// The messages leave the id out: someone who swapped the two fields has put the secret there.
func stepsToHold(s snapshot, past done, pair plan.Pair) ([]step, error) {
	have := s.sources.inGarage[pair.ID]
	holder, held := s.sources.heldBy[pair.ID]
	tried, _ := reconcile.Find(past, func(earlier importKey) bool { return earlier.pair == pair })
	switch {
	case mark.IsKey(pair.ID):
		return nil, fault.Terminal(reason.Conflict, "that key ID is reserved for Pitcrew's own key", "use another key")
	case tried.Refusal != nil:
		return nil, tried.Refusal
	case have != nil && pairOf(have) != pair:
		return nil, errOtherSecret
	case held:
		return nil, fault.Waiting(reason.Conflict, fmt.Sprintf("GarageKey %s already holds that key", holder),
			access.RemedyHeld)
	case have != nil:
		return append(finalizerSteps(s.key), takeKey{pair.ID}), nil
	case len(pair.ID) > maxIDLength:
		return nil, errIDTooLong
	}
	// The Secret comes first, so that no crash can lose a secret that Garage has.
	return slices.Concat(finalizerSteps(s.key), secretSteps(s, pair, service.CauseDeclared), []step{importKey{pair}}), nil
}

var errOtherSecret = fault.Waiting(reason.Conflict, "Garage has a key of that ID with another secret",
	"import its own secret, or another key")

func pairOf(key *garage.Key) plan.Pair {
	return plan.Pair{ID: key.AccessKeyID, Secret: key.SecretAccessKey}
}

func pairIn(secret *corev1.Secret, idKey, secretKey string) plan.Pair {
	return plan.Pair{
		ID:     strings.TrimSpace(string(secret.Data[idKey])),
		Secret: strings.TrimSpace(string(secret.Data[secretKey])),
	}
}

// storedPair returns the pair in the Secret that was made for a key of this name, if there is one.
func storedPair(s snapshot) plan.Pair {
	if s.secret == nil || !madeFor(s.key, s.secret) {
		return plan.Pair{}
	}
	template := s.key.Template()
	return pairIn(s.secret, template.AccessKeyIDKey, template.SecretAccessKeyKey)
}
